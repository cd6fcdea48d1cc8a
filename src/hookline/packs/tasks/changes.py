"""Create, start, finish and archive tasks. Each change is made under a lock, and each file is replaced in one step."""

from __future__ import annotations

import json
import os
import re
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hookline import HooklineError, locked, run, write_atomically
from hookline.packs.tasks import files, manifest, sessions, tasks
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

_PRD = "# {title}\n\n## Goal\n\n{description}\n\n## Requirements\n\n## Acceptance Criteria\n\n## Notes\n"


@contextmanager
def _lock(space: Workspace) -> Iterator[None]:
    """In the project, since an agent's sandbox may not let its shell write anywhere else."""
    os.makedirs(f"{space.folder}/.runtime", exist_ok=True)
    with locked(f"{space.folder}/.runtime/hookline.lock"):
        yield


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, text.encode(errors="backslashreplace"), 0o666)


def _write_json(path: str, fields: Mapping[str, Any]) -> None:
    _write(path, json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def _intact(path: str) -> str:
    """The text of a file that is about to be written back."""
    found = files.read(path)
    if found.bad_line or found.cut:
        raise HooklineError(f"{path}:{found.bad_line}: this is not UTF-8, and would be damaged. Save it as UTF-8.")
    return found.text


def _fields(task: Task) -> dict[str, Any]:
    """As they are now, unknown keys and all."""
    if problems := tasks.load(task.space, task.name).problems:
        raise HooklineError(problems[0])
    return dict(json.loads(_intact(f"{task.folder}/task.json")))


def create(space: Workspace, title: str, slug: str, given: Mapping[str, Any]) -> Task:
    plain = "".join(char for char in unicodedata.normalize("NFKD", slug or title) if not unicodedata.combining(char))
    if not (slug := "-".join(re.findall("[a-z0-9]+", plain.lower()))[:60].strip("-")):
        raise HooklineError("a folder's name needs ASCII letters or digits. Give some with --slug.")
    name, developer = f"{time.strftime('%m-%d')}-{slug}", _developer(space)
    fields: dict[str, Any] = {"id": slug, "name": slug, "title": title, "description": "", "status": "planning"}
    fields |= {"dev_type": None, "scope": None, "package": None, "priority": "P2"}
    fields |= {"creator": developer, "assignee": developer, "createdAt": time.strftime("%Y-%m-%d")}
    fields |= {"completedAt": None, "branch": None, "base_branch": _git(space, "branch", "--show-current")}
    fields |= {"worktree_path": None, "commit": None, "pr_url": None, "subtasks": [], "children": [], "parent": None}
    fields |= {"relatedFiles": [], "notes": "", "meta": {}} | {key: value for key, value in given.items() if value}
    folder = f"{space.folder}/tasks/{name}"
    with _lock(space):
        if os.path.lexists(folder):
            raise HooklineError(f"{name} exists already. Run `hookline task start {name}`, or give another --slug.")
        _write_json(f"{folder}/task.json", fields)
        _write(f"{folder}/prd.md", _PRD.format(title=title, description=fields["description"]))
        for role in "implement", "check":
            seed = {"_example": f"Add a row with: hookline task add-context {name} {role} PATH REASON"}
            _write(f"{folder}/{role}.jsonl", json.dumps(seed) + "\n")
    return tasks.load(space, name)


def _developer(space: Workspace) -> str | None:
    """.developer is not committed, so a new worktree lacks it."""
    for twin in space, *space.everywhere():
        with suppress(HooklineError):
            if found := re.search(r"(?m)^name=(.+)", files.read(f"{twin.folder}/.developer").text):
                return found[1].strip()
    return _git(space, "config", "user.name")


def _git(space: Workspace, *arguments: str) -> str | None:
    with suppress(HooklineError):
        return run(["git", *arguments], cwd=space.root, timeout=10).stdout.strip() or None
    return None


def begin(task: Task) -> None:
    with _lock(task.space):
        if (fields := _fields(task))["status"].strip() == "planning":
            _write_json(f"{task.folder}/task.json", fields | {"status": "in_progress"})


def point(space: Workspace, key: str, task: Task) -> None:
    """Also in the main checkout, where the hooks look when only the agent's shell has moved to a worktree."""
    twins = space.everywhere()
    for twin in dict.fromkeys(
        [twins[0], space, *(each for each in twins if os.path.exists(sessions.pointer(each, key)))]
    ):
        file, host = sessions.pointer(twin, key), key.partition("_")[0]
        with _lock(twin):
            fields = {"platform": host if host in sessions.known_agents() else "session", "current_run": None}
            with suppress(HooklineError, ValueError, TypeError):
                fields |= json.loads(files.read(file).text)
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            _write_json(file, fields | {"last_seen_at": now, "current_task": task.path})


def unpoint(space: Workspace, key: str) -> None:
    for twin in space.everywhere():
        Path(sessions.pointer(twin, key)).unlink(missing_ok=True)


def archive(task: Task) -> Task:
    if task.name.startswith("archive/"):
        raise HooklineError(f"{task.path} is archived already.")
    name = f"archive/{time.strftime('%Y-%m')}/{task.name}"
    target = f"{task.space.folder}/tasks/{name}"
    with _lock(task.space):
        if os.path.lexists(target):
            raise HooklineError(f"{target} exists already. Rename one of the two.")
        done = {"status": "completed", "completedAt": time.strftime("%Y-%m-%d")}
        _write_json(f"{task.folder}/task.json", _fields(task) | done)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(task.folder, target)
    for twin in task.space.everywhere():
        with _lock(twin):
            for file in Path(sessions.pointer(twin, "any")).parent.glob("*.json"):
                with suppress(HooklineError):
                    if tasks.name_in(sessions.pointed_to(str(file))) == task.name:
                        file.unlink(missing_ok=True)
    return tasks.load(task.space, name)


def add_context(task: Task, role: str, path: str, reason: str) -> bool:
    """Whether the row is new."""
    for each in manifest.expand(task, path):
        real = os.path.realpath(os.path.join(task.space.root, each))
        try:
            if not task.space.holds(real):
                raise HooklineError("leads out of the project")
            files.read(real, 8192)
        except HooklineError as error:
            raise HooklineError(f"{each} {error}, so nothing was added. Name a text file in the project.") from None
    is_folder = os.path.isdir(os.path.join(task.space.root, path))
    row = {"file": f"{path}/", "type": "directory"} if is_folder else {"file": path}
    file = f"{task.folder}/{role}.jsonl"
    with _lock(task.space):
        old = _intact(file).rstrip() if os.path.exists(file) else ""
        if old and any(each.path == path for each in manifest.rows(file)):
            return False
        _write(file, f"{old}\n{json.dumps(row | {'reason': reason}, ensure_ascii=False)}\n".lstrip("\n"))
    return True
