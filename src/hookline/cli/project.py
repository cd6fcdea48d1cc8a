"""Find the project that a command works on. doctor/loading.py loads its hooks."""

import os
from pathlib import Path

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.policy.discovery import find_project, find_root_to_set_up


def project_dir() -> str:
    """The folder of the project that the current folder is in."""
    folder = find_project(".")
    if not folder:
        raise HooklineError("there is no .hookline/ in this folder or above it. Run `hookline init` in your project.")
    return folder


def install_root(user: bool) -> Path:
    """The folder that `init` sets up."""
    if user:
        return Path(paths.home()).resolve()
    return Path(find_root_to_set_up(os.getcwd()))
