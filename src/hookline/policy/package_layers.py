"""A layer for each package of a project."""

import os
from functools import partial

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PACKAGE
from hookline.policy.layer import Layer


def package_layers(folders: list[str], others: list[Layer], changes: FileChanges, deadlines: Deadlines) -> list[Layer]:
    """`others` are the layers of the other sources. Packages are named by their paths in the outermost project."""
    projects = [layer for layer in others if layer.can_extend]
    layers = []
    for folder in folders:
        path = system.relative_path(folder, projects[0].project_dir).replace(os.sep, "/")
        if _is_skipped(
            PACKAGE.prefix + path, [each for each in projects if system.is_inside(folder, each.project_dir)]
        ):
            continue
        source = PACKAGE._replace(prefix=f"{PACKAGE.prefix}{path}:")
        changes.note(source.folder(folder))
        if not os.path.lexists(source.folder(folder)):
            changes.note(folder)
            if not os.path.isdir(folder):  # a sparse checkout leaves the whole package out
                continue
        layers.append(Layer(source, folder, changes, deadlines, verify=partial(_require, source.folder(folder))))
    return layers


def _is_skipped(name: str, projects: list[Layer]) -> bool:
    """Whether a project's `disabled` names the package, or a folder around it. Then none of its code is loaded."""
    is_skipped = False
    for project in projects:
        for disabled in project.config.disabled:
            if f"{name}/".startswith(f"{disabled.rstrip('/')}/"):
                project.skipped_packages.append(disabled)
                is_skipped = True
    return is_skipped


def _require(hooks_folder: str) -> None:
    if not os.path.isdir(hooks_folder):
        raise HooklineError(f"git tracks {hooks_folder}, but it is missing. Restore it, or remove it with `git rm`.")
