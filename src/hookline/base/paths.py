"""Where Hookline's own files live."""

from __future__ import annotations

import os

from hookline.base.errors import HooklineError


def home() -> str:
    return os.environ.get("HOME", "").rstrip("/") or os.path.expanduser("~")


def root() -> str:
    # Not XDG_STATE_HOME: an agent started from the desktop lacks the variables of the user's shell, and
    # would then miss what `hookline approve` and `hookline off` wrote.
    return f"{home()}/.local/state/hookline"


def user() -> str:
    """The user's own hooks, laid out like a project's .hookline/."""
    return f"{home()}/.config/hookline"


def user_launcher() -> str:
    return f"{user()}/run"


def project(project_dir: str) -> str:
    # The project's path is mirrored, not hashed, so that the launcher can name it without starting a program.
    return f"{root()}/projects{project_dir}/@"


def session(project_dir: str, session_id: str) -> str:
    return f"{project(project_dir)}/sessions/{session_id or 'none'}"


def off_switch(project_dir: str) -> str:
    return f"{project(project_dir)}/off"


def log(project_dir: str) -> str:
    return f"{project(project_dir)}/hooks.log"


def make(folder: str) -> str:
    """Create a folder under the root, having checked that nobody else can get at the root."""
    top = root()
    os.makedirs(top, 0o700, exist_ok=True)
    found = os.stat(top)
    if found.st_uid != os.geteuid():
        raise HooklineError(f"{top} belongs to another user. Remove it, or give this user a HOME of its own.")
    if found.st_mode & 0o077:
        os.chmod(top, 0o700)
    missing = []
    each = folder
    while not os.path.isdir(each):
        missing.append(each)
        each = os.path.dirname(each)
    for each in reversed(missing):
        os.makedirs(each, 0o700, exist_ok=True)
    return folder
