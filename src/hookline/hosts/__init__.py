"""The agents. Each is one module that defines a `HOST`, and no other part of Hookline knows their habits."""

from collections.abc import Mapping
from functools import cache

from hookline.base.lazy import import_name
from hookline.base.quick_typing import TYPE_CHECKING, Any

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


def owner_of_entries(host: "Host") -> "Host":
    """The agent whose entries `init` writes for this one, which is nearly always the same."""
    return load(host.shares_entries_of or host.name)


def caller(registered: "Host", payload: Mapping[str, Any]) -> "Host":
    """The agent that really ran the entry."""
    for name, keys in BORROWERS.get(registered.name, {}).items():
        if not payload.keys().isdisjoint(keys) and load(name).sent(payload):
            return load(name)
    return registered
