"""Read what users have written, and keep what is made of it for as long as the file stays the same."""

from __future__ import annotations

import codecs
import json
import os
import stat
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from hookline import HooklineError

T = TypeVar("T")

LARGEST = 8 << 20  # bytes read from any one file, whatever the config says
# A file's time stamps may be this coarse. Until they are that old, a second edit could leave them as they are.
_SETTLED_NS = 3 * 10**9
_MOST_KEPT = 20_000


class Text(NamedTuple):
    text: str
    size: int  # of the whole file, in bytes
    cut: bool
    bad_line: int  # the first with a byte that could not be decoded, or 0


def read(path: str, limit: int = LARGEST) -> Text:
    """Raises HooklineError, with words that can follow the file's name."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):  # opening a pipe would hang
            raise HooklineError("is not a regular file")
        with open(path, "rb", buffering=0) as file:
            raw = file.read(min(limit, found.st_size))
    except (FileNotFoundError, NotADirectoryError):
        raise HooklineError("does not exist") from None
    except OSError as error:
        raise HooklineError(f"cannot be read ({error.strerror})") from None
    if b"\0" in raw and not raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HooklineError("is binary")
    cut = found.st_size > limit
    text = codecs.getincrementaldecoder(json.detect_encoding(raw))("replace").decode(raw, final=not cut)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    damaged = "\ufffd" in text and text.count("\ufffd") > raw.count("\ufffd".encode())
    return Text(text, found.st_size, cut, text.count("\n", 0, text.index("\ufffd")) + 1 if damaged else 0)


def while_unchanged(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function of one file's content, or of one folder's listing."""
    kept: dict[str, tuple[tuple[int, ...], T]] = {}

    def cached(path: str) -> T:
        try:
            found = os.stat(path)
        except OSError:
            return parse(path)
        stamp = found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino
        if (old := kept.get(path)) and old[0] == stamp:
            return old[1]
        settled = found.st_ctime_ns < time.time_ns() - _SETTLED_NS
        value = parse(path)
        if len(kept) > _MOST_KEPT:
            kept.clear()
        if settled:
            kept[path] = stamp, value
        return value

    return cached


class Listing(NamedTuple):
    folders: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@while_unchanged
def listing(folder: str) -> Listing:
    """By name, without what is hidden."""
    try:
        with os.scandir(folder) as found:
            entries = sorted((entry.name, entry.is_dir()) for entry in found if entry.name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return Listing()
    return Listing(*(tuple(name for name, is_dir in entries if is_dir == wanted) for wanted in (True, False)))


def below(folder: str, most: int) -> list[str]:
    """The first files at any depth, relative to `folder`. Links are followed, though never in a circle."""
    found: list[str] = []
    seen, prefixes = set(), [""]
    for prefix in prefixes:
        inside = listing(f"{folder}/{prefix}")
        if inside.folders:
            if (inode := os.stat(f"{folder}/{prefix}")[1:3]) in seen:
                continue
            seen.add(inode)
        found += [prefix + name for name in inside.files]
        if len(found) >= most:
            break
        prefixes += [f"{prefix}{name}/" for name in inside.folders]
    return found[:most]


def shown(text: str) -> str:
    """A user's words, on one line and with nothing in them that could steer a terminal."""
    return text if text.isprintable() else repr(text)
