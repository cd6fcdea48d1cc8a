"""Look into folders. What cannot be read counts as empty, so no error from the file system gets out of here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from hookline.base.globs import Globs, Unlisted

MAX_ENTRIES = 500_000  # looked at for one folder, wildcard or `find`

Listing: TypeAlias = tuple[list[str], list[str]]
"""The names of all that is in a folder, and those of its subfolders. A link to a folder is not a subfolder."""


class TooManyEntries(Exception):
    """A search would have to look at more than `MAX_ENTRIES` entries."""


def listing(folder: str) -> Listing:
    names, subfolders = [], []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                names.append(entry.name)
                if _is_subfolder(entry):
                    subfolders.append(entry.name)
    except (OSError, ValueError):
        pass
    return names, subfolders


def _is_subfolder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir(follow_symlinks=False)
    except OSError:
        return False


class Reader:
    """Lists each folder once, and raises `TooManyEntries` when it has seen too much."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._count = 0

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            if self._count > MAX_ENTRIES:
                raise TooManyEntries
            names, subfolders = listing(folder)
            self._listings[folder] = names, subfolders
            self._count += len(names)
        return self._listings[folder]


def search(top: Unlisted, globs: Globs, roots: Sequence[str], reader: Reader) -> Iterator[str]:
    """What matches at any depth in a folder, nearest first. It looks only where the globs could match."""
    folders = [(str(top), top.source)]
    for folder, source in folders:  # The list grows as it is walked.
        clues = globs.clues_inside(folder, *roots)
        if not clues:
            continue
        names, subfolders = reader.listing(source)
        all_names = "/".join(names).lower()
        for clue in clues:
            if clue in all_names:
                paths = (os.path.join(folder, name) for name in names if clue in name.lower())
                yield from (path for path in paths if globs.match(path, *roots))
        folders += [(os.path.join(folder, name), os.path.join(source, name)) for name in subfolders]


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
