"""Where Hookline keeps its own files. run.sh and launch.sh build some of the same paths."""

from __future__ import annotations

import errno
import os
from functools import lru_cache

from hookline.base import system
from hookline.base.errors import HooklineError

# An administrator's hooks, laid out like a project's .hookline/. No variable moves it, since any user could set that.
MANAGED = system.MANAGED_FOLDER

_NO_HOME = os.path.join(os.sep, "nonexistent")
_READ_ONLY_ERRORS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR)

_join = lru_cache(maxsize=64)(os.path.join)  # every call builds the same few paths


def home() -> str:
    return _checked_home(os.environ.get(system.HOME_VARIABLE, "").rstrip(os.sep) or os.path.expanduser("~"))


@lru_cache(maxsize=16)
def _checked_home(folder: str) -> str:
    if not os.path.isabs(folder):  # it is still "~" if the user has neither HOME nor an account
        return _NO_HOME
    return folder


def root() -> str:
    """The state folder, which holds everything that Hookline stores outside a project.

    It is in the home folder, unless that is read-only, as in some sandboxes. Then it is a spare one under /tmp.
    """
    return _root(home())


def root_in_home() -> str:
    # Not XDG_STATE_HOME: an agent that is started from the desktop lacks the variables of the user's shell, and
    # would then miss what `hookline approve` and `hookline off` wrote.
    return _root_in(home())


def is_spare() -> bool:
    """Whether the state folder is the spare one."""
    return _is_spare(home())


def to_read(path: str) -> str | None:
    """Where a file of the state folder is, if it exists. What a read-only home folder already holds still counts."""
    if os.access(path, os.F_OK):  # much quicker than a failed open
        return path
    if is_spare() and system.is_inside(path, root()):
        in_home = os.path.join(root_in_home(), system.relative_path(path, root()))
        if os.access(in_home, os.F_OK):
            return in_home
    return None


def copies(path: str) -> list[str]:
    """A file of the state folder, in each place where it exists. An agent in a sandbox may be using the spare one."""
    from hookline.base import spare_folder  # a hook call does not need it

    name = system.relative_path(path, root())
    places = [os.path.join(folder, name) for folder in (*spare_folder.existing(home()), root_in_home())]
    return list(filter(os.path.exists, places))


def remove_copies(path: str) -> None:
    for copy in copies(path):
        try:
            os.unlink(copy)
        except OSError as error:
            raise HooklineError(
                f"cannot remove {copy}: {error.strerror}. If this is a sandbox, run the command again outside it."
            ) from None


def state_folders() -> list[str]:
    """Each folder that may hold Hookline's state: the one in the home folder, and the spare ones."""
    from hookline.base import spare_folder  # most hook calls do not need it

    return [root_in_home(), *(private for private, _ in spare_folder.candidates(home()))]


def user() -> str:
    """The user's own hooks, laid out like a project's .hookline/."""
    return os.path.join(home(), ".config", "hookline")


def user_launcher() -> str:
    return os.path.join(user(), "run")


def managed_launcher() -> str:
    return os.path.join(MANAGED, "run")


def project(project_dir: str) -> str:
    """A project's folder within the state folder."""
    return _project(home(), project_dir)


def sessions(project_dir: str) -> str:
    return _join(project(project_dir), "sessions")


def session(project_dir: str, session_id: str) -> str:
    return _join(sessions(project_dir), session_id.lstrip(os.sep) or "none")


def checkpoint_request(project_dir: str, session_id: str) -> str:
    """The file that exists from a prompt until its checkpoint has been taken."""
    return _join(session(project_dir, session_id), "checkpoint.request")


def off_switch(project_dir: str) -> str:
    """The file that `hookline off` creates."""
    return _join(project(project_dir), "off")


def is_off(project_dir: str) -> bool:
    return to_read(off_switch(project_dir)) is not None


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


def _root_in(home_dir: str) -> str:
    return os.path.join(home_dir, ".local", "state", "hookline")


@lru_cache(maxsize=16)
def _root(home_dir: str) -> str:
    usual = _root_in(home_dir)
    if home_dir != _NO_HOME and not _is_read_only(usual):
        return usual
    from hookline.base import spare_folder  # few machines need it

    return spare_folder.create(home_dir) or usual


@lru_cache(maxsize=16)
def _is_spare(home_dir: str) -> bool:
    return _root(home_dir) != _root_in(home_dir)


def _is_read_only(folder: str) -> bool:
    """Only trying to write can tell, as some sandboxes refuse what the permissions allow."""
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, 0o700, exist_ok=True)
        os.close(os.open(os.path.join(folder, "writable"), os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError as error:
        return error.errno in _READ_ONLY_ERRORS
    return False


@lru_cache(maxsize=16)  # every call asks for this several times
def _project(home_dir: str, project_dir: str) -> str:
    # The project's path is mirrored, not hashed, so that the launcher can build it without starting a program.
    # The "@" keeps a project's files apart from the folders of the projects inside it.
    mirrored = system.mirror_path(project_dir, os.path.join(_root(home_dir), "projects"))
    return os.path.join(mirrored, "@")
