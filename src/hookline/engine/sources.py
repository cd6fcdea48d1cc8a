"""The places that hooks come from, in the order in which their hooks run. A new source is a row in SOURCES."""

import os
from collections.abc import Callable
from typing import NamedTuple

from hookline.base import paths

PROJECT_FOLDER = ".hookline"


class Source(NamedTuple):
    name: str
    prefix: str
    """What the names of its hooks start with."""
    folder: Callable[[str], str]
    """Where its config and hooks are, given the project's folder."""
    install: str
    """The install whose entries run it: "project" or "user"."""
    in_repository: bool
    """It comes with the project. Such hooks may import the project's code, and cannot weaken the other sources."""
    variables_key: str
    """Where the session's state keeps the exported variables that its hooks are given."""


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
)
SOURCES = (USER, PROJECT)


def source_of(hook_name: str) -> Source:
    """The source that a hook's name says that it is from."""
    for source in SOURCES:
        if source.prefix and hook_name.startswith(source.prefix):
            return source
    return PROJECT


def reached_by_exports(source: Source) -> tuple[Source, ...]:
    """A variable reaches the source that exports it and later ones. A project's PATH could disarm the user's hooks."""
    return SOURCES[SOURCES.index(source) :]
