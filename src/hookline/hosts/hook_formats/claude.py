"""Hooks that were written for Claude Code. Scripts in event folders are given their events in this format too."""

import re

from hookline.hosts.base import Json
from hookline.hosts.hook_formats import HookFormat, NativeEvent, succeeded
from hookline.model.event import Event
from hookline.model.event_types import EVENTS, TOOL_EVENTS

# Fields that mean the same in every agent that sends them.
_SHARED_FIELDS = (
    "agent_transcript_path",
    "background_tasks",
    "custom_instructions",
    "is_interrupt",
    "model",
    "permission_mode",
    "permission_suggestions",
    "title",
)
# What Claude Code always sends at an event, and a hook may rely on, with the value for an agent that does not.
_ALWAYS_SENT: dict[str, Json] = {
    "on-error": {"is_interrupt": False},
    "post-response": {"background_tasks": []},
    "subagent-stop": {"agent_transcript_path": ""},
    "pre-compact": {"custom_instructions": None},
}


def payload(event: Event) -> Json:
    """An event as Claude Code would send it."""
    fields = _agents_fields(event) | _event_fields(event)
    for key in "agent_id", "agent_type", "prompt", "message", "error":
        value = getattr(event, key)
        if value:
            fields[key] = value
    return fields


def _agents_fields(event: Event) -> Json:
    """What the agent has sent that is not part of an `Event`."""
    if event.host == "claude":
        return _ALWAYS_SENT.get(event.name, {}) | dict(event.raw)
    fields = dict(_ALWAYS_SENT.get(event.name, {}))
    fields.update({key: event.raw[key] for key in _SHARED_FIELDS if key in event.raw})
    for key in "prompt_id", "turn_id", "generation_id":
        if key in event.raw:
            fields["prompt_id"] = event.raw[key]
    return fields


def _event_fields(event: Event) -> Json:
    event_type = event.event_type
    fields: Json = {
        "hook_event_name": event_type.script_name,
        "session_id": event.session_id,
        "transcript_path": event.transcript_path,
        "cwd": event.cwd,
    }
    if event_type.source_key:
        fields[event_type.source_key] = event.source
    if event_type.rewrites == "response":
        fields["delta"] = event.response
    elif event_type.subject == "response":
        fields.update(stop_hook_active=event.repeated, last_assistant_message=event.response)
    if event.tool_name and event.name in TOOL_EVENTS:
        fields.update(tool_name=event.tool_name, tool_input=event.tool_input, tool_use_id=event.tool_use_id)
    if event_type.subject == "tool result":
        fields["tool_response"] = event.tool_response
    return fields


def matches(matcher: str, subject: str) -> bool:
    """A matcher is a list of names if it has only plain characters, and otherwise a regular expression."""
    if re.fullmatch(r"[\w|, -]+", matcher):
        return any(name.strip() == subject for name in re.split("[|,]", matcher))
    return re.search(matcher, subject) is not None


def subjects(event: Event) -> list[str]:
    if event.name in TOOL_EVENTS:
        if event.tool_name == "Agent":
            return ["Agent", "Task"]  # the tool's earlier name
        if event.host == "claude" and event.host_tool_name:  # Monitor is a shell tool, but it is not Bash
            return [event.host_tool_name]
        return [event.tool_name]
    if event.event_type.is_for_subagent:
        return [event.agent_type]
    if event.event_type.source_key:
        return [event.source]
    return []


def options(native: str, entry: Json) -> Json:
    table: Json = {}
    if entry.get("async") is True:
        table["background"] = True
    if entry.get("if"):
        table["only_if"] = entry["if"]
    if entry.get("onFailure") == "block":
        table["on_failure"] = "deny"
    return table


def _obstacle(entry: Json, settings: Json) -> str:
    if entry.get("shell", "bash") != "bash":
        return f'its shell is "{entry["shell"]}"'
    return ""


NATIVE_EVENTS = {
    event_type.script_name: NativeEvent(name, subjects=subjects)
    for name, event_type in EVENTS.items()
    if event_type.sent_by_agents
}
NATIVE_EVENTS["PostToolUse"] = NativeEvent("post-tool", subjects=subjects, applies=succeeded)

FORMAT = HookFormat(
    agent="claude",
    events=NATIVE_EVENTS,
    common_fields=lambda event, native: {"permission_mode": "default"} | payload(event),
    matches=matches,
    keys=frozenset(("args", "async", "if", "onFailure", "shell", "statusMessage")),
    options=options,
    obstacle=_obstacle,
    follows_cwd=True,
    follows_own_events=True,
    in_parallel=True,
    approves=True,
    text_is_context=True,
    context_resumes_work=True,
    halts_at=("pre-prompt", "pre-tool", "permission-request", "post-tool", "post-response", "subagent-stop"),
    passes_on_keys=True,
)
