"""Read the text files and folders that users edit, and cache what is parsed from them until they change."""

from __future__ import annotations

import codecs
import json
import os
import stat
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from hookline import HooklineError, file_stamp

T = TypeVar("T")

MAX_BYTES = 8 * 1024 * 1024  # the most that is read from one file, whatever config.yaml says
_TIMESTAMP_RESOLUTION_NS = 3 * 10**9  # enough for the file systems with the coarsest timestamps
_MAX_CACHE_ENTRIES = 20_000
_REPLACEMENT_CHARACTER = "\ufffd"


class FileError(HooklineError):
    """A file cannot be used. The message is written to follow the file's name, as in "does not exist"."""


class TextFile(NamedTuple):
    text: str
    size: int  # of the whole file, in bytes
    truncated: bool
    undecodable_line: int  # the first line with a byte that could not be decoded, or 0


def read(path: str, limit: int = MAX_BYTES) -> TextFile:
    """Read up to `limit` bytes as text with Unix line endings. Raises FileError."""
    raw, size = _read_bytes(path, limit)
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in raw and not is_utf16:
        raise FileError("is binary")
    truncated = size > limit
    # An incremental decoder drops a character that the limit cuts in two, and does not treat it as an error.
    decoder = codecs.getincrementaldecoder(json.detect_encoding(raw))("replace")
    text = decoder.decode(raw, final=not truncated)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return TextFile(text, size, truncated, _first_undecodable_line(text, raw))


def read_or_empty(path: str) -> str:
    """The text of a file that is optional."""
    try:
        return read(path).text
    except FileError:
        return ""


def _read_bytes(path: str, limit: int) -> tuple[bytes, int]:
    """The first `limit` bytes of a file, and its whole size."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe would hang
            raise FileError("is not a regular file")
        with open(path, "rb", buffering=0) as file:
            return file.read(min(limit, status.st_size)), status.st_size
    except (FileNotFoundError, NotADirectoryError):
        raise FileError("does not exist") from None
    except OSError as error:
        raise FileError(f"cannot be read ({error.strerror})") from None


def _first_undecodable_line(text: str, raw: bytes) -> int:
    position = text.find(_REPLACEMENT_CHARACTER)
    if position < 0:
        return 0
    already_in_file = raw.count(_REPLACEMENT_CHARACTER.encode())
    if text.count(_REPLACEMENT_CHARACTER) <= already_in_file:
        return 0
    return text.count("\n", 0, position) + 1


def encoding_problem(file: TextFile) -> str:
    """The message for a file that has an undecodable line, written to follow the file's name."""
    return f"has characters that cannot be read, starting at line {file.undecodable_line}. Save it as UTF-8."


def cache_until_changed(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function that takes a path and depends only on that file's content, or on that folder's listing."""
    cache: dict[str, tuple[object, T]] = {}

    def cached_parse(path: str) -> T:
        stamp = file_stamp(path)
        if stamp is None:
            return parse(path)
        if path in cache:
            cached_stamp, value = cache[path]
            if cached_stamp == stamp:
                return value
        can_cache = _is_old_enough_to_cache(path)
        value = parse(path)
        if len(cache) > _MAX_CACHE_ENTRIES:
            cache.clear()
        if can_cache:
            cache[path] = (stamp, value)
        return value

    return cached_parse


def _is_old_enough_to_cache(path: str) -> bool:
    """A file that has just changed could be edited again without getting a new timestamp."""
    try:
        changed_at = os.stat(path).st_ctime_ns
    except OSError:
        return False
    return changed_at < time.time_ns() - _TIMESTAMP_RESOLUTION_NS


class Listing(NamedTuple):
    folders: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@cache_until_changed
def list_folder(folder: str) -> Listing:
    """The sorted names in a folder, without the hidden ones. A folder that does not exist is empty."""
    folder_names = []
    file_names = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    folder_names.append(entry.name)
                else:
                    file_names.append(entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return Listing()
    return Listing(tuple(sorted(folder_names)), tuple(sorted(file_names)))


def list_recursively(folder: str, limit: int) -> list[str]:
    """Up to `limit` files at any depth, relative to `folder`. Symbolic links are followed, but not in a loop."""
    top = os.path.join(folder, "")
    paths: list[str] = []
    visited = set()
    queue = [""]  # relative paths of folders, each with its final slash; it grows during the loop
    for subfolder in queue:
        listing = list_folder(top + subfolder)
        if listing.folders:  # only a folder that has subfolders can be part of a loop
            status = os.stat(top + subfolder)
            identity = (status.st_dev, status.st_ino)
            if identity in visited:
                continue
            visited.add(identity)
        paths += [subfolder + name for name in listing.files]
        if len(paths) >= limit:
            break
        queue += [f"{subfolder}{name}/" for name in listing.folders]
    return paths[:limit]


def short_name(path: str) -> str:
    """A file's name with its folder, such as `.trellis/config.yaml`, for use in a message."""
    folder, name = os.path.split(path)
    return f"{os.path.basename(folder)}/{name}"


def one_line(text: str) -> str:
    """Make text from a user's file safe for a message: quote it if it has line breaks or control characters."""
    if text.isprintable():
        return text
    return repr(text)
