"""Find the project that a folder belongs to. The registered commands do the same in shell."""

import os

from hookline.base import git, paths, system
from hookline.base.errors import HooklineError
from hookline.engine.sources import PROJECT
from hookline.hooks.script_files import SCORPIOX_FOLDER


def is_set_up(folder: str) -> bool:
    """Whether the folder has a .hookline/."""
    return os.path.isdir(PROJECT.folder(folder))


def find_project(start: str) -> str | None:
    """The nearest folder with hooks at or above `start`, within its git repository."""
    start = os.path.realpath(start)
    repository = git.top(start)
    applies_everywhere = os.path.exists(paths.user_launcher()) or os.path.exists(paths.managed_launcher())
    folder = start
    while True:
        if is_set_up(folder) or (applies_everywhere and os.path.isdir(os.path.join(folder, SCORPIOX_FOLDER))):
            return folder
        if folder in (repository, os.path.dirname(folder)):
            break
        folder = os.path.dirname(folder)
    if repository:  # a worktree that has no hooks of its own gets those of the main checkout
        main_checkout = os.path.dirname(git.common_dir(repository))
        if is_set_up(main_checkout):
            return main_checkout
    if applies_everywhere:
        return repository or start
    return None


def find_root_to_set_up(start: str) -> str:
    """Where `hookline init` works: the project if there is one in this checkout, or else the checkout's root."""
    home = os.path.realpath(paths.home())
    repository = git.top(start)
    if repository == home:  # a repository of dotfiles
        repository = None
    root = repository or start
    project = find_project(start)
    if project and is_set_up(project) and (repository is None or system.is_inside(project, repository)):
        root = project
    if root in (home, os.path.dirname(root)):
        raise HooklineError(f"{root} is not a project. Run this in one, or add --user for all your projects.")
    return root
