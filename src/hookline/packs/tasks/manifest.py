"""implement.jsonl and its like: from rows to the files that they name."""

from __future__ import annotations

import json
import os
import re
from itertools import islice
from typing import NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files
from hookline.packs.tasks.tasks import Task

MOST_FILES = 200  # for one folder or glob
_FORM = 'Write it as {"file": "path", "reason": "why"}.'
# What JSON makes of a Windows path that was typed with single backslashes, as in "docs\new.md".
_SLASHES = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})


class Row(NamedTuple):
    line: int
    path: str = ""
    reason: str = ""
    fault: str = ""


class Wanted(NamedTuple):
    """A file to deliver."""

    path: str  # relative to the project
    source: str = ""  # the manifest and line that ask for it
    reason: str = ""


@files.while_unchanged
def rows(path: str) -> tuple[Row, ...]:
    found = files.read(path)
    if found.cut:
        raise HooklineError(f"is over {files.LARGEST >> 20} MiB")
    parsed = (_row(number, line.strip()) for number, line in enumerate(found.text.split("\n"), 1) if line.strip())
    return tuple(filter(None, parsed))


def _row(number: int, line: str) -> Row | None:
    if line.startswith(("#", "//")):
        return None
    try:
        row = json.loads(line.removesuffix(","))
    except (ValueError, RecursionError):
        if "\\" in line:
            return _row(number, line.replace("\\", "/"))
        return Row(number, fault=f"this row is not valid JSON: {line[:80]!r}. {_FORM}")
    if isinstance(row, dict) and row and all(key.startswith("_") for key in row):  # a seed or a comment
        return None
    path = row.get("file") or row.get("path") if isinstance(row, dict) else None
    if not (isinstance(path, str) and path.strip() and not re.search("[\0\ud800-\udfff]", path)):
        return Row(number, fault=f"this row names no file: {line[:80]!r}. {_FORM}")
    return Row(number, tidy(path), str(row.get("reason") or ""))


def tidy(path: str) -> str:
    return os.path.normpath(path.strip().translate(_SLASHES))


def wanted(task: Task, name: str, problems: list[str]) -> list[Wanted]:
    label = f"{task.path}/{name}.jsonl"
    add = f"Add the specs that it needs with `hookline task add-context {task.name} {name} PATH`."
    try:
        listed = rows(f"{task.folder}/{name}.jsonl")
    except HooklineError as error:
        problems.append(f"{label} {error}. {add}")
        return []
    if not listed:
        problems.append(f"{label} lists no files. {add}")
    found = []
    for row in listed:
        source = f"{label}:{row.line}"
        try:
            if row.fault:
                raise HooklineError(row.fault)
            paths = expand(task, row.path)
        except (HooklineError, OSError) as error:
            problems.append(f"{source}: {error}")
            continue
        if len(paths) > MOST_FILES:
            problems.append(f"{source}: {row.path} has over {MOST_FILES} files, and the rest are left out. Narrow it.")
        found += [Wanted(path, source, row.reason) for path in paths[:MOST_FILES]]
    return found


def expand(task: Task, path: str) -> list[str]:
    """The files that a row stands for. One that is missing is left for the reader to report."""
    root = task.space.root
    path = path.removeprefix(f"{root}/")
    before_archiving = f"{task.space.name}/tasks/{os.path.basename(task.name)}/"
    if task.name.startswith("archive/") and f"{path}/".startswith(before_archiving):
        path = os.path.normpath(f"{task.path}/{path[len(before_archiving) :]}")
    full = os.path.join(root, path)
    if os.path.isfile(full):
        return [path]
    if not task.space.holds(os.path.realpath(full)):
        raise HooklineError(f"{path} leads out of the project. Copy it into the project, and list the copy.")
    if os.path.isdir(full):
        found = [os.path.normpath(f"{path}/{name}") for name in files.below(full, MOST_FILES + 1)]
    elif any(mark in path for mark in "*?["):
        from glob import iglob

        matches = iglob(path, root_dir=root, recursive=True)
        found = sorted(islice((name for name in matches if not os.path.isdir(f"{root}/{name}")), MOST_FILES + 1))
    else:
        return [path]
    if not found:
        raise HooklineError(f"{path} has no files. Correct the row, or remove it.")
    return found
