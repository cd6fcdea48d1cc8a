"""The ways to write a hook: rules, packs, Python handlers and scripts. Each is loaded as an engine `Hook`."""
