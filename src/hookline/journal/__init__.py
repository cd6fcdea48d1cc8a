"""The record of what happened: each event, and what each hook said to it."""
