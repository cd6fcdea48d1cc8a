"""Read which version of Trellis a project has, and what follows from it."""

from __future__ import annotations

import os
import re

from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import TRELLIS_FOLDER, Workspace

SERVED = "0.5, 0.6 and 0.7"
_FIRST_BETA_WITH_SESSIONS = 15  # of 0.5.0. Earlier versions have one task for all sessions, in .current-task


def text_of(workspace: Workspace) -> str:
    """The version as Trellis wrote it, such as `0.7.0-beta.3`. It is empty if there is none."""
    if workspace.name != TRELLIS_FOLDER:
        return ""
    return _read(workspace.path(".version"))


@files.cache_until_changed
def _read(path: str) -> str:
    return files.read_or_empty(path).strip()[:100]


def is_between(workspace: Workspace, first: tuple[int, ...], end: tuple[int, ...]) -> bool:
    """Whether the version is `first` or later, and before `end`. A beta counts as its release."""
    numbers = text_of(workspace).removeprefix("v").partition("-")[0].split(".")
    if not all(number.isdecimal() for number in numbers):
        return False
    return first <= tuple(map(int, numbers)) < end


def is_served(workspace: Workspace) -> bool:
    """Whether the pack can do all that the hooks of this version do."""
    if workspace.name != TRELLIS_FOLDER:
        return True
    version = text_of(workspace)
    if not version:
        return not _has_old_layout(workspace)
    if version.startswith("0.5.0-beta."):
        beta = re.match(r"\d+", version.removeprefix("0.5.0-beta."))
        return beta is not None and int(beta[0]) >= _FIRST_BETA_WITH_SESSIONS
    return is_between(workspace, (0, 5), (0, 8))


def _has_old_layout(workspace: Workspace) -> bool:
    if os.path.exists(workspace.path("scripts", "common", "active_task.py")):
        return False
    return os.path.exists(workspace.path(".current-task")) or os.path.isdir(workspace.path("scripts", "common"))


def why_not_served(workspace: Workspace) -> str:
    version = files.one_line(text_of(workspace))
    if version:
        return f"this project has Trellis {version}, and the tasks pack serves only {SERVED}"
    return f"this project has a Trellis from before 0.5, and the tasks pack serves only {SERVED}"
