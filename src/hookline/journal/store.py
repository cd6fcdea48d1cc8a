"""The journal's files. They hold JSON Lines, any number of processes may append to them, and old ones are removed."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.lazy import lazy
from hookline.base.quick_typing import TYPE_CHECKING

_parse_json = lazy("hookline.base.quick_json", "parse")  # a hook call only writes

VERSION = 1
CURRENT = "current.jsonl"
SEGMENT_SIZE = 4 * 1024 * 1024  # past this many bytes, the current file is renamed and a new one is started
SEGMENTS = 16  # how many of the renamed files are kept

# How many bytes of each file have been read. Files are renamed, so the key is a file's first bytes, which hold an id.
Cursor = dict[str, int]
_CURSOR_KEY_SIZE = 48

if TYPE_CHECKING:
    from typing import BinaryIO, NotRequired, TypedDict

    class HookRecord(TypedDict):
        """What one hook said."""

        name: str
        verdict: str
        ms: float
        error: NotRequired[str]
        would: NotRequired[str]  # what a hook in audit mode would have said; its verdict is then "audit"
        reason: NotRequired[str]  # only with `would`

    class Record(TypedDict):
        """One line of the journal. A key that is not required is left out when it would be empty."""

        v: int  # the format's version; always the first key
        id: str
        time: float
        host: str
        session: str
        event: str
        verdict: str  # what the hooks said
        outcome: NotRequired[str]  # what happened in the end; version 0.1.0 did not record it
        approval: NotRequired[str]  # the id under which the call waits
        agent: NotRequired[str]  # a sub-agent's id
        tool: NotRequired[str]
        command: NotRequired[str]
        language: NotRequired[str]  # of the command, unless that is POSIX
        paths: NotRequired[list[str]]
        reads: NotRequired[list[str]]  # those of an MCP or unknown tool's paths that it only reads
        urls: NotRequired[list[str]]
        arguments: NotRequired[dict[str, str]]  # of a tool that is not a shell, read or write tool
        cwd: NotRequired[str]
        branch: NotRequired[str]
        reason: NotRequired[str]
        warnings: NotRequired[list[str]]
        by: NotRequired[list[str]]  # the hooks that decided
        hooks: NotRequired[list[HookRecord]]
        reply: NotRequired[str]  # what the agent was told; only in the first record of a call
        ms: NotRequired[float]  # how long the whole call took; only with `reply`

else:  # building the classes would slow down every one-shot call
    HookRecord = Record = dict


def folder(project_dir: str) -> str:
    return os.path.join(paths.project(project_dir), "journal")


def append(project_dir: str, records: Sequence[Record]) -> None:
    # The newline before each record separates it from a line that a full disk or a kill left unfinished.
    text = "".join(f"\n{json.dumps(record, separators=(',', ':'))}\n" for record in records)
    current = os.path.join(folder(project_dir), CURRENT)
    fd = _open_to_append(current)
    try:
        os.write(fd, text.encode())  # one write, so that the records of two processes are never mixed
        status = os.fstat(fd)
        # Another process may have renamed the file since this one opened it.
        if status.st_size > SEGMENT_SIZE and system.lock(fd) and os.path.samestat(status, os.stat(current)):
            _rotate(project_dir, current)
    finally:
        os.close(fd)


def _open_to_append(path: str) -> int:
    try:
        return system.open_to_append(path)
    except FileNotFoundError:
        paths.make(os.path.dirname(path))
        return system.open_to_append(path)


def _rotate(project_dir: str, current: str) -> None:
    os.rename(current, os.path.join(folder(project_dir), f"{time.time_ns():020}.jsonl"))
    for old in _files(project_dir)[:-SEGMENTS]:
        os.unlink(old)


def read(project_dir: str, cursor: Cursor | None = None) -> Iterator[Record]:
    """The records, oldest first. Reading starts at `cursor`, which is moved past each record as it is yielded."""
    if cursor is None:
        cursor = {}
    existing = set()
    for path in _files(project_dir):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            key = _cursor_key(file)
            existing.add(key)
            file.seek(cursor.get(key, 0))
            for line in file:
                if not line.endswith(b"\n"):  # it is still being written
                    break
                cursor[key] = cursor.get(key, 0) + len(line)
                record = parse(line)
                if record:
                    yield record
    # A file that is renamed during a read seems to be missing. So the cursor forgets files only when it has grown.
    if len(cursor) > 4 * SEGMENTS:
        for key in cursor.keys() - existing:
            del cursor[key]


def lines(project_dir: str) -> Iterator[bytes]:
    """The lines that are not blank, oldest first, for a caller that has other processes `parse` them."""
    for path in _files(project_dir):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            yield from (line for line in file if line != b"\n")


def has_lost_place(project_dir: str, cursor: Cursor) -> bool:
    """Whether the file in which reading stopped has been removed, and perhaps unread records with it."""
    for path in _files(project_dir):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            if _cursor_key(file) in cursor:
                return False
    return bool(cursor)


def _cursor_key(file: BinaryIO) -> str:
    return file.read(_CURSOR_KEY_SIZE).decode("latin-1")


def newest_first(project_dir: str) -> Iterator[Record]:
    return filter(None, map(parse, lines_newest_first(project_dir)))


def lines_newest_first(project_dir: str) -> Iterator[bytes]:
    for path in reversed(_files(project_dir)):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            yield from filter(None, reversed(file.read().split(b"\n")))


def first_from_host(lines: Iterable[bytes], host: str) -> Record | None:
    field = f'"host":"{host}"'.encode()  # parsing every line would be several times as slow
    for record in map(parse, (line for line in lines if field in line)):
        if record and record["host"] == host:
            return record
    return None


def _files(project_dir: str) -> list[str]:
    """Oldest first. Renamed files are named by the time, and digits sort before CURRENT."""
    try:
        return sorted(entry.path for entry in os.scandir(folder(project_dir)) if entry.name.endswith(".jsonl"))
    except (FileNotFoundError, NotADirectoryError):
        return []


def parse(line: bytes) -> Record | None:
    """None for a blank or damaged line."""
    if not line.startswith(b'{"v":'):
        return None
    try:
        record: Record = _parse_json(line)
    except ValueError:
        return None
    if record["v"] > VERSION:
        raise HooklineError(f"the journal has format {record['v']}, from a newer Hookline. Upgrade Hookline.")
    return record
