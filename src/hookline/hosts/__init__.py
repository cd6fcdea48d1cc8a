"""The agents. Each is one module that defines a `HOST`, and no other part of Hookline knows their habits."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hookline.hosts.base import Host

NAMES = ("claude", "gemini", "codex", "cursor", "copilot")
# Agents that also run the entries in another agent's settings file.
BORROWERS = {"claude": ("cursor", "copilot")}


def load(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


def settings_files() -> list[str]:
    """The files in which agents are told of hooks, relative to a project or to the home folder."""
    settings = filter(None, (load(name).settings for name in NAMES))
    return [file for each in settings for file in (each.file, each.local_file, *each.also_reads) if file]


def caller(registered: Host, payload: Mapping[str, Any]) -> Host:
    """The agent that really ran the entry."""
    borrowers = map(load, BORROWERS.get(registered.name, ()))
    return next((host for host in borrowers if host.sent(payload)), registered)
