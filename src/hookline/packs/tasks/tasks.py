"""Find task folders and read their task.json."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files, reporting
from hookline.packs.tasks.workspace import Workspace

PLANNING = "planning"
ERROR_STATUS = "task_error"  # Trellis's status for a task whose task.json cannot be used
FINISHED_STATUSES = ("completed", "done")
ARCHIVE = "archive"  # the folder in tasks/ that holds archived tasks, in one subfolder for each month


class TaskJson(NamedTuple):
    fields: Mapping[str, Any] = {}
    status: str = ERROR_STATUS
    error: str = ""  # why the file cannot be used, written to follow its name


class Task(NamedTuple):
    workspace: Workspace
    name: str  # the task's folder, relative to tasks/
    json: TaskJson

    @property
    def path(self) -> str:
        """The task's folder, relative to the project. Trellis stores and prints it with forward slashes."""
        return f"{self.workspace.name}/tasks/{self.name}"

    @property
    def folder(self) -> str:
        """The absolute path of the task's folder."""
        return self.workspace.path("tasks", self.name)

    @property
    def argument(self) -> str:
        """The task's name as one word of a shell command."""
        import shlex  # only some messages need it

        return shlex.quote(self.name)

    @property
    def status(self) -> str:
        return self.json.status

    @property
    def is_archived(self) -> bool:
        return self.name.startswith(f"{ARCHIVE}/")

    @property
    def problems(self) -> list[str]:
        if self.json.error:
            return [f"{files.one_line(self.path)}/task.json {self.json.error}. Fix the file."]
        return []

    def file(self, name: str) -> str:
        """The absolute path of a file in the task's folder."""
        return self.workspace.path("tasks", self.name, name)

    def field(self, key: str) -> str:
        """A value from task.json as one line of text. It is empty if the key is missing."""
        value = self.json.fields.get(key)
        if value is None:
            return ""
        return " ".join(str(value).split())

    def path_from(self, workspace: Workspace) -> str:
        """The path to show to a reader who works in `workspace`. It is absolute if that is another worktree."""
        if workspace.root == self.workspace.root:
            return self.path
        return self.folder


@files.cache_until_changed
def _read_task_json(path: str) -> TaskJson:
    try:
        fields = json.loads(files.read(path).text)
    except files.FileError as error:
        return TaskJson(error=str(error))
    except json.JSONDecodeError as error:
        return TaskJson(error=f"is not valid JSON at line {error.lineno} ({_explain_json_error(error)})")
    if not isinstance(fields, dict):
        return TaskJson(error="does not contain a JSON object")
    status = fields.get("status")
    if not isinstance(status, str) or not status.strip():
        return TaskJson(fields, error='has no "status"')
    return TaskJson(fields, status.strip())


def _explain_json_error(error: json.JSONDecodeError) -> str:
    if "\n=======" in error.doc:
        return "it has merge conflict markers"
    excerpt = error.doc[error.pos : error.pos + 40].partition("\n")[0]
    return f"{error.msg}, at {excerpt!r}"


def load(workspace: Workspace, name: str) -> Task:
    return Task(workspace, name, _read_task_json(workspace.path("tasks", name, "task.json")))


def load_unarchived(workspace: Workspace) -> list[Task]:
    """All tasks outside the archive, including those with a broken task.json."""
    # The same as `load`, but without an os.path.join for each task, because a project can have a thousand.
    prefix = workspace.path("tasks", "")
    suffix = os.sep + "task.json"
    return [Task(workspace, name, _read_task_json(prefix + name + suffix)) for name in _unarchived_names(workspace)]


def load_archived(workspace: Workspace) -> list[Task]:
    return [load(workspace, name) for name in _archived_names(workspace)]


def _unarchived_names(workspace: Workspace) -> list[str]:
    return [name for name in files.list_folder(workspace.path("tasks")).folders if name != ARCHIVE]


def _archived_names(workspace: Workspace) -> list[str]:
    names = []
    for month in files.list_folder(workspace.path("tasks", ARCHIVE)).folders:
        for name in files.list_folder(workspace.path("tasks", ARCHIVE, month)).folders:
            names.append(f"{ARCHIVE}/{month}/{name}")
    return names


def name_from_reference(reference: str) -> str:
    """The folder under tasks/ that a reference means. A reference is a task's path in any form, or its name."""
    path = posixpath.normpath("/" + reference.strip().replace("\\", "/"))
    return path.rpartition("/tasks/")[2].strip("/")


def find_exact(workspace: Workspace, reference: str) -> Task | None:
    """The task with exactly that folder, from this worktree or else from another one that has it."""
    name = name_from_reference(reference)
    if not re.fullmatch(rf"({ARCHIVE}/[^/]+/)?(?!{ARCHIVE}$)[^/\0]+", name):
        return None
    # Listing all worktrees runs git, so that is tried last.
    return _find_in(workspace.in_session_worktrees(), name) or _find_in(workspace.in_all_worktrees(), name)


def _find_in(workspaces: list[Workspace], name: str) -> Task | None:
    for workspace in workspaces:
        if os.path.isdir(workspace.path("tasks", name)):
            return load(workspace, name)
    return None


def find(workspace: Workspace, reference: str) -> Task:
    """The task with that path, folder name or slug. Raises HooklineError unless exactly one task matches."""
    task = find_exact(workspace, reference)
    if task:
        return task
    slug = name_from_reference(reference)
    matches = _match_slug(slug, _unarchived_names(workspace)) or _match_slug(slug, _archived_names(workspace))
    if not matches:
        advice = f"Run {reporting.command('task list')} to see the tasks."
        raise HooklineError(f"{reference!r} is not a task in {workspace.name}/tasks/. {advice}")
    if len(matches) > 1:
        names = files.one_line(", ".join(matches))
        raise HooklineError(f"{reference!r} matches several tasks: {names}. Give the full name of one.")
    return load(workspace, matches[0])


def _match_slug(slug: str, names: list[str]) -> list[str]:
    """The names that are the slug with an optional date in front. If there are none, those that end with the slug."""
    whole_slug = rf"(.*/)?(\d\d-\d\d-)?{re.escape(slug)}"
    matches = [name for name in names if re.fullmatch(whole_slug, name)]
    if matches:
        return matches
    return [name for name in names if name.endswith(f"-{slug}")]
