"""Build events and run a project's hooks on them, with no agent: for pytest, and for `hookline fire`.

from hookline.testing import event, fire

def test_force_push_is_denied():
    assert fire(event(shell="git push -f")).decision == "deny"
"""

from __future__ import annotations

import os
from typing import Any

from hookline.base.errors import HooklineError, suggest
from hookline.config import match_keys
from hookline.dispatch.call import judge
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.model import derived
from hookline.model.event import TOOL_EVENTS, Event, Field
from hookline.model.verdict import Verdict
from hookline.policy import project

__all__ = ["event", "fire"]

Folder = str | os.PathLike[str]
_FIELDS = [name for name, value in vars(Event).items() if isinstance(value, Field)]


def event(
    name: str = "pre-tool",
    *,
    shell: str | None = None,
    file: Folder | None = None,
    read: Folder | None = None,
    content: str = "",
    project_dir: Folder | None = None,
    **fields: Any,
) -> Event:
    """An event for running the line `shell`, writing `content` to `file`, or reading `read`.

    Any other field of `Event` can be given too, such as `prompt`, `branch` or `host`. The project is by default the
    one that the current folder is in.
    """
    problems = [*match_keys.in_event(name)]
    problems += [f'an event has no "{key}". {suggest(key, _FIELDS)}' for key in fields if key not in _FIELDS]
    if problems:
        raise HooklineError(" ".join(problems))
    root = os.path.realpath(project_dir or project.find(".") or ".")
    cwd = os.path.join(root, fields.pop("cwd", root))
    given: dict[str, Any] = {"host": "claude", "session_id": f"test-{os.urandom(4).hex()}"}
    if shell is not None:
        given |= {"tool_name": "Bash", "tool_input": {"command": shell}}
        given |= {"exit_code": {"post-tool": 0, "on-error": 1}.get(name)}
    elif file is not None:
        given |= {"tool_name": "Write", "tool_input": {"file_path": os.path.join(cwd, file), "content": content}}
    elif read is not None:
        given |= {"tool_name": "Read", "tool_input": {"file_path": os.path.join(cwd, read)}}
    elif name == "session-start":
        given["source"] = "startup"
    if "tool_name" in given and name not in TOOL_EVENTS:
        raise HooklineError(f"{name} is not about a tool. A command or a file goes with {', '.join(TOOL_EVENTS)}.")
    return derived.complete(Event(name, project_dir=root, cwd=cwd, **given | fields))


def fire(event: Event) -> Verdict:
    """What all the hooks of the event's project say to it, combined. Background hooks are left out."""
    if not os.path.isdir(f"{event.project_dir}/.hookline"):
        raise HooklineError(f"{event.project_dir} has no .hookline/. Pass project_dir= to event().")
    deadlines = Deadlines()
    return judge([event], project.Project(event.project_dir, deadlines, None), Engine(deadlines))[0].verdict
