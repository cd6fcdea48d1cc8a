"""Find out which task a session is working on.

Each session has a key, such as `claude_5f0c`, and a pointer file named after the key that holds its task's path.
Both have Trellis's format, so that Trellis's scripts and Hookline agree on the active task.
"""

from __future__ import annotations

import json
import os
import re
from functools import cache
from typing import NamedTuple

from hookline import Agent, Event, agents, clean_session_id, relative_path
from hookline.packs.tasks import files, reporting, tasks
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

# Environment variables that hold a session key.
HOOKLINE_VARIABLE = "HOOKLINE_TASK_SESSION"
TRELLIS_VARIABLE = "TRELLIS_CONTEXT_ID"

# The statuses that workflow.md uses when there is no task to take one from.
NO_TASK_STATUS = "no_task"
STALE_STATUS = "stale_session"


class ActiveTask(NamedTuple):
    """What a session's pointer file leads to. Every field is empty if the session has no task."""

    task: Task | None = None
    reference: str = ""  # the path in the pointer file
    error: str = ""  # why the pointer file does not lead to a task

    @property
    def status(self) -> str:
        if self.task:
            return self.task.status
        if self.error:
            return STALE_STATUS
        return NO_TASK_STATUS

    @property
    def problems(self) -> list[str]:
        if self.task:
            return self.task.problems
        if self.error:
            return [self.error]
        return []


@cache
def agents_by_name() -> dict[str, Agent]:
    return {agent.name: agent for agent in agents()}


def clean_key(key: str) -> str:
    """Make a key safe as a file name. This is Trellis's rule, which differs from `clean_session_id`."""
    cleaned = re.sub(r"[^A-Za-z0-9._-]+", "_", key.strip()).strip("._-")
    if cleaned:
        return cleaned[:160]
    import hashlib  # slow to import, and a one-shot call almost never gets here

    return hashlib.sha256(key.strip().encode(errors="replace")).hexdigest()[:24]


def _make_key(host: str, session_id: str) -> str:
    # An event's session id has been through `clean_session_id`. An id from a variable must give the same key.
    return f"{host}_{clean_key(clean_session_id(session_id))}"


def key_for(event: Event) -> str:
    """The key of the event's session. Variables are ignored here, because they may come from another session."""
    if not event.session_id:
        return ""
    return _make_key(event.host, event.session_id)


def keys_from_environment() -> list[str]:
    """The keys that the environment gives. There are several if one agent was started from another agent's shell."""
    exported_key = os.environ.get(HOOKLINE_VARIABLE)
    if exported_key:
        return [clean_key(exported_key)]
    keys = []
    for agent in agents_by_name().values():
        session_id = os.environ.get(agent.session_variable)
        if session_id:
            keys.append(_make_key(agent.name, session_id))
    return keys


def pointer_folder(workspace: Workspace) -> str:
    return workspace.path(".runtime", "sessions")


def pointer_file(workspace: Workspace, key: str) -> str:
    return os.path.join(pointer_folder(workspace), f"{key}.json")


def read_pointer(file: str) -> str:
    """The task reference in a pointer file, which may be empty. Raises FileError."""
    try:
        reference = json.loads(files.read(file).text)["current_task"]
    except (ValueError, LookupError, TypeError):
        raise files.FileError("is damaged") from None
    return str(reference or "")


def active_task(workspace: Workspace, key: str, worktrees: list[Workspace] | None = None) -> ActiveTask:
    """The task in the session's newest pointer file. A session without one never gets another session's task.

    The pointer file is looked for in `worktrees`, by default those that the session has worked in.
    """
    if not key:
        return ActiveTask()
    file = _newest_pointer_file(worktrees or workspace.in_session_worktrees(), key)
    if file is None:
        return ActiveTask()
    try:
        reference = read_pointer(file)
    except files.FileError as error:
        cause = f"{relative_path(file, workspace.root)} {error}"
        return ActiveTask(error=f"This session's task is unknown, because {cause}. {_how_to_reset()}")
    if not reference:
        return ActiveTask()
    task = tasks.find_exact(workspace, reference)
    if task is None:
        message = f"This session's task, {files.one_line(reference)}, was moved or deleted. {_how_to_reset()}"
        return ActiveTask(reference=reference, error=message)
    return ActiveTask(task, reference)


def _how_to_reset() -> str:
    return f"Run {reporting.command('task start TASK')} or {reporting.command('task finish')}."


def _newest_pointer_file(worktrees: list[Workspace], key: str) -> str | None:
    candidates = []
    for workspace in worktrees:
        file = pointer_file(workspace, key)
        try:
            candidates.append((os.stat(file).st_mtime_ns, file))
        except (FileNotFoundError, NotADirectoryError):
            continue
    if not candidates:
        return None
    _, newest = max(candidates)
    return newest
