"""Look at the repository that a git command would change. Nothing here changes it, or uses the network."""

from __future__ import annotations

import os
from collections.abc import Sequence

from hookline import Event, HooklineError, git_root, lazy
from hookline.packs.safety import places
from hookline.shell import Command, Unknown, absolute_path, arguments, join_path, workdir

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from hookline import Finished

TIMEOUT = 4  # seconds for one question to git
LOCATION_OPTIONS = ("--git-dir", "--work-tree")
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")

_run_git = lazy("hookline", "run_git")  # it imports subprocess, which is slow, and most git commands do without


def git(folder: str, *words: str) -> Finished:
    """Raises `HooklineError` if git cannot be started, or takes too long."""
    finished: Finished = _run_git(folder, *words, timeout=TIMEOUT)
    return finished


def lines(folder: str, *words: str) -> list[str]:
    """What git prints. Raises `HooklineError` also if git fails."""
    finished = git(folder, *words)
    if finished.code:
        raise HooklineError(finished.stderr)
    return finished.stdout.splitlines()


def changes(folder: str, paths: Sequence[str] = (), untracked: bool = False) -> list[str]:
    """The lines of `git status --porcelain`."""
    shown = "normal" if untracked else "no"
    return lines(folder, "status", "--porcelain", f"--untracked-files={shown}", "--", *paths)


def folder_of(command: Command, event: Event) -> str | None:
    """The folder from which git finds its repository. None if that is not known, or if git is told of another."""
    if command.elsewhere or _is_pointed_elsewhere(command):
        return None
    return workdir(command._replace(cwd=places.real_cwd(command, event)))


def _is_pointed_elsewhere(command: Command) -> bool:
    return arguments(command).has(*LOCATION_OPTIONS) or any(name in LOCATION_VARIABLES for name, _ in command.env)


def is_throwaway(command: Command, event: Event) -> bool:
    """Whether the command changes only a repository that is in a temp folder, and is not the project's."""
    if command.elsewhere or command.guessed or _is_pointed_elsewhere(command):
        return False
    if not _runs_in_temp_folder(command, event):
        return False
    earlier, _ = event.around(command)
    for each in earlier:  # the folder may be a worktree of a real repository, which the line has just added
        if each.program == "git" and "worktree" in each.argv and not _runs_in_temp_folder(each, event):
            return False
    if "push" in arguments(command).operands[:1]:
        return _pushes_to_temp_folder(command, folder_of(command, event), event)
    return True


def is_throwaway_folder(folder: str, event: Event) -> bool:
    """A linked worktree in a temp folder is as lasting as the repository that it belongs to."""
    root = git_root(folder) or folder
    if not places.is_temporary(folder, event) or not places.is_temporary(root, event):
        return False
    if not os.path.isfile(os.path.join(root, ".git")):
        return True
    try:
        [common] = lines(root, "rev-parse", "--git-common-dir")
    except HooklineError:
        return False
    return places.is_temporary(places.resolved(os.path.join(root, common)), event)


def _runs_in_temp_folder(command: Command, event: Event) -> bool:
    folder = folder_of(command, event)
    if folder:
        return is_throwaway_folder(places.resolved(folder), event)
    named = arguments(command).values("-C")
    if named:
        return len(named) == 1 and places.names_temp_folder(named[0], command, event)
    return places.is_in_new_temp_folder(command, event)


def _pushes_to_temp_folder(push: Command, folder: str | None, event: Event) -> bool:
    """A throwaway clone can still have a real remote."""
    remote = next(iter(arguments(push).operands[1:]), "origin")
    urls = [remote]
    earlier, _ = event.around(push)
    named = [each.argv[-1] for each in earlier if each.argv[:2] == ("git", "remote") and remote in each.argv[3:-1]]
    if named:
        urls = named
    elif folder and "/" not in remote:
        try:
            urls = lines(folder, "remote", "get-url", "--push", "--all", "--", remote)
        except HooklineError:
            return False
    return all(_is_temp_path(url, folder, event) for url in urls)


def _is_temp_path(url: str, folder: str | None, event: Event) -> bool:
    if isinstance(url, Unknown) or not (absolute_path(url, None) or url.startswith(("./", "../"))):
        return False
    return places.is_temporary(places.resolved(join_path(folder or "/", url)), event)
