"""Load a project for a command. That runs the project's code, so it happens in a supervised child process."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import msgspec

from hookline.base import paths
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import USER
from hookline.policy.project import Project
from hookline.runtime import supervisor

T = TypeVar("T")


def run_with_project(
    folder: str, work: Callable[[Project, Deadlines], T], result_type: type[T], entry: str | None = None
) -> T:
    """Load the project as a call from an agent would, with the same deadlines, and return what `work` makes of it.

    The result comes back from the child as JSON, and is converted to `result_type`. `entry` is passed to Project.
    On Windows `work` is pickled, so it must not be a lambda or a local function.
    """
    sys.stdout.flush()
    return msgspec.convert(supervisor.run_for_result(partial(_in_child, folder, work, entry)), result_type)


def _in_child(folder: str, work: Callable[[Project, Deadlines], T], entry: str | None, deadlines: Deadlines) -> T:
    os.dup2(2, 1)  # what hooks print goes to stderr, so that it does not mix with the command's output
    os.chdir(folder)
    return work(Project(folder, deadlines, entry, with_managed=True), deadlines)


def has_user_install() -> bool:
    return os.path.exists(paths.user_launcher())


def trusted_layers_only() -> str | None:
    """The `entry` for a command that only reports. With a user-level install, it loads no code that is not trusted."""
    if has_user_install():
        return USER.install
    return None


def is_untrusted(trust_status: str) -> bool:
    """Whether the project has hooks that `trusted_layers_only` leaves out."""
    return trust_status in ("unknown", "changed")
