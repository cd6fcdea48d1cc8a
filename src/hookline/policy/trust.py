"""Which projects' hooks the user has seen, and lets their user-level install run. Trust is by content."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from typing import Literal

from hookline.base import paths
from hookline.base.file_changes import FileChanges
from hookline.base.store import Store

FOLDERS = (".hookline", ".scorpiox/hooks")
LITTER = ("/__pycache__", "/.DS_Store", ".log", ".swp", "~", ".hookline/installed.json")  # never run, often changed
MOST_FILES = 2000

Files = dict[str, str]  # the digest of each, by its path in the project
Standing = Literal["no hooks", "unknown", "trusted", "changed"]


def store() -> Store:
    """The trusted files of each project."""
    return Store(f"{paths.root()}/trusted.json")


def standing(project_dir: str, inputs: FileChanges) -> Standing:
    inputs.note(store().path)
    trusted = store().read().get(project_dir)
    if trusted is None:  # nothing of a stranger's project is even read
        return "unknown" if any(inputs.listdir(f"{project_dir}/{folder}") for folder in FOLDERS) else "no hooks"
    return "trusted" if trusted == files(project_dir, inputs) else "changed"


def files(project_dir: str, inputs: FileChanges) -> Files:
    from itertools import islice

    names = (name for folder in FOLDERS for name in _under(project_dir, folder, inputs))
    found = {name: _digest(f"{project_dir}/{name}") for name in islice(names, MOST_FILES + 1)}
    # Past the limit, what was not looked at could change unseen. So the result never equals an earlier one.
    return found if len(found) <= MOST_FILES else {"": os.urandom(8).hex()}


def _under(project_dir: str, folder: str, inputs: FileChanges) -> Iterator[str]:
    for name in (f"{folder}/{entry}" for entry in inputs.listdir(f"{project_dir}/{folder}")):
        if os.path.isdir(f"{project_dir}/{name}") and not name.endswith("/__pycache__"):
            yield from _under(project_dir, name, inputs)
        elif not name.endswith(LITTER):
            inputs.note(f"{project_dir}/{name}")
            yield name


def _digest(path: str) -> str:
    if not os.path.isfile(path):
        return "not a file"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
