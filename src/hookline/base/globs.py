"""Path globs in the style of .gitignore.

pathspec does the same, but importing it takes longer than all the rest of a one-shot call.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property

from hookline.base import system

# `**` as a whole part of the path, any other run of `*`, `?`, a set in brackets, or an escaped character.
_WILDCARD = r"(?:(?<=/)|^)\*\*(?:/|$)|\*+|\?|\[!?\]?[^\]]*\]|\\."

_ANY_FOLDERS = "(?:.*/)?"
_REGEX_BY_WILDCARD = {"**/": _ANY_FOLDERS, "**": ".*", "?": "[^/]"}
_REGEX_FOR_STARS = "[^/]*"


class Globs:
    """A list of globs. The last one that matches decides, and one that starts with `!` excludes."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._globs = [_Glob(pattern) for pattern in patterns]

    def match(self, path: str, root: str) -> bool:
        """Whether the absolute `path` matches, with `root` as the folder that the globs are relative to."""
        for glob in reversed(self._globs):
            if glob.match(path, root):
                return not glob.excludes
        return False

    def clues(self) -> list[str]:
        """Lower-case pieces of text. Every path that matches contains one of them, so they make a quick first test."""
        return [glob.longest_literal().lower() for glob in self._globs if not glob.excludes]


class _Glob:
    def __init__(self, pattern: str) -> None:
        self.excludes = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        self.in_home = pattern.startswith("~/")
        self.absolute = pattern.startswith("/")
        self.anchored = "/" in pattern.rstrip("/")  # a glob with no slash matches a name in any folder
        self.text = pattern.removeprefix("~/").removeprefix("./").lstrip("/")

    def longest_literal(self) -> str:
        return max(re.split(f"{_WILDCARD}|/", self.text), key=len)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        text = re.sub(r"(^|/)\*\*/$", r"\1**/*/", self.text)  # `a/**/` means the folders in `a`, not `a` itself
        regex = "" if self.anchored else _ANY_FOLDERS
        for index, piece in enumerate(re.split(f"({_WILDCARD})", text)):
            is_wildcard = index % 2 == 1  # re.split puts the separators between the other pieces
            if is_wildcard:
                regex += _wildcard_regex(piece)
            else:
                regex += re.escape(piece)
        if not self.text.endswith("/"):
            regex += r"(?:/|\Z)"  # everything inside a folder that matches is matched too
        flags = re.DOTALL
        if system.IGNORES_CASE:
            flags |= re.IGNORECASE
        return re.compile(regex, flags)

    def match(self, path: str, root: str) -> bool:
        for name in self._names_to_try(path, root):
            if self.regex.match(name):
                return True
            if self.regex.match(name + "/") and os.path.isdir(path):
                return True
        return False

    def _names_to_try(self, path: str, root: str) -> list[str]:
        """The path relative to each folder that the glob may start from."""
        if self.in_home:
            root = os.path.expanduser("~")
        names = []
        root_prefix = root.rstrip("/") + "/"
        under_root = path.startswith(root_prefix)
        if under_root:
            names.append(path.removeprefix(root_prefix))
        # `/etc/**` may start at the root of the file system too. So may `.env` or `**/.env`, outside the project.
        matches_anywhere = not self.anchored or self.text.startswith("**/")
        if self.absolute or (matches_anywhere and not under_root):
            names.append(path[1:])
        return names


def _wildcard_regex(wildcard: str) -> str:
    if wildcard.startswith("["):
        return _set_regex(wildcard[1:-1])
    if wildcard.startswith("\\"):
        return re.escape(wildcard[1])
    return _REGEX_BY_WILDCARD.get(wildcard, _REGEX_FOR_STARS)


def _set_regex(members: str) -> str:
    """The regular expression for the text between a glob's brackets."""
    escaped = re.sub(r"([\\\[\]&~|])", r"\\\1", members)
    if members.startswith(("!", "^")):
        return f"[^/{escaped[1:]}]"
    return f"[{escaped}]"
