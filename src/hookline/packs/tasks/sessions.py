"""Which task each session is on. The keys and pointer files are Trellis's, so that its scripts agree with ours."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from hookline import Agent, Event, HooklineError, agents
from hookline.packs.tasks import files, tasks
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

OUR_VARIABLE, TRELLIS_VARIABLE = "HOOKLINE_TASK_SESSION", "TRELLIS_CONTEXT_ID"
NO_TASK, STALE = "no_task", "stale_session"


@cache
def known_agents() -> dict[str, Agent]:
    return {agent.name: agent for agent in agents()}


def clean(key: str) -> str:
    if cleaned := re.sub(r"[^A-Za-z0-9._-]+", "_", key.strip()).strip("._-")[:160]:
        return cleaned
    import hashlib

    return hashlib.sha256(key.strip().encode(errors="replace")).hexdigest()[:24]


def _key(host: str, session_id: str) -> str:
    # First what the engine does to the id in a payload, so that one from a shell's variable gives the same key.
    return f"{host}_{clean(re.sub(r'[^A-Za-z0-9_-]', '_', session_id[:128]))}"


def key_of(event: Event) -> str:
    """Never from a variable, which may have been inherited from another window."""
    return _key(event.host, event.session_id) if event.session_id else ""


def keys_in_environment() -> list[str]:
    """More than one where an agent was started from another's shell."""
    if bridged := os.environ.get(OUR_VARIABLE):
        return [clean(bridged)]
    ids = {name: os.environ.get(agent.session_variable) for name, agent in known_agents().items()}
    return [_key(name, session_id) for name, session_id in ids.items() if session_id]


def pointer(space: Workspace, key: str) -> str:
    return f"{space.folder}/.runtime/sessions/{key}.json"


def pointed_to(file: str) -> str:
    try:
        reference = json.loads(files.read(file).text)["current_task"]
    except (ValueError, LookupError, TypeError):
        raise HooklineError("is damaged") from None
    return str(reference or "")


class Active(NamedTuple):
    task: Task | None = None
    reference: str = ""
    fault: str = ""  # why a pointer leads to no task

    @property
    def status(self) -> str:
        return self.task.status if self.task else STALE if self.fault else NO_TASK

    @property
    def problems(self) -> list[str]:
        return self.task.problems if self.task else [self.fault] if self.fault else []


def active(space: Workspace, key: str, twins: list[Workspace] | None = None) -> Active:
    """The session's own task, by its latest pointer in any of the worktrees. Another session's is never borrowed."""
    pointers = []
    for twin in (twins or space.near()) if key else ():
        with suppress(FileNotFoundError, NotADirectoryError):
            pointers.append((os.stat(file := pointer(twin, key)).st_mtime_ns, file))
    if not pointers:
        return Active()
    fix = "Run `hookline task start TASK`, or `hookline task finish`."
    try:
        reference = pointed_to(file := max(pointers)[1])
    except HooklineError as error:
        return Active(fault=f"This session's task is unknown, as {file.removeprefix(f'{space.root}/')} {error}. {fix}")
    if not reference:
        return Active()
    if task := tasks.exactly(space, reference):
        return Active(task, reference)
    return Active(None, reference, f"This session's task, {files.shown(reference)}, was moved or deleted. {fix}")
