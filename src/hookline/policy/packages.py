"""Find the packages of a project: the folders further down whose own .hookline/ is tracked by the same repository.

Git's index says which they are, so no folder is searched, and a dependency or a nested clone is never among them.
"""

import json
import os
from contextlib import suppress

from hookline.base import git, paths, system
from hookline.base.file_changes import FileChanges, stamp
from hookline.base.lazy import lazy
from hookline.engine.sources import PROJECT, enclosing_folders

_tracked_packages = lazy("hookline.policy.package_search", "tracked")  # needed only after the index has changed


def outermost_project(project_dir: str) -> str:
    for folder in enclosing_folders(project_dir):
        if os.path.isdir(PROJECT.folder(folder)):
            return folder
    return project_dir


def has_own_launcher(folder: str) -> bool:
    """Whether `hookline init` has made the folder a project in its own right."""
    return os.path.lexists(os.path.join(PROJECT.folder(folder), "run"))


def find_packages(project_dir: str, changes: FileChanges) -> list[str]:
    """The packages whose hooks apply in the project. Those around it are left out, since they apply as its parents."""
    repository = git.top(project_dir) or project_dir
    index = git.index_file(repository)
    # The index changes with each `git add`, and that alone is no reason to load the hooks again.
    tracked = changes.note_result(index, lambda: _tracked(repository, index))
    if not tracked or not os.path.isdir(PROJECT.folder(outermost := outermost_project(project_dir))):
        return []
    folders = [os.path.normpath(os.path.join(repository, name)) for name in tracked]
    return [
        folder
        for folder in folders
        if system.is_inside(folder, outermost)
        and not system.is_inside(project_dir, folder)
        and git.top(folder) == repository
    ]


def _tracked(repository: str, index: str) -> list[str]:
    index_stamp = stamp(index)
    last_known: list[str] = []
    cache = os.path.join(paths.project(repository), "packages.cache")
    with suppress(OSError, ValueError), open(cache, "rb") as file:
        key, cached = json.loads(file.read())
        last_known = list(cached)
        if key == str(index_stamp):
            return last_known
    if index_stamp is None:  # deleting the index is how it is repaired, and must not switch packages off
        return last_known
    found: list[str] = _tracked_packages(repository, index, last_known)
    with suppress(Exception):  # without a cache, calls are only slower
        paths.make(os.path.dirname(cache))
        system.write_atomically(cache, json.dumps([str(index_stamp), found]).encode())
    return found
