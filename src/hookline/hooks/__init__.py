"""The kinds of hook (rules, packs, Python handlers and scripts) and the one matcher that they share."""
