"""The commands that need no allow of their own."""

import os

from hookline.base import git, system
from hookline.model.event import Event
from hookline.shell import Command, join_path
from hookline.shell.model import Glob


def is_neutral(command: Command, event: Event) -> bool:
    """Whether it is a `cd` that stays in the project, and in its repository.

    To allow `make` or `git status` is not to allow it anywhere: another folder has its own Makefile and git settings.
    """
    if command.program != "cd" or len(command.argv) != 2 or not command.cwd:
        return False
    word = command.argv[1]
    if word.startswith(("-", "+")) or isinstance(word, Glob) or event.environment.get("CDPATH"):
        return False
    project = git.real_path(event.work_dir or event.project_dir)
    folder = git.real_path(os.path.normpath(join_path(command.cwd, word)))
    # If the `cd` failed, the rest of the line could run in a folder that was not checked.
    if not os.path.isdir(folder) or not system.is_inside(folder, project):
        return False
    while not system.is_inside(project, folder):
        if os.path.lexists(os.path.join(folder, ".git")) or os.path.isfile(os.path.join(folder, "HEAD")):
            return False  # a repository of its own, or a bare one
        folder = os.path.dirname(folder)
    return True
