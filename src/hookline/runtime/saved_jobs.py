"""Save a background job in a file, for a new process. A forked process would simply inherit it.

Hooks cannot be pickled, so the file only names them, and the new process loads the project again.
"""

from __future__ import annotations

import io
import os
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.model.event import Event
from hookline.model.verdict import Verdict
from hookline.policy.project import Project
from hookline.runtime.background import Job, Refusal


def save(project_dir: str, entry: str, jobs: Sequence[Job]) -> list[str]:
    """Returns the files. A job that cannot be saved is reported as failed."""
    files = []
    for job in jobs:
        try:
            data = io.BytesIO()
            pickle.dump(entry, data)
            _Pickler(data).dump(job)
            file = os.path.join(paths.make(os.path.join(paths.project(project_dir), "jobs")), os.urandom(8).hex())
            system.write_atomically(file, data.getvalue())
            files.append(file)
        except Exception as error:
            with suppress(OSError, HooklineError):
                job(Refusal(f"it could not be started in the background: {error}"))
    return files


def run(project_dir: str, saved: bytes, deadlines: Deadlines) -> None:
    """Run the job that a file held."""
    data = io.BytesIO(saved)
    entry = pickle.load(data)
    job = _Unpickler(data, cache(lambda: Project(project_dir, deadlines, entry))).load()
    job(deadlines)


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: object) -> object:
        if value is os.environ:
            return "environment"
        if isinstance(value, Project):
            return "project"
        if isinstance(value, Hook):
            return [value.name, value.event, value.file]
        return None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Event):
            return object.__new__, (type(value),), _with_local_values(value)
        return NotImplemented


def _with_local_values(event: Event) -> dict[str, Any]:
    """The event's attributes. A lazy value whose function cannot be pickled is computed now."""
    state: dict[str, Any] = dict(vars(event), _lazy={})
    for name, function in vars(event)["_lazy"].items():
        try:
            pickle.dumps(function)
            state["_lazy"][name] = function
        except (pickle.PicklingError, AttributeError, TypeError):
            state[name] = getattr(event, name)
    return state


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: io.BytesIO, project: Callable[[], Project]) -> None:
        super().__init__(data)
        self.project = project

    def persistent_load(self, key: Any) -> object:
        if key == "environment":
            return os.environ
        if key == "project":
            return self.project()
        for hook in self.project().hooks:
            if [hook.name, hook.event, hook.file] == key:
                return hook
        name, event, file = key
        return Hook(name, event, "handler", _gone, file, background=True)


def _gone(event: Event) -> Verdict:
    raise HooklineError("it could not be loaded again to run in the background")
