"""List the index.md files under spec/ for the overview.

A folder directly under spec/ is a layer, such as `backend`, or a package that has layers inside it. The setting
`spec_scope` selects which packages are listed. Layers and `guides` are always listed.
"""

from __future__ import annotations

import os

from hookline.packs.tasks import files, settings
from hookline.packs.tasks.settings import Settings
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

_INDEX = "index.md"
_GUIDES = "guides"
_ALL_PACKAGES = "all"


def list_indexes(workspace: Workspace, task: Task | None) -> tuple[list[str], list[str]]:
    """Returns a line for each index within `spec_scope`, and the problems with that setting."""
    config = settings.load(workspace)
    spec_folder = workspace.path("spec")
    folder_names = sorted(files.list_folder(spec_folder).folders, key=lambda name: name != _GUIDES)  # guides first

    problems = []
    scope = _selected_packages(config, task)
    unknown = scope - {_ALL_PACKAGES, *folder_names, *config.packages}
    if unknown:
        names = files.one_line(", ".join(sorted(unknown)))
        problems.append(f"{workspace.name}/config.yaml: spec_scope selects {names}, which is not a package. Fix it.")
        scope = {_ALL_PACKAGES}

    indexes = []
    if _has_index(spec_folder):
        indexes.append(_INDEX)
    out_of_scope = []
    for name in folder_names:
        folder = os.path.join(spec_folder, name)
        if _ALL_PACKAGES in scope or name in scope or not _is_package(folder, config):
            indexes += [f"{name}/{index}" for index in _indexes_in(folder)]
        else:
            out_of_scope.append(name)

    lines = [f"- {workspace.name}/spec/{index}" for index in indexes]
    if out_of_scope:
        lines.append(f"Outside spec_scope, in {workspace.name}/spec/: {', '.join(out_of_scope)}")
    return lines, problems


def _selected_packages(config: Settings, task: Task | None) -> set[str]:
    scope = set(config.spec_scope)
    if scope != {"active_task"}:
        return scope
    if task and task.field("package"):
        return {task.field("package")}
    return {config.default_package or _ALL_PACKAGES}


def _is_package(folder: str, config: Settings) -> bool:
    """If config.yaml names no packages, each folder without an index of its own counts as one."""
    name = os.path.basename(folder)
    if name == _GUIDES:
        return False
    if config.packages:
        return name in config.packages
    return not _has_index(folder)


def _indexes_in(folder: str) -> list[str]:
    """The index of a folder and those of its direct subfolders, relative to the folder."""
    listing = files.list_folder(folder)
    indexes = []
    if _INDEX in listing.files:
        indexes.append(_INDEX)
    for layer in listing.folders:
        if _has_index(os.path.join(folder, layer)):
            indexes.append(f"{layer}/{_INDEX}")
    return indexes


def _has_index(folder: str) -> bool:
    return _INDEX in files.list_folder(folder).files
