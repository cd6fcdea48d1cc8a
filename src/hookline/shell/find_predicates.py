"""The tests of `find` that are worked out here, such as `-name`. Each is prepared once, and tried on many files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from fnmatch import translate
from typing import TypeAlias

from hookline.base.folders import Entry, is_link, is_subfolder, listing
from hookline.base.system import with_slashes
from hookline.shell.model import Unknown

FileTest: TypeAlias = Callable[[Entry], bool]


class Start:
    """The place where a `find` starts, in the form of a folder's entry. `shown` is `path` as the line has it."""

    def __init__(self, path: str, shown: str) -> None:
        self.path = path
        self.name = posixpath.basename(shown)
        self._shown = shown
        self._shown_folder = posixpath.join(shown, "")
        self._folder_length = len(os.path.join(path, ""))

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path)

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def shown(self, entry: Entry) -> str:
        """The path that `find` prints for something that it has found from here."""
        if entry is self:
            return self._shown
        return self._shown_folder + with_slashes(entry.path[self._folder_length :])


def prepare(name: str, value: str, start: Start) -> FileTest | None:
    """None for a test that is not worked out, such as `-mtime`."""
    if isinstance(value, Unknown):
        return None
    if name == "-name":
        regex = re.compile(translate(value))
        return lambda entry: regex.match(entry.name) is not None
    if name == "-iname":
        regex = re.compile(translate(value.lower()))
        return lambda entry: regex.match(entry.name.lower()) is not None
    if name in ("-path", "-wholename"):
        return _path_test(re.compile(translate(value)), start)
    if name in ("-regex", "-iregex"):
        return _regex_test(value, start, ignores_case=name == "-iregex")
    if name == "-type":
        return lambda entry: _type_letter(entry) in value
    if name == "-empty":
        return _is_empty
    return None


def _path_test(regex: re.Pattern[str], start: Start) -> FileTest:
    return lambda entry: regex.fullmatch(start.shown(entry)) is not None


def _regex_test(text: str, start: Start, ignores_case: bool) -> FileTest | None:
    """Only what the dialects share is worked out, and nothing that could take long to try."""
    if re.search(r"\[:|\{|\)[*+]|\\[<>]", text) or len(re.findall("[*+]", text)) > 3:
        return None
    try:
        regex = re.compile(re.sub(r"\\([()|])", r"\1", text), re.IGNORECASE if ignores_case else 0)
    except re.error:
        return None
    return _path_test(regex, start)


def _type_letter(entry: Entry) -> str:
    if is_subfolder(entry):
        return "d"
    if is_link(entry):
        return "l"
    return "f"


def _is_empty(entry: Entry) -> bool:
    if is_subfolder(entry):
        return listing(entry.path) == ([], [])
    try:
        return os.lstat(entry.path).st_size == 0
    except (OSError, ValueError):
        return False
