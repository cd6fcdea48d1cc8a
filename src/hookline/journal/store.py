"""The journal's files: JSON Lines, appended to by any number of processes, and cut off at the old end."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from hookline.base import paths, system
from hookline.base.errors import HooklineError

VERSION = 1
SEGMENT_SIZE, SEGMENTS = 4 << 20, 16
CURRENT = "current.jsonl"

Record = dict[str, Any]
Cursor = dict[str, int]  # how far each file has been read, by the start of its first record, since files are renamed


def folder(project_dir: str) -> str:
    return f"{paths.project(project_dir)}/journal"


def append(project_dir: str, records: Sequence[Record]) -> None:
    # One write, which the system keeps whole. The first newline cuts off what a full disk may have left before it.
    data = "".join(f"\n{json.dumps(record, separators=(',', ':'))}\n" for record in records).encode()
    current, flags = f"{folder(project_dir)}/{CURRENT}", os.O_WRONLY | os.O_APPEND | os.O_CREAT
    try:
        fd = os.open(current, flags, 0o600)
    except FileNotFoundError:
        paths.make(folder(project_dir))
        fd = os.open(current, flags, 0o600)
    try:
        os.write(fd, data)
        found = os.fstat(fd)
        if found.st_size > SEGMENT_SIZE and system.lock(fd) and os.path.samestat(found, os.stat(current)):
            os.rename(current, f"{folder(project_dir)}/{time.time_ns():020}.jsonl")
            for old in _files(project_dir)[:-SEGMENTS]:
                os.unlink(old)
    finally:
        os.close(fd)


def read(project_dir: str, cursor: Cursor | None = None) -> Iterator[Record]:
    """The records, oldest first. A `cursor` is moved past each one as it is yielded, and is where reading starts."""
    cursor = {} if cursor is None else cursor
    seen = set()
    for path in _files(project_dir):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            seen.add(name := file.read(48).decode("latin-1"))
            file.seek(cursor.get(name, 0))
            for line in file:
                if not line.endswith(b"\n"):
                    break
                cursor[name] = cursor.get(name, 0) + len(line)
                if record := _parsed(line):
                    yield record
    for name in cursor.keys() - seen if len(cursor) > 4 * SEGMENTS else ():
        del cursor[name]


def newest_first(project_dir: str) -> Iterator[Record]:
    for path in reversed(_files(project_dir)):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            yield from filter(None, map(_parsed, reversed(file.readlines())))


def _files(project_dir: str) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return sorted(each.path for each in os.scandir(folder(project_dir)) if each.name.endswith(".jsonl"))
    return []


def _parsed(line: bytes) -> Record | None:
    if line.startswith(b'{"v":'):
        with suppress(ValueError):
            record: Record = json.loads(line)
            if record["v"] > VERSION:
                raise HooklineError(f"the journal has format {record['v']}, from a newer Hookline. Upgrade Hookline.")
            return record
    return None
