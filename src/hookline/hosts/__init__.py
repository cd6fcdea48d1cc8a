"""The agents. Each is one module that defines a `HOST`, and no other part of Hookline knows their habits."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from hookline.hosts.base import Host

NAMES = ("claude", "gemini", "codex", "cursor", "copilot", "qwen", "opencode")
# Agents that also run the entries in another agent's settings file.
BORROWERS = {"claude": ("cursor", "copilot")}


def load(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


class Agent(NamedTuple):
    """What a pack may know about an agent."""

    name: str
    title: str
    session_variable: str  # has the session's id in the agent's shell; empty if there is none
    context_cap: int  # at session start
    pushes: bool  # context reaches a sub-agent in its prompt, where there is no cap
    settings_files: tuple[str, ...]  # where it is told of hooks, relative to a project or to the home folder


def agents() -> list[Agent]:
    def described(host: Host) -> Agent:
        own = host.settings
        cap = next(cap for native, cap in host.context_caps.items() if host.events[native] == "session-start")
        files = dict.fromkeys(filter(None, (own.file, own.user_file, own.local_file, *own.also_reads)))
        return Agent(host.name, host.title, host.session_variable, cap, host.rewrites, tuple(files))

    return [described(load(name)) for name in NAMES]


def caller(registered: Host, payload: Mapping[str, Any]) -> Host:
    """The agent that really ran the entry."""
    borrowers = map(load, BORROWERS.get(registered.name, ()))
    return next((host for host in borrowers if host.sent(payload)), registered)
