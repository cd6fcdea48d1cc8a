"""What the pack has to know of the agents, beyond what `hookline.agents()` tells.

An agent that is not listed here is served by slower means, which work everywhere.
"""

TAKE_EXPORTS = ("claude", "opencode")  # what a session-start hook exports reaches the shell
NAME_SUBAGENTS = ("claude", "codex", "copilot", "qwen", "opencode")  # a sub-agent's tool calls carry its id
