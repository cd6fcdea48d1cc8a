"""The processes that a call passes through: the launcher, the one-shot entry and the warm worker."""

# Neither the agent's PYTHON… variables, nor a json.py in the project, nor the locale may change how Hookline runs.
PYTHON_FLAGS = ("-E", "-P", "-X", "utf8")
