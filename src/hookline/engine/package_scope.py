"""Keep a package's hooks to the calls that touch its folder."""

from __future__ import annotations

import os
from fnmatch import fnmatch
from functools import lru_cache
from typing import TYPE_CHECKING

from hookline.base import git
from hookline.base.fit import Fit
from hookline.base.system import is_inside
from hookline.engine.hook import Hook
from hookline.engine.matcher import Match
from hookline.engine.path_condition import project_roots
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Command

_KEYS_WITH_PATH_GLOBS = ("path", "cwd", "changed")


def confine(match: Match, hook: Hook, event: Event) -> Match | None:
    """The part of a match that is in the hook's package. `event` has the agent's own project folder."""
    if _matches_only_inside(hook):
        return match
    folders = _in_each_worktree(event, hook.project_dir)
    commands = match.commands or event.commands
    fits = [_fit_command(command, folders) for command in commands]
    for path in event.named_files:
        fits.append(Fit.YES if any(_is_in(spelling, folders) for spelling in event.spellings[path]) else Fit.NO)
    if not fits:
        return match if _is_in(event.cwd, folders) else None
    if min(fits) is Fit.YES:
        return match
    if max(fits) is Fit.NO:
        return None
    inside = tuple(command for command, fit in zip(match.commands, fits, strict=False) if fit)
    part = Match(match.sure and max(fits) is Fit.YES, inside, match.paths)
    part.certain = Match(sure=False)  # an allow must not cover what the call does elsewhere
    return part


def _matches_only_inside(hook: Hook) -> bool:
    """A relative glob is relative to the package, and never matches outside it."""
    for key in _KEYS_WITH_PATH_GLOBS:
        globs = hook.matcher.values(key)
        if globs and not any(glob.startswith(("/", "~")) or os.path.isabs(glob) for glob in globs):
            return True
    return False


def _fit_command(command: Command, folders: tuple[str, ...]) -> Fit:
    from hookline.shell import files, join_path, workdir  # a one-shot call needs it only for a shell line

    if command.elsewhere:
        return Fit.NO
    cwd = workdir(command)
    if not cwd:
        return Fit.MAYBE
    touched = files(command)
    # An argument counts as a path too, as in `pytest packages/app`.
    named = [os.path.normpath(join_path(cwd, word)) for word in _possible_paths(command)]
    if any(_is_in(path, folders) for path in (cwd, *named, *touched.reads, *touched.writes)):
        return Fit.YES
    if any(_wildcard_leads_into(folder, path) for path in named for folder in folders):
        return Fit.YES
    if any(is_inside(folder, path) for path in touched.writes for folder in folders):
        return Fit.YES
    if any(_is_in(git.real_path(path), folders) for path in touched.writes):
        return Fit.YES
    return Fit.NO


def _wildcard_leads_into(folder: str, path: str) -> bool:
    """As `packages/*/src` leads into `packages/app`."""
    if "*" not in path and "?" not in path and "[" not in path:
        return False
    names, globs = folder.split(os.sep), path.split(os.sep)
    for name, glob in zip(names, globs, strict=False):
        if glob == "**":
            return True
        if name != glob and not fnmatch(name, glob):
            return False
    return len(globs) >= len(names)


def _possible_paths(command: Command) -> list[str]:
    """Its words, and the values that are joined to an option, as in `--directory=app` and `-Capp`."""
    words = list(command.argv)
    for word in command.argv:
        if "=" in word:
            words.append(word.partition("=")[2])
        elif word.startswith("-") and not word.startswith("--"):
            words.append(word[2:])
    return [word for word in words if word]


def _is_in(path: str, folders: tuple[str, ...]) -> bool:
    return any(is_inside(path, folder) for folder in folders)


@lru_cache(maxsize=1)  # the hooks of one package come one after another
def _in_each_worktree(event: Event, package: str) -> tuple[str, ...]:
    from_project = os.path.relpath(package, event.project_dir)
    return tuple(os.path.normpath(os.path.join(root, from_project)) for root in project_roots(event))
