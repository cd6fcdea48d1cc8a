"""Decide which hooks match an event, run them, and combine their verdicts."""
