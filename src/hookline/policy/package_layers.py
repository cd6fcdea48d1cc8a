"""A layer for each package of a project."""

import os
from functools import partial

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PACKAGE
from hookline.policy.layer import Layer
from hookline.policy.packages import has_own_launcher


def package_layers(folders: list[str], others: list[Layer], changes: FileChanges, deadlines: Deadlines) -> list[Layer]:
    """`others` are the layers of the other sources."""
    projects = [layer for layer in others if layer.can_extend]
    layers = []
    for folder in folders:
        name = _package_name(folder, projects)
        if _is_skipped(folder, projects):
            continue
        source = PACKAGE._replace(prefix=f"{name}:")
        changes.note(source.folder(folder))
        if not os.path.lexists(source.folder(folder)):
            changes.note(folder)
            if not os.path.isdir(folder):  # a sparse checkout leaves the whole package out
                continue
        layers.append(Layer(source, folder, changes, deadlines, verify=partial(_require, source.folder(folder))))
    return layers


def name_inner_projects(layers: list[Layer]) -> list[Layer]:
    """If the agent was started inside a package, what the projects around it say about that package still holds.

    Returns the layers without those that they have turned off.
    """
    projects = [layer for layer in layers if layer.can_extend]
    skipped = []
    for layer in projects[1:]:
        layer.package_name = _package_name(layer.project_dir, projects)
        if _is_skipped(layer.project_dir, projects) and not has_own_launcher(layer.project_dir):
            skipped.append(layer)
    return [layer for layer in layers if layer not in skipped]


def _package_name(folder: str, projects: list[Layer]) -> str:
    """A package is named by its path in the outermost project."""
    return PACKAGE.prefix + system.relative_path(folder, projects[0].project_dir).replace(os.sep, "/")


def _is_skipped(folder: str, projects: list[Layer]) -> bool:
    """Whether `disabled` in a project around the package names it, or a folder around it. Then it is not loaded."""
    name = _package_name(folder, projects)
    is_skipped = False
    for project in projects:
        if project.project_dir == folder or not system.is_inside(folder, project.project_dir):
            continue
        for disabled in project.config.disabled:
            if f"{name}/".startswith(f"{disabled.rstrip('/')}/"):
                project.skipped_packages.append(disabled)
                is_skipped = True
    return is_skipped


def _require(hooks_folder: str) -> None:
    if not os.path.isdir(hooks_folder):
        raise HooklineError(f"git tracks {hooks_folder}, but it is missing. Restore it, or remove it with `git rm`.")
