"""Path globs in the style of .gitignore.

pathspec does the same, but importing it takes longer than all the rest of a cold call.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from functools import cached_property

_WILDCARD = r"(?:(?<=/)|^)\*\*(?:/|$)|\*+|\?|\[!?\]?[^\]]*\]|\\."
_IGNORE_CASE = sys.platform == "darwin"  # there, .ENV opens .env


class Globs:
    """A list of globs. The last one that fits decides, and one that starts with `!` excludes."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._globs = [_Glob(pattern) for pattern in patterns]

    def match(self, path: str, root: str) -> bool:
        """Whether the absolute `path` is covered, with `root` as the folder that the globs are relative to."""
        return next((not glob.excludes for glob in reversed(self._globs) if glob.match(path, root)), False)

    def clues(self) -> list[str]:
        """Lower-case pieces of text, one of which is in every path that is covered."""
        return [glob.clue for glob in self._globs if not glob.excludes]


class _Glob:
    def __init__(self, pattern: str) -> None:
        self.excludes = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        self.in_home = pattern.startswith("~/")
        self.absolute = pattern.startswith("/")
        self.anchored = "/" in pattern.rstrip("/")
        self.text = pattern.removeprefix("~/").removeprefix("./").lstrip("/")

    @property
    def clue(self) -> str:
        return max(re.split(f"{_WILDCARD}|/", self.text), key=len).lower()

    @cached_property
    def regex(self) -> re.Pattern[str]:
        pieces = re.split(f"({_WILDCARD})", re.sub(r"(^|/)\*\*/$", r"\1**/*/", self.text))
        body = "".join(_wildcard(piece) if odd % 2 else re.escape(piece) for odd, piece in enumerate(pieces))
        start = "" if self.anchored else "(?:.*/)?"
        end = "" if self.text.endswith("/") else r"(?:/|\Z)"  # what is inside a folder that fits is covered too
        return re.compile(start + body + end, re.DOTALL | (re.IGNORECASE if _IGNORE_CASE else 0))

    def match(self, path: str, root: str) -> bool:
        base = (os.path.expanduser("~") if self.in_home else root).rstrip("/") + "/"
        names = [path.removeprefix(base)] if path.startswith(base) else []
        # Outside the project, a glob with no slash still sees a file's name. `/etc/**` is read both ways.
        if self.absolute or (not names and (not self.anchored or self.text.startswith("**/"))):
            names.append(path[1:])
        return any(self.regex.match(name) or (self.regex.match(name + "/") and os.path.isdir(path)) for name in names)


def _wildcard(text: str) -> str:
    if text[0] == "[":
        negated = text[1:2] in "!^"
        members = re.sub(r"([\\\[\]&~|])", r"\\\1", text[1 + negated : -1])
        return f"[^/{members}]" if negated else f"[{members}]"
    if text[0] == "\\":
        return re.escape(text[1])
    return {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}.get(text, "[^/]*")
