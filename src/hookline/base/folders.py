"""Look into folders. What cannot be read counts as empty, so no error from the file system gets out of here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol, TypeAlias

from hookline.base.globs import Globs, Reach, Unlisted
from hookline.base.system import is_inside, relative_path

MAX_ENTRIES = 500_000  # looked at for one folder, wildcard or `find`

Listing: TypeAlias = tuple[list[str], list[str]]
"""The names of all that is in a folder, and those of its subfolders. A link to a folder is not a subfolder."""


class TooManyEntries(Exception):
    """A search would have to look at more than `MAX_ENTRIES` entries."""


class Entry(Protocol):
    """What is used of `os.DirEntry`."""

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    def is_dir(self, *, follow_symlinks: bool = True) -> bool: ...
    def is_symlink(self) -> bool: ...


def _entries(folder: str) -> list[Entry]:
    entries: list[Entry] = []
    with suppress(OSError, ValueError), os.scandir(folder) as found:
        entries.extend(found)
    return entries


def listing(folder: str) -> Listing:
    return _names_of(_entries(folder))


def _names_of(entries: list[Entry]) -> Listing:
    return [entry.name for entry in entries], [entry.name for entry in entries if is_subfolder(entry)]


def is_subfolder(entry: Entry) -> bool:
    try:
        return entry.is_dir(follow_symlinks=False)
    except OSError:
        return False


def is_link(entry: Entry) -> bool:
    try:
        return entry.is_symlink()
    except OSError:
        return False


class Reader:
    """Raises `TooManyEntries` when it has seen too much."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._count = 0

    def entries(self, folder: str) -> list[Entry]:
        if self._count > MAX_ENTRIES:
            raise TooManyEntries
        entries = _entries(folder)
        self._count += len(entries)
        return entries

    def listing(self, folder: str) -> Listing:
        """It reads each folder only once."""
        if folder not in self._listings:
            self._listings[folder] = _names_of(self.entries(folder))
        return self._listings[folder]


class _Contents(NamedTuple):
    names: list[str]
    lower_names: str  # all in one text, to look for a clue in
    subfolders: list[tuple[str, str]]  # each with the place where its contents are now


class Search:
    """Finds files for many lists of globs, all relative to `roots`, and keeps what those searches have in common."""

    def __init__(self, roots: Sequence[str]) -> None:
        self._roots = roots
        self._reader = Reader()
        self._contents: dict[tuple[str, str], _Contents] = {}
        self._reaches: dict[tuple[Globs, str], Reach] = {}

    def matches(self, top: Unlisted, globs: Globs) -> Iterator[str]:
        """What matches at any depth in a folder, nearest first. It looks only where the globs could match."""
        folders = [(str(top), top.source, self._reach_above(str(top), globs))]
        for folder, source, above in folders:  # The list grows as it is walked.
            reach = above.into(folder)
            clues = reach.clues(folder)
            if not clues:
                continue
            names, lower_names, subfolders = self._contents_of(folder, source)
            for clue in clues:
                if clue in lower_names:
                    paths = (os.path.join(folder, name) for name in names if clue in name.lower())
                    yield from (path for path in paths if globs.match(path, *self._roots))
            for subfolder, its_source in subfolders:
                folders.append((subfolder, its_source, reach))

    def _contents_of(self, folder: str, source: str) -> _Contents:
        if (folder, source) not in self._contents:
            names, subfolders = self._reader.listing(source)
            places = [(os.path.join(folder, name), os.path.join(source, name)) for name in subfolders]
            self._contents[folder, source] = _Contents(names, "/".join(names).lower(), places)
        return self._contents[folder, source]

    def _reach_above(self, folder: str, globs: Globs) -> Reach:
        """A line can name thousands of folders. Most globs are settled in a folder above them, once for all."""
        reach = Reach.of(globs, self._roots)
        root = next((root for root in self._roots if is_inside(folder, root) and folder != root), None)
        if root is None:
            return reach
        ancestor = os.path.join(root, relative_path(folder, root).partition(os.sep)[0])
        if (globs, ancestor) not in self._reaches:
            self._reaches[globs, ancestor] = reach.into(ancestor)
        return self._reaches[globs, ancestor]


def ignores_case(path: str) -> bool:
    """Whether the file system takes .ENV for .env at this path. One machine can have both kinds, so this tries it."""
    folder, name = os.path.split(path)
    while name:
        names, _ = listing(folder)
        for existing in names:
            other_case = existing.swapcase()
            if other_case != existing and existing.isascii():
                return other_case not in names and os.path.lexists(os.path.join(folder, other_case))
        folder, name = os.path.split(folder)
    return False
