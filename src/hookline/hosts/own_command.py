"""The command that runs this installation of Hookline, for text that tells a model to run it."""

import os
import sys

from hookline.base import system

# Their shell has the same PATH as their hooks. Codex's does not: it is a login shell, which sets a PATH of its own.
_HOSTS_THAT_KEEP_THE_PATH = ("claude", "copilot", "gemini", "opencode", "qwen", "pi", "cline", "kilo")
_WINDOWS_SHELLS = {"claude": "bash", "codebuddy": "bash", "pi": "bash", "qwen": "cmd"}  # the others use PowerShell


def hookline_command(host: str = "") -> str:
    """The shell words to write in place of `hookline`. They may hold a path of this machine, so never commit them.

    In a hook, give `event.host`. The result is then the name alone if that works, which the user's permission rules
    are more likely to allow: Copilot, for one, asks before it runs a command with a path outside the project.
    """
    shell = _WINDOWS_SHELLS.get(host, "powershell")
    script = system.own_program()
    if script:
        if host in _HOSTS_THAT_KEEP_THE_PATH and _is_first_on_path(script):
            return "hookline"
        return system.quote_program(script, shell)
    # Without -P, a folder called `hookline` in the current folder would be run instead.
    return f"{system.quote_program(sys.executable, shell)} -P -m hookline"


def _is_first_on_path(script: str) -> bool:
    for folder in os.get_exec_path():
        found = os.path.join(folder, os.path.basename(script))
        if system.is_executable(found):
            return os.path.isabs(found) and os.path.samefile(found, script)
    return False
