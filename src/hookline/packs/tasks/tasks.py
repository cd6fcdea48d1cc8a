"""Task folders, and their task.json."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import Workspace

BROKEN = "task_error"
FINISHED = ("completed", "done")


class Record(NamedTuple):
    fields: Mapping[str, Any] = {}
    status: str = BROKEN
    fault: str = ""


class Task(NamedTuple):
    space: Workspace
    name: str  # of its folder, relative to tasks/
    record: Record

    @property
    def path(self) -> str:
        return f"{self.space.name}/tasks/{self.name}"

    @property
    def folder(self) -> str:
        return f"{self.space.root}/{self.path}"

    @property
    def status(self) -> str:
        return self.record.status

    @property
    def problems(self) -> list[str]:
        return [f"{files.shown(self.path)}/task.json {self.record.fault}. Correct it."] if self.record.fault else []

    def field(self, key: str) -> str:
        value = self.record.fields.get(key)
        return "" if value is None else " ".join(str(value).split())

    def seen_from(self, space: Workspace) -> str:
        """Its path, for somebody who may be in another worktree."""
        return self.path if space.root == self.space.root else self.folder


@files.while_unchanged
def _record(path: str) -> Record:
    try:
        fields = json.loads(files.read(path).text)
    except HooklineError as error:
        return Record(fault=str(error))
    except json.JSONDecodeError as error:
        near = error.doc[error.pos :][:40].partition("\n")[0]
        cause = "it has merge conflict markers" if "\n=======" in error.doc else f"{error.msg}, at {near!r}"
        return Record(fault=f"is not valid JSON at line {error.lineno} ({cause})")
    if not isinstance(fields, dict):
        return Record(fault="does not hold a JSON object")
    if not (isinstance(status := fields.get("status"), str) and status.strip()):
        return Record(fields, fault='has no "status"')
    return Record(fields, status.strip())


def load(space: Workspace, name: str) -> Task:
    return Task(space, name, _record(f"{space.folder}/tasks/{name}/task.json"))


def current(space: Workspace) -> list[Task]:
    """Those that are not archived, broken ones too."""
    top = f"{space.folder}/tasks"
    names = files.listing(top).folders
    return [Task(space, name, _record(f"{top}/{name}/task.json")) for name in names if name != "archive"]


def archived_names(space: Workspace) -> list[str]:
    top = f"{space.folder}/tasks/archive"
    months = files.listing(top).folders
    return [f"archive/{month}/{name}" for month in months for name in files.listing(f"{top}/{month}").folders]


def name_in(reference: str) -> str:
    """The folder under tasks/ that a path or a name stands for."""
    return os.path.normpath("/" + reference.strip().replace("\\", "/")).rpartition("/tasks/")[2].strip("/")


def exactly(space: Workspace, reference: str) -> Task | None:
    """The task with that folder: here if it is here, and else in the worktree that has it."""
    name = name_in(reference)
    if not re.fullmatch(r"(archive/[^/]+/)?(?!archive$)[^/\0]+", name):
        return None
    for twins in space.near, space.everywhere:
        for twin in twins():
            if os.path.isdir(f"{twin.folder}/tasks/{name}"):
                return load(twin, name)
    return None


def resolve(space: Workspace, reference: str) -> Task:
    """A task by its path, its folder's name or its slug."""
    if task := exactly(space, reference):
        return task
    wanted = name_in(reference)
    live = [name for name in files.listing(f"{space.folder}/tasks").folders if name != "archive"]
    for names in live, archived_names(space):
        whole = [name for name in names if re.fullmatch(rf"(.*/)?(\d\d-\d\d-)?{re.escape(wanted)}", name)]
        fitting = whole or [name for name in names if name.endswith(f"-{wanted}")]
        if len(fitting) == 1:
            return load(space, fitting[0])
        if fitting:
            raise HooklineError(
                f"{reference!r} fits several tasks: {files.shown(', '.join(fitting))}. Name one of them."
            )
    raise HooklineError(f"{reference!r} is not a task in {space.name}/tasks/. `hookline task list` shows them.")
