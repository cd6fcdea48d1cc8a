"""The event names and replies that began in Claude Code, and that several other agents have copied."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from hookline.base.quick_typing import Any
from hookline.hosts.base import Decoded, Incoming, Json, if_given, joined, present
from hookline.model import event_types
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import SILENCE, Verdict

EVENTS: dict[str, EventName] = {row.script_name: name for name, row in event_types.EVENTS.items() if row.sent_by_agents}
EVENTS["PostToolUseFailure"] = "post-tool"  # a failed call is a post-tool event first, and an on-error event after it
# For an agent that presents a replaced result as a call that was blocked.
RESULT_WAS_REPLACED = "The tool did run. A hook changed its result to this:"


def events(natives: str) -> dict[str, EventName]:
    """For an agent that has only some of them."""
    return {native: EVENTS[native] for native in natives.split()}


def decode(incoming: Incoming, **fields: Any) -> Decoded:
    """An event that is not about a tool."""
    name = EVENTS[incoming.native]
    if "last_assistant_message" in incoming.payload:  # otherwise it may be among the lazy fields
        fields["response"] = incoming.text("last_assistant_message")
    event = incoming.event(
        name,
        source=incoming.text(event_types.EVENTS[name].source_key),
        prompt=incoming.text("prompt"),
        message=incoming.text("message"),
        repeated=bool(incoming.payload.get("stop_hook_active")),
        **fields,
    )
    return Decoded(event)


def compaction(incoming: Incoming, only_if: Callable[[Event], bool] | None = None) -> Decoded:
    """Claude Code starts the session again after a compaction. This does the same for an agent that does not."""
    events = (
        incoming.event("pre-compact", source=incoming.text("trigger")),
        incoming.event("session-start", source="compact"),
    )
    if only_if is None:
        return Decoded(*events)
    return Decoded(*events, only_if={event.name: only_if for event in events})


def encode(incoming: Incoming, event: Event, verdict: Verdict, new_input: Mapping[str, Any] | None = None) -> Json:
    if verdict is SILENCE and new_input is None:  # by far the most common
        return {}
    reply = present(systemMessage=joined(verdict.warnings))
    if event.event_type.subject == "permission":
        return reply | specific_output(incoming, present(decision=permission_answer(verdict, new_input)))
    reply |= halt(verdict)
    specific = present(additionalContext=joined(verdict.context))
    if event.event_type.subject == "tool call":
        specific |= present(permissionDecision=verdict.decision, permissionDecisionReason=verdict.reason)
        specific |= if_given(updatedInput=new_input)
    elif verdict.decision == "deny":
        reply |= {"decision": "block", "reason": verdict.reason}
    return reply | specific_output(incoming, specific)


def halt(verdict: Verdict) -> Json:
    if not verdict.halt:
        return {}
    return {"continue": False, "stopReason": verdict.halt}


def permission_answer(verdict: Verdict, new_input: Mapping[str, Any] | None = None) -> Json:
    if verdict.decision == "deny":
        return present(behavior="deny", message=verdict.reason, interrupt=bool(verdict.halt))
    if verdict.decision == "allow":
        return {"behavior": "allow"} | if_given(updatedInput=new_input)
    return {}


def only_for_imported(decoded: Decoded) -> Decoded:
    """For an event that Hookline's own hooks are spared, and that a hook written for this agent has always had."""
    return Decoded(*(event.replace(only_for_imported=True) for event in decoded.events))


def with_specific(reply: Json, incoming: Incoming, **fields: Any) -> Json:
    """The reply with more fields in `hookSpecificOutput`."""
    return reply | specific_output(incoming, reply.get("hookSpecificOutput", {}) | fields)


def specific_output(incoming: Incoming, fields: Json) -> Json:
    if not fields:
        return {}
    return {"hookSpecificOutput": {"hookEventName": incoming.native, **fields}}
