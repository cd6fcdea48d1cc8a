"""Let the commands in an agent's shell know which session they are in. This never approves anything."""

from __future__ import annotations

import os
import re
from itertools import pairwise
from typing import TYPE_CHECKING

from hookline import Event, Verdict, agent, export, rewrite
from hookline.packs.tasks import sessions
from hookline.packs.tasks.sessions import OUR_VARIABLE, TRELLIS_VARIABLE

if TYPE_CHECKING:
    from hookline.shell import Command


def at_start(event: Event) -> Verdict | None:
    key = sessions.key_of(event)
    return export(**{TRELLIS_VARIABLE: key}) if key else None


def before_shell(event: Event) -> Verdict | None:
    """A line is changed only where it would otherwise get no session or the wrong one.

    The key travels in the line itself, since two windows could mix up anything that is left in a file.
    """
    line = event.command
    if not ("task" in line or ".py" in line) or not (key := sessions.key_of(event)):
        return None
    needed = []
    if any(map(_is_ours, event.commands)) and not _shell_knows(event, key):
        needed.append(OUR_VARIABLE)
    if not agent(event.host).exports and any(map(_is_trellis, event.commands)):
        needed.append(TRELLIS_VARIABLE)
    prefix = f"export {' '.join(f'{name}={key}' for name in needed)}; "
    return rewrite(command=prefix + line) if needed and not line.startswith(prefix) else None


def _shell_knows(event: Event, key: str) -> bool:
    """The shell inherits what this hook does, so another agent's variable here will be there too."""
    agent = sessions.known_agents().get(event.host)
    return bool(agent and agent.session_variable) and set(sessions.keys_in_environment()) <= {key}


def _is_python(command: Command) -> bool:
    return bool(re.fullmatch(r"python[\d.]*|py", command.program))


def _is_ours(command: Command) -> bool:
    words = (command.program, *command.argv[1:])
    return ("hookline", "task") in pairwise(words if _is_python(command) else words[:2])


def _is_trellis(command: Command) -> bool:
    operands = [word for word in command.argv[1:] if not word.startswith("-")]
    return any(
        re.search(r"/\.trellis/scripts/\w+\.py$", os.path.normpath(os.path.join(command.cwd or "/", word)))
        for word in (operands if _is_python(command) else command.argv[:1])
    )
