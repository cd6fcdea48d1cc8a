"""The agents. Each is one module that defines a `HOST`, and no other part of Hookline knows their habits."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hookline.base.lazy import import_name

if TYPE_CHECKING:
    from hookline.hosts.base import Host
    from hookline.hosts.settings import Settings as Settings  # for the annotation of `Host.settings`

NAMES = (
    "claude",
    "gemini",
    "codex",
    "cursor",
    "copilot",
    "vscode",
    "qwen",
    "codebuddy",
    "droid",
    "opencode",
    "pi",
    "cline",
    "kilo",
)
# Agents that also run the entries in another agent's settings file, each with keys of which its payloads have one,
# and the owner's usual payloads none. The keys save a usual call from importing their adapters.
BORROWERS = {
    "claude": {"cursor": ["cursor_version"], "vscode": ["timestamp"], "copilot": ["timestamp"]},
    "copilot": {"vscode": ["transcript_path", "tool_use_id"]},
}
# The agents' events that Hookline 0.1.0 wrote no entry for.
EVENTS_SINCE_FIRST_RELEASE = ("PermissionRequest", "beforeMCPExecution")


@cache
def load(name: str) -> "Host":
    host: Host = import_name(f"{__name__}.{name}", "HOST")
    return host


class Agent(NamedTuple):
    """What a pack may know about an agent."""

    name: str
    title: str
    session_variable: str  # has the session's id in the agent's shell; empty if there is none
    context_cap: int  # at session start
    subagent_cap: int | None  # None where a sub-agent's context goes into its prompt, which has no cap
    names_subagents: bool  # a sub-agent's tool calls carry its id
    exports: bool  # what a session-start hook exports reaches the agent's shell
    # The files and folders that can add hooks or switch them off: absolute, or relative to a project or to ~.
    settings_files: tuple[str, ...]
    size: Callable[[str], int]  # how it measures a text against its caps


def agent(name: str) -> Agent:
    host = load(name)
    caps = {host.events[native]: cap for native, cap in host.context_caps.items()}
    return Agent(
        name=name,
        title=host.title,
        session_variable=host.session_variable,
        context_cap=caps["session-start"],
        subagent_cap=None if host.rewrites else min(host.context_caps.values()),
        names_subagents=host.names_subagents,
        exports=host.exports,
        settings_files=host.settings.all_files(),
        size=host.size,
    )


def agents() -> list[Agent]:
    return list(map(agent, NAMES))


def owner_of_entries(host: "Host") -> "Host":
    """The agent whose entries `init` writes for this one, which is nearly always the same."""
    return load(host.shares_entries_of or host.name)


def caller(registered: "Host", payload: Mapping[str, Any]) -> "Host":
    """The agent that really ran the entry."""
    for name, keys in BORROWERS.get(registered.name, {}).items():
        if not payload.keys().isdisjoint(keys) and load(name).sent(payload):
            return load(name)
    return registered
