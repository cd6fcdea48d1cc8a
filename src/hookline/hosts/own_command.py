"""The command that runs this installation of Hookline, for text that tells a model to run it."""

import os

from hookline.base import own_program

# Their shell has the same PATH as their hooks. Codex's does not: it is a login shell, which sets a PATH of its own.
_HOSTS_THAT_KEEP_THE_PATH = (
    "claude",
    "copilot",
    "gemini",
    "opencode",
    "qwen",
    "pi",
    "cline",
    "kilo",
    "codebuddy",
    "droid",
)
_WINDOWS_SHELLS = {"claude": "bash", "codebuddy": "bash", "pi": "bash", "qwen": "cmd"}  # the others use PowerShell


def hookline_command(host: str = "") -> str:
    """The shell words to write in place of `hookline`. They may hold a path of this machine, so never commit them.

    In a hook, give `event.host`. The result is then the name alone if that works, which the user's permission rules
    are more likely to allow: Copilot, for one, asks before it runs a command with a path outside the project.
    """
    if host in _HOSTS_THAT_KEEP_THE_PATH and own_program.is_first_in(os.get_exec_path()):
        return "hookline"
    return own_program.full_command(_WINDOWS_SHELLS.get(host, "powershell"))
