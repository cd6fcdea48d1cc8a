"""Create, start and archive tasks, add rows to their manifests, and set a session's active task.

Each change is made under a lock, and each file is replaced atomically.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hookline import HooklineError, locked, run, write_atomically
from hookline.packs.tasks import bundle, developer, files, manifest, reporting, sessions, settings, tasks
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

_PRD_TEMPLATE = "# {title}\n\n## Goal\n\n{description}\n\n## Requirements\n\n## Acceptance Criteria\n\n## Notes\n"
_MAX_SLUG_LENGTH = 60
_TEXT_SAMPLE_BYTES = 8192  # enough to tell a text file from a binary one


@dataclass(frozen=True)
class NewTask:
    """What the user gave to `hookline task create`. A field that is empty gets its default."""

    title: str
    slug: str = ""
    description: str = ""
    assignee: str = ""
    package: str = ""
    priority: str = ""
    parent: Task | None = None


@contextmanager
def creating(workspace: Workspace, new_task: NewTask) -> Iterator[Task]:
    """Create a task. If the command is interrupted before the block ends, running it again goes on with that task."""
    slug = _slugify(new_task.slug or new_task.title)
    if not slug:
        raise HooklineError("the name of a task's folder needs ASCII letters or digits. Give a name with --slug.")
    name = f"{time.strftime('%m-%d')}-{slug}"
    if new_task.parent:
        _require_open_parent(new_task.parent, name)
    unfinished = Path(workspace.path(".runtime", f"creating-{name}"))
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    with locked(workspace.path(".runtime", "hookline-create.lock")):
        if not os.path.lexists(workspace.path("tasks", name)):
            unfinished.touch()
            _write_new_task(workspace, name, new_task, _initial_task_json(workspace, new_task, slug))
        elif not unfinished.exists():
            start_command = reporting.command(f"task start {name}")
            raise HooklineError(f"{name} already exists. Run {start_command}, or give another --slug.")
        if new_task.parent:
            _add_child(new_task.parent, name)
        yield tasks.load(workspace, name)
        unfinished.unlink()


def _require_open_parent(parent: Task, child_name: str) -> None:
    if parent.is_archived:
        raise HooklineError(f"{parent.path} is archived, so it cannot be a parent. Name an open task.")
    if parent.name == child_name:
        raise HooklineError(f"{child_name} already exists, and cannot be its own parent. Give another --slug.")
    _read_task_json(parent)  # raises if the child could not be added to it


def _add_child(parent: Task, child_name: str) -> None:
    with _lock(parent.workspace):
        fields = _read_task_json(parent)
        children = settings.as_strings(fields.get("children"))
        if child_name not in children:
            fields["children"] = [*children, child_name]
            _write_json(parent.file("task.json"), fields)


def _write_new_task(workspace: Workspace, name: str, new_task: NewTask, fields: Mapping[str, Any]) -> None:
    """The folder gets its name only once it is whole, so there is never a half-made task."""
    draft = workspace.path(".runtime", "new-task")
    shutil.rmtree(draft, ignore_errors=True)
    _write_json(os.path.join(draft, "task.json"), fields)
    prd = _PRD_TEMPLATE.format(title=new_task.title, description=new_task.description)
    _write_text(os.path.join(draft, bundle.REQUIREMENTS_DOCUMENT), prd)
    for role in manifest.REQUIRED_ROLES:
        placeholder = {"_example": f"Add a row with: hookline task add-context {name} {role} PATH REASON"}
        _write_text(os.path.join(draft, f"{role}.jsonl"), json.dumps(placeholder) + "\n")
    os.makedirs(workspace.path("tasks"), exist_ok=True)
    os.rename(draft, workspace.path("tasks", name))


def _slugify(text: str) -> str:
    """Turn "Café search!" into "cafe-search"."""
    decomposed = unicodedata.normalize("NFKD", text)
    without_accents = "".join(character for character in decomposed if not unicodedata.combining(character))
    words = re.findall("[a-z0-9]+", without_accents.lower())
    return "-".join(words)[:_MAX_SLUG_LENGTH].strip("-")


def _initial_task_json(workspace: Workspace, new_task: NewTask, slug: str) -> dict[str, Any]:
    """The fields of Trellis's task.json, including those that only Trellis's scripts use."""
    creator = _developer_name(workspace)
    return {
        "id": slug,
        "name": slug,
        "title": new_task.title,
        "description": new_task.description,
        "status": tasks.PLANNING,
        "dev_type": None,
        "scope": None,
        "package": new_task.package or None,
        "priority": new_task.priority or "P2",
        "creator": creator,
        "assignee": new_task.assignee or creator,
        "createdAt": time.strftime("%Y-%m-%d"),
        "completedAt": None,
        "branch": None,
        "base_branch": _git_output(workspace, "branch", "--show-current"),
        "worktree_path": None,
        "commit": None,
        "pr_url": None,
        "subtasks": [],
        "children": [],
        "parent": new_task.parent.name if new_task.parent else None,
        "relatedFiles": [],
        "notes": "",
        "meta": {},
    }


def _developer_name(workspace: Workspace) -> str | None:
    """The name in .developer, or else git's."""
    name = developer.field([workspace, *workspace.in_all_worktrees()], "name")
    return name or _git_output(workspace, "config", "user.name")


def _git_output(workspace: Workspace, *arguments: str) -> str | None:
    try:
        result = run(["git", *arguments], cwd=workspace.root, timeout=10)
    except HooklineError:
        return None
    return result.stdout.strip() or None


def start(task: Task) -> None:
    """Move a task from planning to in_progress. Any other status is left as it is."""
    with _lock(task.workspace):
        fields = _read_task_json(task)
        if fields["status"].strip() == tasks.PLANNING:
            fields["status"] = "in_progress"
            _write_json(task.file("task.json"), fields)


def archive(task: Task) -> Task:
    """Mark a task as completed and move it to the archive. Returns the task at its new path."""
    if task.is_archived:
        raise HooklineError(f"{task.path} is already archived.")
    new_name = f"{tasks.ARCHIVE}/{time.strftime('%Y-%m')}/{task.name}"
    new_folder = task.workspace.path("tasks", new_name)
    with _lock(task.workspace):
        if os.path.lexists(new_folder):
            raise HooklineError(f"{new_folder} already exists. Rename that folder or the task's folder.")
        fields = _read_task_json(task)
        _detach_children(task)
        fields["status"] = "completed"
        fields["completedAt"] = time.strftime("%Y-%m-%d")
        _write_json(task.file("task.json"), fields)
    for copy in task.workspace.in_all_worktrees():
        _remove_pointers_to(task, copy)
    with _lock(task.workspace):  # the move comes last, so that an interrupted command can be run again
        os.makedirs(os.path.dirname(new_folder), exist_ok=True)
        os.rename(task.folder, new_folder)
    return tasks.load(task.workspace, new_name)


def _detach_children(parent: Task) -> None:
    """Open children become tasks of their own. The parent keeps its list of them, as it does in Trellis."""
    children = [task for task in tasks.load_unarchived(parent.workspace) if task.field("parent") == parent.name]
    # All are read before any is written, so that a damaged file stops the command with nothing changed.
    fields_by_file = {child.file("task.json"): _read_task_json(child) for child in children}
    for file, fields in fields_by_file.items():
        _write_json(file, {**fields, "parent": None})


def _remove_pointers_to(task: Task, workspace: Workspace) -> None:
    with _lock(workspace):
        for file in Path(sessions.pointer_folder(workspace)).glob("*.json"):
            try:
                reference = sessions.read_pointer(str(file))
            except files.FileError:
                continue
            if tasks.name_from_reference(reference) == task.name:
                file.unlink(missing_ok=True)


def set_active_task(workspace: Workspace, key: str, task: Task) -> None:
    """Write the session's pointer file here, in the main worktree, and in each worktree that already has one.

    The hooks look in the main worktree when only the agent's shell has moved to another one.
    """
    copies = workspace.in_all_worktrees()
    main_worktree = copies[0]
    with_pointer = [copy for copy in copies if os.path.exists(sessions.pointer_file(copy, key))]
    for copy in dict.fromkeys([main_worktree, workspace, *with_pointer]):
        _write_pointer(copy, key, task)


def _write_pointer(workspace: Workspace, key: str, task: Task) -> None:
    file = sessions.pointer_file(workspace, key)
    platform = key.partition("_")[0]
    if platform not in sessions.agents_by_name():
        platform = "session"
    fields = {"platform": platform, "current_run": None}
    with _lock(workspace):
        # Keep the fields that Trellis has written. A file that is missing or damaged is simply replaced.
        with suppress(files.FileError, ValueError, TypeError):
            fields.update(json.loads(files.read(file).text))
        fields["last_seen_at"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        fields["current_task"] = task.path
        _write_json(file, fields)


def clear_active_task(workspace: Workspace, key: str) -> None:
    for copy in workspace.in_all_worktrees():
        Path(sessions.pointer_file(copy, key)).unlink(missing_ok=True)


def add_manifest_row(task: Task, role: str, path: str, reason: str) -> bool:
    """Add a row to a manifest. Returns False if the manifest already lists the path."""
    _require_text_files(task, path)
    if os.path.isdir(os.path.join(task.workspace.root, path)):
        row = {"file": f"{path}/", "type": "directory", "reason": reason}
    else:
        row = {"file": path, "reason": reason}
    file = manifest.file_for(task, role)
    with _lock(task.workspace):
        old_text = ""
        if os.path.exists(file):
            old_text = _read_for_rewriting(file).rstrip()
        if old_text and any(old_row.path == path for old_row in manifest.read_rows(file)):
            return False
        new_text = f"{old_text}\n{json.dumps(row, ensure_ascii=False)}\n"
        _write_text(file, new_text.lstrip("\n"))
    return True


def _require_text_files(task: Task, path: str) -> None:
    """Raise HooklineError unless each file that `path` means is a text file in the project."""
    for file in manifest.expand_path(task, path):
        try:
            task.workspace.read_file(file, _TEXT_SAMPLE_BYTES)
        except files.FileError as error:
            raise HooklineError(f"{file} {error}, so nothing was added. Name a text file in the project.") from None


@contextmanager
def _lock(workspace: Workspace) -> Iterator[None]:
    """The lock file is in the project, because an agent's sandbox may not let its shell write anywhere else."""
    os.makedirs(workspace.path(".runtime"), exist_ok=True)
    with locked(workspace.path(".runtime", "hookline.lock")):
        yield


def _read_task_json(task: Task) -> dict[str, Any]:
    """Read task.json again, with all its keys, in order to change it. Call this under the lock."""
    problems = tasks.load(task.workspace, task.name).problems
    if problems:
        raise HooklineError(problems[0])
    return dict(json.loads(_read_for_rewriting(task.file("task.json"))))


def _read_for_rewriting(path: str) -> str:
    """Read a file's text, but refuse if writing that text back would lose part of the file."""
    file = files.read(path)
    if file.undecodable_line or file.truncated:
        raise HooklineError(
            f"{path}:{file.undecodable_line}: this file is not UTF-8, so a change would damage it. Save it as UTF-8."
        )
    return file.text


def _write_text(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, text.encode(errors="backslashreplace"), 0o666)


def _write_json(path: str, fields: Mapping[str, Any]) -> None:
    _write_text(path, json.dumps(fields, indent=2, ensure_ascii=False) + "\n")
