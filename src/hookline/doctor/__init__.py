"""Checks that need no agent: why a hook does not run, whether its examples hold, and what a changed rule would do."""
