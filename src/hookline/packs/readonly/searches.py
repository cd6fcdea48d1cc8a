"""Which files a search of a folder may read. If in doubt, it reads them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from hookline.packs.readonly.options import Given
from hookline.packs.readonly.places import walk

_IGNORE_FILES = (".gitignore", ".ignore", ".rgignore", ".git/info/exclude")


def searched_files(name: str, given: Given, folder: str) -> Iterator[str]:
    """Like `grep -r` and `rg`, this follows no links."""
    # In ripgrep, a glob or a type can bring hidden files back. So can a line with `!` in an ignore file.
    skips_hidden = name == "rg" and not given.has("--hidden", "-g", "--glob", "-t", "--type")
    brought_back: list[str] = []
    if skips_hidden:
        for parent in (Path(folder), *Path(folder).parents):
            brought_back += _exceptions(str(parent))
    wanted = given.values("--include", "-g", "--glob")
    are_endings = all(re.fullmatch(r"\*[\w.-]+", glob) for glob in wanted)
    if not are_endings or given.has("--exclude", "-t", "--type"):  # then a file that fits no filter can be read
        wanted = []

    def is_skipped(entry: os.DirEntry[str]) -> bool:
        if skips_hidden and entry.name.startswith(".") and not _fits(entry.name, brought_back):
            return True
        if not entry.is_dir(follow_symlinks=False):
            return bool(wanted) and not _fits(entry.name, wanted)
        if skips_hidden:
            brought_back.extend(_exceptions(entry.path))
        return entry.name in given.values("--exclude-dir")

    for entry in walk(folder, is_skipped):
        if not entry.is_dir(follow_symlinks=False):
            yield entry.path


def _fits(name: str, globs: list[str]) -> bool:
    return any(fnmatch(name, glob) for glob in globs)


def _exceptions(folder: str) -> Iterator[str]:
    """The names that the folder's ignore files bring back. A pattern that is not simple may fit any name."""
    for name in _IGNORE_FILES:
        with suppress(OSError), open(os.path.join(folder, name), encoding="utf-8-sig", errors="replace") as lines:
            for line in lines:
                if line.startswith("!"):
                    last_part = line[1:].rstrip().rstrip("/").rpartition("/")[2]
                    yield last_part if re.fullmatch(r"[\w.*-]+", last_part) else "*"
