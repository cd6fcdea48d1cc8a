"""What a hook that was written for one agent expects, so that it can run in all of them.

Each module defines a `FORMAT`. A call imports it only if the project has hooks that were imported from that agent.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from hookline import hosts
from hookline.base.lazy import import_name
from hookline.hosts import dialect
from hookline.hosts.base import Incoming, Json, Tool
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import combined_replies

NAMES = ("claude", "gemini", "codex", "cursor", "copilot")


class NativeEvent(NamedTuple):
    """One of the agent's own events."""

    on: EventName
    fields: Callable[[Event], Json] = lambda event: {}  # what its payload has, besides the format's common fields
    subjects: Callable[[Event], list[str]] = lambda event: []  # what a matcher is compared with; none if it is ignored
    applies: Callable[[Event], bool] = lambda event: True  # whether the agent would send it for this event of ours


class HookFormat(NamedTuple):
    agent: str
    events: Mapping[str, NativeEvent]
    common_fields: Callable[[Event, str], Json]  # given the agent's name for the event
    matches: Callable[[str, str], bool]  # whether a matcher fits a subject
    keys: frozenset[str]  # those of an entry that can be carried over
    options: Callable[[str, Json], Json] = lambda native, entry: {}  # further keys of an `[[imported]]`
    obstacle: Callable[[Json, Json], str] = lambda entry, settings: ""  # another reason why an entry must stay
    other_places: Callable[[str], list[str]] = lambda root: []  # a sentence on each whose hooks cannot be moved
    variables: Callable[[Event], Mapping[str, str]] = lambda event: {}
    shell: str = ""  # what starts a hook, if not sh
    timeout_key: str = "timeout"
    seconds_per_unit: float = 1
    user_folder: str = ""  # where the user's own hooks run, if not in the project
    follows_cwd: bool = False  # a hook runs where the agent's shell is, and not in the project's root
    follows_own_events: bool = False  # in its own agent, a hook runs at exactly the events that the agent sends
    in_parallel: bool = False
    approves: bool = False  # an allow before a tool skips the permission prompt. Otherwise it means no objection
    text_is_context: bool = False  # at a session's start or a prompt, plain output goes to the model
    context_resumes_work: bool = False  # context at a stop makes the agent go on
    block_replaces_result: bool = False  # after a tool, the reason for a block takes the result's place
    halts_at: tuple[EventName, ...] = ()  # where `"continue": false` ends the run
    denies_by_any_status: bool = False  # before a tool, every exit status above 1 denies, and not only 2
    reads_stderr: bool = False  # if standard output is empty, the reply may be on standard error
    passes_on_keys: bool = False  # it is safe to hand the agent the keys of a reply that Hookline does not know
    approved_by_position: bool = False  # removing an entry makes the user approve the later ones again


@cache
def load(agent: str) -> HookFormat:
    hook_format: HookFormat = import_name(f"{__name__}.{agent}", "FORMAT")
    return hook_format


def is_own_payload(agent: str, native: str, event: Event) -> bool:
    """Whether the agent itself has sent this very event, so that a hook can be given the payload as it is."""
    if event.host != agent or event.raw.get("hook_event_name") != native:
        return False
    sent_tool: str = event.raw.get("tool_name", "")
    return sent_tool == event.host_tool_name  # not so for a call that another one implies


def native_tool(agent: str, event: Event) -> tuple[str, Tool]:
    """The agent's name for the tool of an event, and its row."""
    rows = hosts.load(agent).tools.rows
    own_row = rows.get(event.host_tool_name)
    if event.host == agent and own_row:
        return event.host_tool_name, own_row
    for name, row in rows.items():
        if row.name == event.tool_name:
            return name, row
    return event.tool_name, Tool("")


def native_arguments(agent: str, event: Event) -> Json:
    """The tool's input under the agent's names."""
    _, row = native_tool(agent, event)
    theirs = {ours: name for name, ours in row.renames.items()}
    return {theirs.get(key, key): value for key, value in event.tool_input.items()}


def input_changes(agent: str, event: Event, new_arguments: Mapping[str, Any]) -> Json:
    """What differs between the tool's input and the whole new one that a hook has given, under the agent's names."""
    _, row = native_tool(agent, event)
    new_input = {row.renames.get(key, key): value for key, value in new_arguments.items() if key not in row.folder_keys}
    changes = dict.fromkeys(event.tool_input) | new_input
    return {key: value for key, value in changes.items() if value != event.tool_input.get(key)}


def with_own_keys(reply: Json, own_keys: Mapping[str, Any], incoming: Incoming) -> Json:
    """Hookline's reply, with the keys from an imported hook's reply that only this agent understands."""
    combined = dict(combined_replies(own_keys, reply) or {})
    specific = dict(combined.get("hookSpecificOutput", {}))
    if isinstance(specific.get("decision"), dict) and "behavior" not in specific["decision"]:
        del specific["decision"]  # the rest of an answer to a permission request, which is no longer given
    combined.pop("hookSpecificOutput", None)
    return combined | dialect.specific_output(incoming, specific)


def blocking_reply(reason: str) -> Json:
    return {"decision": "block", "reason": reason}


def matches_regex(matcher: str, subject: str) -> bool:
    return re.search(matcher, subject) is not None


def succeeded(event: Event) -> bool:
    return not event.error


def tool_ran(event: Event) -> bool:
    """For an agent that counts a shell command as a success whatever its exit code."""
    return event.tool_kind == "shell" or not event.error


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def project_variables(*names: str) -> Callable[[Event], Mapping[str, str]]:
    """Variables that hold the project's folder. The agent's own values, if it has set them, are kept."""
    return lambda event: {name: os.environ.get(name, event.work_dir) for name in names}
