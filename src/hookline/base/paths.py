"""Where Hookline keeps its own files. run.sh and launch.sh build some of the same paths."""

from __future__ import annotations

import os
from functools import lru_cache

from hookline.base import system
from hookline.base.errors import HooklineError


def home() -> str:
    return os.environ.get("HOME", "").rstrip(os.sep) or os.path.expanduser("~")


def root() -> str:
    """The state folder, which holds everything that Hookline stores outside a project."""
    return _root(home())


def user() -> str:
    """The user's own hooks, laid out like a project's .hookline/."""
    return os.path.join(home(), ".config", "hookline")


def user_launcher() -> str:
    return os.path.join(user(), "run")


def project(project_dir: str) -> str:
    """A project's folder within the state folder."""
    return _project(home(), project_dir)


def sessions(project_dir: str) -> str:
    return os.path.join(project(project_dir), "sessions")


def session(project_dir: str, session_id: str) -> str:
    return os.path.join(sessions(project_dir), session_id.lstrip(os.sep) or "none")


def off_switch(project_dir: str) -> str:
    """The file that `hookline off` creates."""
    return os.path.join(project(project_dir), "off")


def log(project_dir: str) -> str:
    return os.path.join(project(project_dir), "hooks.log")


def make(folder: str) -> str:
    """Create a folder within the state folder, after making sure that no other user can get into that."""
    state_folder = root()
    os.makedirs(state_folder, 0o700, exist_ok=True)
    if not system.make_private(state_folder):
        raise HooklineError(f"{state_folder} belongs to another user. Remove it, or set HOME to a folder of your own.")
    # os.makedirs would give the mode only to the last folder, so each one is created by itself.
    missing = []
    ancestor = folder
    while not os.path.isdir(ancestor):
        missing.append(ancestor)
        ancestor = os.path.dirname(ancestor)
    for path in reversed(missing):
        os.makedirs(path, 0o700, exist_ok=True)
    return folder


def _root(home_dir: str) -> str:
    # Not XDG_STATE_HOME: an agent that is started from the desktop lacks the variables of the user's shell, and
    # would then miss what `hookline approve` and `hookline off` wrote.
    return os.path.join(home_dir, ".local", "state", "hookline")


@lru_cache(maxsize=16)  # every call asks for this several times
def _project(home_dir: str, project_dir: str) -> str:
    # The project's path is mirrored, not hashed, so that the launcher can build it without starting a program.
    # The "@" keeps a project's files apart from the folders of the projects inside it.
    mirrored = system.mirror_path(project_dir, os.path.join(_root(home_dir), "projects"))
    return os.path.join(mirrored, "@")
