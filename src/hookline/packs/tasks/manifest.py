"""Read a task's manifests, such as implement.jsonl. Each row names a file, a folder or a glob for a sub-agent."""

from __future__ import annotations

import json
import os
import re
from itertools import islice
from typing import NamedTuple

from hookline import HooklineError, relative_path, with_slashes
from hookline.packs.tasks import files, reporting
from hookline.packs.tasks.tasks import Task

MAX_FILES = 200  # for one folder or glob
ROLE_PATTERN = r"\w[\w.-]*"  # a role is the name of a manifest without `.jsonl`
REQUIRED_ROLES = ("implement", "check")  # every task needs these manifests
OUTSIDE_PROJECT = "points outside the project. Copy the file into the project, and list the copy."
_ROW_FORMAT = 'Write it as {"file": "path", "reason": "why"}.'
# In a Windows path that was typed with single backslashes, such as "docs\new.md", JSON reads `\n` as a line break.
_TO_FORWARD_SLASHES = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_INVALID_PATH_CHARACTER = "[\0\ud800-\udfff]"


class Row(NamedTuple):
    line_number: int
    path: str = ""
    reason: str = ""
    error: str = ""  # why the row cannot be used


class ContextFile(NamedTuple):
    """A file to send to a sub-agent."""

    path: str  # relative to the project
    listed_at: str = ""  # the manifest and line number that name it, if any
    reason: str = ""

    @property
    def label(self) -> str:
        """How a message refers to the file."""
        if self.listed_at:
            return f"{self.listed_at}: {self.path}"
        return self.path


def file_for(task: Task, role: str) -> str:
    return task.file(f"{role}.jsonl")


@files.cache_until_changed
def read_rows(path: str) -> tuple[Row, ...]:
    """The rows of a manifest, including the invalid ones. Raises FileError."""
    file = files.read(path)
    if file.truncated:
        raise files.FileError(f"is larger than {files.MAX_BYTES // 1024**2} MiB")
    rows = []
    for line_number, line in enumerate(file.text.split("\n"), start=1):
        row = _parse_row(line_number, line.strip())
        if row:
            rows.append(row)
    return tuple(rows)


def _parse_row(line_number: int, line: str) -> Row | None:
    """Returns None for a blank line, a comment, or a placeholder such as `{"_example": "..."}`."""
    if not line or line.startswith(("#", "//")):
        return None
    try:
        fields = json.loads(line.removesuffix(","))
    except (ValueError, RecursionError):
        if "\\" in line:  # probably a Windows path with single backslashes
            return _parse_row(line_number, line.replace("\\", "/"))
        return Row(line_number, error=f"this row is not valid JSON: {line[:80]!r}. {_ROW_FORMAT}")
    if not isinstance(fields, dict):
        fields = {}
    if fields and all(key.startswith("_") for key in fields):
        return None
    path = fields.get("file") or fields.get("path")
    if not isinstance(path, str) or not path.strip() or re.search(_INVALID_PATH_CHARACTER, path):
        return Row(line_number, error=f"this row does not name a file: {line[:80]!r}. {_ROW_FORMAT}")
    return Row(line_number, normalize_path(path), str(fields.get("reason") or ""))


def normalize_path(path: str) -> str:
    return with_slashes(os.path.normpath(path.strip().translate(_TO_FORWARD_SLASHES)))


def list_files(task: Task, role: str, problems: list[str]) -> list[ContextFile]:
    """The files that a role's manifest names. Anything wrong with the manifest is appended to `problems`."""
    manifest_path = f"{task.path}/{role}.jsonl"
    try:
        rows = read_rows(file_for(task, role))
    except files.FileError as error:
        problems.append(f"{manifest_path} {error}. {_how_to_add(task, role)}")
        return []
    if not rows:
        problems.append(f"{manifest_path} lists no files. {_how_to_add(task, role)}")
    context_files = []
    for row in rows:
        context_files += _files_of_row(task, row, f"{manifest_path}:{row.line_number}", problems)
    return context_files


def _how_to_add(task: Task, role: str) -> str:
    command = reporting.command(f"task add-context {task.argument} {role} PATH")
    return f"Add the specs that the task needs with {command}."


def _files_of_row(task: Task, row: Row, location: str, problems: list[str]) -> list[ContextFile]:
    if row.error:
        problems.append(f"{location}: {row.error}")
        return []
    try:
        paths = expand_path(task, row.path)
    except (HooklineError, OSError) as error:
        problems.append(f"{location}: {error}")
        return []
    if len(paths) > MAX_FILES:
        problems.append(
            f"{location}: {row.path} has more than {MAX_FILES} files, and the rest are left out. "
            "Use a smaller folder or a narrower glob."
        )
    return [ContextFile(path, location, row.reason) for path in paths[:MAX_FILES]]


def expand_path(task: Task, path: str) -> list[str]:
    """The files that a row's path means. A folder or a glob gives at most MAX_FILES + 1, to show that it has too many.

    A file that does not exist is returned too, and is reported when it is read.
    """
    root = task.workspace.root
    path = _follow_into_archive(task, with_slashes(relative_path(path, root)))
    absolute_path = os.path.join(root, path)
    if os.path.isfile(absolute_path):
        return [path]
    if not task.workspace.contains(task.workspace.resolve(path)):
        raise HooklineError(f"{path} {OUTSIDE_PROJECT}")
    if os.path.isdir(absolute_path):
        names = files.list_recursively(absolute_path, MAX_FILES + 1)
        paths = [with_slashes(os.path.normpath(os.path.join(path, name))) for name in names]
    elif any(wildcard in path for wildcard in "*?["):
        paths = _expand_glob(path, root)
    else:
        return [path]
    if not paths:
        raise HooklineError(f"{path} has no files. Correct the row, or remove it.")
    return paths


def _follow_into_archive(task: Task, path: str) -> str:
    """An archived task's rows still name its own files by their old path. Return where such a file is now."""
    old_folder = f"{task.workspace.name}/tasks/{os.path.basename(task.name)}"
    if task.is_archived and (path == old_folder or path.startswith(f"{old_folder}/")):
        return with_slashes(os.path.normpath(task.path + path.removeprefix(old_folder)))
    return path


def _expand_glob(pattern: str, root: str) -> list[str]:
    from glob import iglob  # most manifests have no glob, so a one-shot call usually saves this import

    matches = iglob(pattern, root_dir=root, recursive=True)
    file_matches = (with_slashes(match) for match in matches if not os.path.isdir(os.path.join(root, match)))
    return sorted(islice(file_matches, MAX_FILES + 1))
