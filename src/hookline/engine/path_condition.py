"""The match key `path`, and the index that finds the hooks whose globs could match a call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache

from hookline.base import git
from hookline.base.fit import Fit
from hookline.base.globs import UNKNOWN_FOLDER, Globs, PossiblePath, Unlisted
from hookline.base.quick_typing import TYPE_CHECKING
from hookline.base.system import is_inside, relative_path
from hookline.engine.conditions import Condition, Target, as_list, exceptions_in
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.base.folders import Search

_MANY_PATHS = 20
_REMOVING_VERBS = ("delete", "move", "rename", "rmdir", "trash")


class PathCondition(Condition):
    per_command = True
    per_file = True

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.values)

    def fit(self, event: Event, target: Target) -> Fit:
        path = target.path
        if not path:
            return Fit.NO
        if isinstance(path, Unlisted):
            return self._fit_inside(event, target, path)
        if isinstance(path, PossiblePath):  # a folder that is not known may be the project's
            guess = os.path.join(event.work_dir, relative_path(path, UNKNOWN_FOLDER))
            if self.globs.match(guess, *project_roots(event)):
                return Fit.MAYBE
            return Fit.NO
        matching = {spelling for spelling in event.spellings[path] if self.globs.match(spelling, *project_roots(event))}
        is_only_the_link = matching == {path} and len(event.spellings[path]) > 1
        if self.is_exception and is_only_the_link and is_inside(path, event.work_dir):
            return Fit.MAYBE  # a link in a folder that is excepted may lead to a file that is not
        if matching:
            return Fit.YES
        if target.written and not target.command and _tool_removes_folders(event):
            return self._fit_inside(event, target, Unlisted.of(path, path))
        return Fit.NO

    def worth_testing(self, event: Event, paths: tuple[str, ...]) -> tuple[str, ...]:
        """If a quick test shows that none of many plain paths can match, the first one stands for them all."""
        if len(paths) < _MANY_PATHS:
            return paths
        text = _spelled_out(event, paths)
        if any(clue in text for clue in self.globs.clues()):
            return paths
        plain = [path for path in paths if type(path) is str]
        return (*plain[:1], *(path for path in paths if type(path) is not str))

    def _fit_inside(self, event: Event, target: Target, folder: Unlisted) -> Fit:
        """Search a large folder. The target becomes the file that is found, for the other keys and the hook to see."""
        from hookline.base.folders import TooManyEntries  # few calls need it

        roots = project_roots(event)
        target.path = str(folder)
        fit = Fit.NO
        try:
            for spelling in sorted(event.spellings[folder]):  # so that each run names the same file
                for path in _search(event).matches(Unlisted.of(spelling, folder.source), self.globs):
                    target.path = path
                    fit = Fit.YES if folder.sure else Fit.MAYBE
                    if not any(globs.match(path, *roots) for globs in self._excepted):
                        return fit
        except TooManyEntries:
            target.path = str(folder)
            return Fit.MAYBE
        return fit

    @cached_property
    def _excepted(self) -> list[Globs]:
        """The globs of each table in the hook's `unless`. A search goes on past the files that those may excuse."""
        if not isinstance(self.all_keys, Mapping):
            return []
        return [Globs(as_list(table.get("path", []))) for table in exceptions_in(self.all_keys)]


def _tool_removes_folders(event: Event) -> bool:
    """Whether it is an unknown tool whose name says that it deletes or moves what it is given."""
    if event.tool_kind not in ("mcp", "other"):
        return False
    name = event.tool_name.rpartition("__")[2].lower()
    return any(verb in name for verb in _REMOVING_VERBS)


@lru_cache(maxsize=1)  # each hook asks for each path of one event
def project_roots(event: Event) -> tuple[str, ...]:
    """The folders that globs are relative to: the project's, in every worktree."""
    return tuple({event.work_dir, *git.work_dirs(event.project_dir)})


@lru_cache(maxsize=2)  # each hook asks for what a command reads, and for what it writes
def _spelled_out(event: Event, paths: tuple[str, ...]) -> str:
    """One text in lower case, in which to look for the clues of globs."""
    return "\n".join(spelling for path in paths for spelling in event.spellings[path]).lower()


@lru_cache(maxsize=1)  # the hooks of one event share what has been listed
def _search(event: Event) -> Search:
    from hookline.base.folders import Search

    return Search(project_roots(event))


class PathIndex:
    """`conditions` are those of the hooks that have `path`, by each hook's position."""

    def __init__(self, conditions: Mapping[int, PathCondition]) -> None:
        self._positions = list(conditions)
        self._by_clue: dict[str, list[int]] = {}  # a hook cannot match a path that has none of its clues
        for position, condition in conditions.items():
            for clue in condition.globs.clues():
                self._by_clue.setdefault(clue, []).append(position)

    def candidates(self, event: Event) -> list[int]:
        has_unlisted = any(Unlisted in map(type, files.reads + files.writes) for files in event.touched)
        if has_unlisted or _tool_removes_folders(event):
            return self._positions
        found = filter(_spelled_out(event, event.paths).__contains__, self._by_clue)
        return [position for clue in found for position in self._by_clue[clue]]
