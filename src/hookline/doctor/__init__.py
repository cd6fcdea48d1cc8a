"""Find what keeps a hook from running, or will."""
