"""The places that hooks come from, in the order in which their hooks run. A new source is a row in SOURCES."""

import os
from collections.abc import Callable

from hookline.base import git, paths, system
from hookline.base.quick_typing import NamedTuple

PROJECT_FOLDER = ".hookline"
SHARED_FOLDER = "shared"  # in PROJECT_FOLDER


class Source(NamedTuple):
    name: str
    prefix: str
    """What the names of its hooks start with."""
    folder: Callable[[str], str]
    """Where its config and hooks are, given the project's folder."""
    install: str
    """The install whose entries run it: "project", "user" or "managed"."""
    in_repository: bool
    """It comes with the project. Such hooks may import the project's code, and cannot weaken the other sources."""
    variables_key: str
    """Where the session's state keeps the exported variables that its hooks are given."""
    roots: Callable[[str], list[str]] = lambda project_dir: [project_dir]
    """The project folders that it is loaded for, given the one that the agent is working in."""
    config_name: str = "config.toml"
    owns_folder: bool = True
    """The handlers and scripts in its folder are its hooks too. Otherwise it is only a config, which need not exist."""
    reads_project: bool = False
    """The project's other files add hooks to it: those in .scorpiox/hooks/, and the packs that are detected."""
    only_in_folder: bool = False
    """Its hooks run only for calls that touch its own project folder."""

    def in_folder(self, folder: str) -> "Source":
        """The same source, with its config and hooks in this folder."""
        return self._replace(folder=lambda project_dir: folder)


def enclosing_folders(project_dir: str) -> list[str]:
    """The folders above a project whose own hooks apply in it too, outermost first.

    They end at the root of its git repository. Outside git, they end where other users can write.
    """
    repository = git.top(project_dir)
    folders: list[str] = []
    folder = project_dir
    while folder not in (repository, os.path.dirname(folder)):
        folder = os.path.dirname(folder)
        if repository is None and not system.only_owner_can_write(folder, project_dir):
            break
        folders.insert(0, folder)
    return folders


def _where_managed(project_dir: str) -> list[str]:
    if os.path.exists(paths.managed_launcher()):
        return [project_dir]
    return []


# An administrator's hooks. They have entries and processes of their own, which run no other source's code.
MANAGED = Source(
    name="managed",
    prefix="managed:",
    folder=lambda project_dir: paths.MANAGED,
    install="managed",
    in_repository=False,
    variables_key="managed_variables",
    roots=_where_managed,
)
USER = Source(
    name="user",
    prefix="user:",
    folder=lambda project_dir: paths.user(),
    install="user",
    in_repository=False,
    variables_key="user_variables",
)
PROJECT = Source(
    name="project",
    prefix="",
    folder=lambda project_dir: os.path.join(project_dir, PROJECT_FOLDER),
    install="project",
    in_repository=True,
    variables_key="variables",
    reads_project=True,
)
# Copies of the policies that a project names in `extends`. Each gets a row like this one, with its own folder.
SHARED = PROJECT._replace(
    name="shared",
    prefix="shared:",
    folder=lambda project_dir: os.path.join(project_dir, PROJECT_FOLDER, SHARED_FOLDER),
    variables_key="shared_variables",
    roots=lambda project_dir: [],
    reads_project=False,
)
# A .hookline/ further down in the repository. Each gets a row like this one, with its path in the prefix.
PACKAGE = PROJECT._replace(
    name="package",
    prefix="package:",
    variables_key="package_variables",
    roots=lambda project_dir: [],
    reads_project=False,
    only_in_folder=True,
)
# A project in a subfolder adds to the hooks of the project around it, and cannot hide them or switch them off.
PARENT = PROJECT._replace(name="parent", prefix="parent:", variables_key="parent_variables", roots=enclosing_folders)
# One person's hooks for one project. The file is kept out of git.
LOCAL = PROJECT._replace(
    name="local",
    prefix="local:",
    config_name="config.local.toml",
    owns_folder=False,
    reads_project=False,
    roots=lambda project_dir: [*enclosing_folders(project_dir), project_dir],
)
SOURCES = (MANAGED, USER, SHARED, PARENT, PROJECT, PACKAGE, LOCAL)


def init_command(install: str) -> str:
    if install == "project":
        return "hookline init"
    return f"hookline init --{install}"


def source_of(hook_name: str) -> Source:
    """The source that a hook's name says that it is from."""
    for source in SOURCES:
        if source.prefix and hook_name.startswith(source.prefix):
            return source
    return PROJECT


def reached_by_exports(source: Source) -> tuple[Source, ...]:
    """A variable reaches the source that exports it and later ones. A project's PATH could disarm the user's hooks."""
    return SOURCES[position_of(source) :]


def position_of(source: Source) -> int:
    return [row.name for row in SOURCES].index(source.name)
