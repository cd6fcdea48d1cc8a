"""The `tasks.bridge` hook: pass the session's key to the commands in the agent's shell. It never approves a call."""

from __future__ import annotations

import os
import re
from itertools import pairwise
from typing import TYPE_CHECKING

from hookline import Event, Verdict, agent, export, rewrite
from hookline.packs.tasks import sessions
from hookline.packs.tasks.workspace import workspace_for

if TYPE_CHECKING:
    from hookline.shell import Command


def export_session_key(event: Event) -> Verdict | None:
    """At session start, set the variable that Trellis's scripts read. Only some agents pass it on to their shell."""
    key = sessions.key_for(event)
    if not key:
        return None
    return export(**{sessions.TRELLIS_VARIABLE: key})


def add_session_key_to_command(event: Event) -> Verdict | None:
    """Put an `export` in front of a shell line that would otherwise find no session, or the wrong one.

    The key goes into the line itself, because two sessions that run at once could mix up a key left in a file.
    """
    if event.tool_kind != "shell":  # another tool's line may not be run by a shell, or on this machine
        return None
    line = event.command
    if "task" not in line and ".py" not in line:  # most lines end here, without being parsed
        return None
    key = sessions.key_for(event)
    if not key:
        return None
    variables = _missing_variables(event, key)
    if not variables or not _has_sessions(event):
        return None
    prefix = _assignments(variables, key, event.shell_language)
    if line.startswith(prefix):
        return None
    return rewrite(command=prefix + line)


def _has_sessions(event: Event) -> bool:
    """In a version of Trellis that the pack does not serve, a command is left as it is."""
    from hookline.packs.tasks import trellis_version  # few lines get this far

    workspace = workspace_for(event)
    return workspace is None or trellis_version.is_served(workspace)


def _assignments(variables: list[str], key: str, language: str) -> str:
    if language == "powershell":
        return "".join(f"$env:{variable} = '{key}'; " for variable in variables)
    if language == "cmd":
        return "".join(f'set "{variable}={key}" & ' for variable in variables)
    assignments = " ".join(f"{variable}={key}" for variable in variables)
    return f"export {assignments}; "


def _missing_variables(event: Event, key: str) -> list[str]:
    """The variables that the line's commands read, and that the agent's shell does not provide."""
    variables = []
    if any(map(_is_hookline_task, event.commands)) and not _shell_has_key(event.host, key):
        variables.append(sessions.HOOKLINE_VARIABLE)
    if not agent(event.host).exports and any(map(_is_trellis_script, event.commands)):
        variables.append(sessions.TRELLIS_VARIABLE)
    return variables


def _shell_has_key(host: str, key: str) -> bool:
    """Whether `hookline task` will find this key, and no other, in the environment of the agent's shell."""
    known_agent = sessions.agents_by_name().get(host)
    if known_agent is None or not known_agent.session_variable:
        return False
    # The shell inherits the same environment as this hook, so another agent's variable here is also set there.
    return all(inherited == key for inherited in sessions.keys_from_environment())


def _is_python(command: Command) -> bool:
    return re.fullmatch(r"python[\d.]*|py", command.program) is not None


def _is_hookline_task(command: Command) -> bool:
    """Whether the command is `hookline task` or `python -m hookline task`."""
    words = (command.program, *command.argv[1:])
    if _is_python(command):
        return ("hookline", "task") in pairwise(words)
    return words[:2] == ("hookline", "task")


def _is_trellis_script(command: Command) -> bool:
    """Whether the command runs a file in .trellis/scripts/, directly or through Python."""
    if _is_python(command):
        scripts = [word for word in command.argv[1:] if not word.startswith("-")]
    else:
        scripts = list(command.argv[:1])
    for script in scripts:
        path = os.path.normpath(os.path.join(command.cwd or "/", script))
        if re.search(r"/\.trellis/scripts/\w+\.py$", path):
            return True
    return False
