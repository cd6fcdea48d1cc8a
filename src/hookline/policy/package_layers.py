"""A layer for each package of a project."""

import os
from contextlib import suppress
from functools import partial

from hookline.base import git, system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.base.problems import Problem
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PACKAGE
from hookline.policy import package_search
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

    Returns the layers without those that they have turned off, and without those of a dependency.
    """
    layers = _without_dependencies(layers)
    projects = [layer for layer in layers if layer.can_extend]
    skipped = []
    for layer in projects[1:]:
        layer.package_name = _package_name(layer.project_dir, projects)
        if _is_skipped(layer.project_dir, projects) and not has_own_launcher(layer.project_dir):
            skipped.append(layer)
    return [layer for layer in layers if layer not in skipped]


def untracked_packages(project_dir: str, layers: list[Layer], timeout: float | None = None) -> list[Problem]:
    """A notice for each .hookline/ that waits for `git add`. Git has to search the whole work tree for them."""
    repository = git.top(project_dir)
    if not repository or not any(layer.can_extend for layer in layers):
        return []
    projects = [layer for layer in layers if layer.can_extend and not layer.source.only_in_folder]
    loaded = [layer.project_dir for layer in layers]
    notices = []
    with suppress(HooklineError):  # such as when git is not installed
        for name in package_search.untracked(repository, timeout):
            folder = os.path.normpath(os.path.join(repository, name))
            if folder not in loaded and system.is_inside(folder, project_dir) and not _is_skipped(folder, projects):
                text = f"{name}/.hookline/ does not apply here until git tracks it. Add it with `git add`."
                notices.append(Problem("other", text, folder))
    return notices


def _without_dependencies(layers: list[Layer]) -> list[Layer]:
    outermost = next(layer for layer in layers if layer.can_extend)
    kept = []
    for layer in layers:
        name = system.with_slashes(system.relative_path(layer.project_dir, outermost.project_dir))
        if not layer.source.in_repository or package_search.is_own_code(name):
            kept.append(layer)
        elif layer.source.owns_folder:
            text = f"{name}/.hookline/ is not loaded, because it is in a folder of dependencies."
            outermost.notices.append(Problem("other", text, layer.folder))
    return kept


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
