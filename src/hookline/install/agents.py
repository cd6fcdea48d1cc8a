"""Which agents are in use on this machine or in a project."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from hookline import hosts
from hookline.base import paths
from hookline.hosts.base import Host

MOST_USED = ("claude", "codex", "gemini")


def every_host() -> list[Host]:
    return list(map(hosts.load, hosts.NAMES))


def most_used() -> list[Host]:
    """For a machine on which no agent is found. Registering with all would scatter files that nobody needs."""
    return list(map(hosts.load, MOST_USED))


def owners_of_entries(chosen: Iterable[Host]) -> list[Host]:
    """The agents whose entries have to be written for these, each once."""
    owners = map(hosts.owner_of_entries, chosen)
    return list({owner.name: owner for owner in owners}.values())


def in_use(root: Path) -> list[Host]:
    """The agents that the project or the user has a folder for, or that are on the PATH."""
    return [host for host in every_host() if _is_in_use(host, root)]


def _is_in_use(host: Host, root: Path) -> bool:
    settings = host.settings
    marks = settings.marks or [os.path.dirname(settings.file)]
    if any((top / mark).exists() for top in (root, Path(paths.home())) for mark in marks):
        return True
    is_moved = settings.user_path() != os.path.join(paths.home(), settings.user_file)
    if is_moved and os.path.isdir(os.path.dirname(settings.user_path())):
        return True
    return any(map(shutil.which, settings.programs))
