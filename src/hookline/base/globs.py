"""Path globs in the style of .gitignore, and the two kinds of path that need more than a plain match.

pathspec has such globs too, but importing it takes longer than all the rest of a one-shot call.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from hookline.base.fit import Fit
from hookline.base.lazy import lazy
from hookline.base.system import IS_WINDOWS, is_inside, relative_path, with_slashes

# `**` as a whole part of the path, any other run of `*`, `?`, a set in brackets, or an escaped character.
_WILDCARD = r"(?:(?<=/)|^)\*\*(?:/|$)|\*+|\?|\[!?\]?[^\]]*\]|\\."

_ANY_FOLDERS = "(?:.*/)?"
_REGEX_BY_WILDCARD = {"**/": _ANY_FOLDERS, "**": ".*", "?": "[^/]"}
_REGEX_FOR_STARS = "[^/]*"

UNKNOWN_FOLDER = "/…"  # how a `PossiblePath` starts when only its end is known

_ignores_case = lazy("hookline.base.folders", "ignores_case")


class PossiblePath(str):
    """A path that a command may touch, depending on something that is not known until it runs."""

    __slots__ = ()


class Unlisted(str):
    """A folder, standing for the files in it that a command touches and that were too many to list."""

    source: str  # where those files are now; for a copy, that is the original
    sure: bool  # false if the command touches only some of them

    @classmethod
    def of(cls, folder: str, source: str, sure: bool = True) -> Unlisted:
        unlisted = cls(folder)
        unlisted.source = source
        unlisted.sure = sure
        return unlisted


class Globs:
    """A list of globs. The last one that matches decides, and one that starts with `!` excludes.

    A glob matches outside the folders that it is relative to only if it starts with `/`, `~/` or, on Windows, a
    drive. Letter case counts where it does for the file system.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._globs = [_Glob(pattern) for pattern in patterns]

    def match(self, path: str, *roots: str) -> bool:
        """Whether the absolute `path` matches, with the globs taken as relative to any of the folders `roots`."""
        lower_path = path.lower()
        for glob in reversed(self._globs):
            if glob.clue in lower_path and glob.match(path, roots):
                return not glob.excludes
        return False

    def clues(self) -> list[str]:
        """Lower-case pieces of text. Every path that matches contains one of them, so they make a quick first test."""
        return [glob.clue for glob in self._globs if not glob.excludes]


class Reach:
    """The globs that could match something in a folder. Going down a tree, fewer and fewer have to be asked."""

    def __init__(self, fits: dict[_Glob, Fit], roots: Sequence[str]) -> None:
        self._fits = fits  # the last glob first. YES means that it could match in each subfolder too
        self._roots = roots
        self._is_settled = Fit.MAYBE not in fits.values()

    @classmethod
    def of(cls, globs: Globs, roots: Sequence[str]) -> Reach:
        return cls(dict.fromkeys(reversed(globs._globs), Fit.MAYBE), roots)

    def into(self, folder: str) -> Reach:
        """The same for a folder further down."""
        if self._is_settled:
            return self
        fits = {}
        for glob, fit in self._fits.items():
            if fit is Fit.MAYBE:
                fit = glob.reaches_into(folder, self._roots)
            if fit:
                fits[glob] = fit
        return Reach(fits, self._roots)

    def clues(self, folder: str) -> list[str]:
        """Like `Globs.clues`, for the names of what could match at any depth. It is empty if nothing there can."""
        clues = []
        lower_folder = folder.lower()
        for glob in self._fits:
            if glob.clue in lower_folder and glob.match(folder, self._roots):  # the globs before it do not count here
                if not glob.excludes:
                    clues.append("")
                break
            if not glob.excludes:
                clues.append(glob.name_clue)
        return clues


class _Glob:
    def __init__(self, pattern: str) -> None:
        self.excludes = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        self.drive = ""  # `C:`, `?:` for any, or `//server/share`
        if IS_WINDOWS and not pattern.startswith("\\"):
            self.drive, pattern = os.path.splitdrive(pattern)
            if self.drive and pattern in ("", "/"):
                pattern = "/**"
        self.in_home = pattern.startswith("~/")
        self.absolute = pattern.startswith("/")
        self.anchored = "/" in pattern.rstrip("/")  # a glob with no slash matches a name in any folder
        self.text = pattern.removeprefix("~/").removeprefix("./").lstrip("/")

    @cached_property
    def clue(self) -> str:
        return _longest_literal(self.text)

    @cached_property
    def name_clue(self) -> str:
        return _longest_literal(self.text.rstrip("/").rpartition("/")[2])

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
        return re.compile(regex, re.DOTALL)

    @cached_property
    def regex_for_any_case(self) -> re.Pattern[str]:
        return re.compile(self.regex.pattern, re.DOTALL | re.IGNORECASE)

    def match(self, path: str, roots: Sequence[str]) -> bool:
        for start in self._starts(roots, path):
            if self.text == "**" and is_inside(path, start):
                return True
            if self._matches_below(start, path):
                return True
        return False

    def _matches_below(self, start: str, path: str) -> bool:
        if IS_WINDOWS:
            start, path = with_slashes(start), with_slashes(path)
        prefix = start.rstrip("/") + "/"
        if path[: len(prefix)].lower() != prefix.lower():
            return False
        name = path[len(prefix) :]
        if path.startswith(prefix):
            if _fits(self.regex, name, path):
                return True
            if (name + self.text).islower():
                return False
        return _fits(self.regex_for_any_case, name, path) and (IS_WINDOWS or _ignores_case(path))

    def reaches_into(self, folder: str, roots: Sequence[str]) -> Fit:
        """NO if nothing in the folder can match. YES if the answer would never be NO for a folder in it."""
        folder = folder.lower()
        fit = Fit.NO
        for start in map(str.lower, self._starts(roots, folder)):
            if is_inside(start, folder):
                fit = max(fit, Fit.MAYBE)
            elif is_inside(folder, start):
                fit = max(fit, self._fit_of_start(relative_path(folder, start)))
        return fit

    def _fit_of_start(self, folders: str) -> Fit:
        if not self.anchored:
            return Fit.YES
        for name, part in zip(folders.split(os.sep), self.text.lower().split("/"), strict=False):
            if part in ("**", "") or "[" in part or "\\" in part:
                return Fit.YES
            if not fnmatchcase(name, part):
                return Fit.NO
        return Fit.MAYBE

    def _starts(self, roots: Sequence[str], path: str) -> Sequence[str]:
        """The folders that the glob may start from, on the way to this path."""
        if IS_WINDOWS and self.absolute:
            drive = with_slashes(os.path.splitdrive(path)[0])
            if not self.drive:
                return [*roots, drive + "/"]
            return [drive + "/"] if fnmatchcase(drive.lower(), self.drive.lower()) else []
        if self.in_home:
            return [os.path.expanduser("~")]
        if self.absolute:  # `/build` is at the top of the project, as in .gitignore, and `/etc` at that of the system
            return [*roots, "/"]
        return roots


def _longest_literal(text: str) -> str:
    if "[" in text or "\\" in text:
        text = re.sub(_WILDCARD, "/", text)  # the line below is enough for most globs, and much quicker
    return max(text.replace("*", "/").replace("?", "/").split("/"), key=len).lower()


def _fits(regex: re.Pattern[str], name: str, path: str) -> bool:
    if regex.match(name):
        return True
    return bool(regex.match(name + "/")) and os.path.isdir(path)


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
