"""The events that a hook can be for, and what a hook may do at each. A new event is a name and a row here."""

from hookline.base.quick_typing import Literal, NamedTuple
from hookline.model.verdict import Decision

EventName = Literal[
    "session-start",
    "pre-prompt",
    "pre-tool",
    "permission-request",
    "on-deny",
    "post-tool",
    "on-error",
    "pre-response",
    "post-response",
    "turn-end",
    "subagent-start",
    "subagent-stop",
    "pre-compact",
    "notification",
    "session-end",
]


class EventType(NamedTuple):
    script_name: str
    """What a script is given as `hook_event_name`. These are Claude Code's names, which most existing hooks expect."""
    subject: Literal["session", "prompt", "tool call", "permission", "denial", "tool result", "response"] = "session"
    """What the event is about, which decides the fields that it has and the match keys that can be used."""
    decisions: tuple[Decision, ...] = ()
    denial: Literal["blocks", "is feedback", "is context", "resumes work", None] = None
    """What it does when a hook denies."""
    fails_closed: bool = False
    """A hook that fails denies the call. At other events the failure is reported and the agent goes on."""
    rewrites: Literal["tool_input", "prompt", "response", None] = None
    """The field of the event that `rewrite` changes."""
    can_halt: bool = True
    can_export: bool = False
    output_is_context: bool = False
    """Plain text that a script prints goes to the model, and not to the log."""
    source_key: str = ""
    """The key under which a script is given `Event.source`."""
    is_for_subagent: bool = False
    sent_by_agents: bool = True
    """The agents that copied Claude Code send it under `script_name`. Otherwise Hookline or one adapter makes it."""


EVENTS: dict[EventName, EventType] = {
    "session-start": EventType("SessionStart", can_export=True, output_is_context=True, source_key="source"),
    "pre-prompt": EventType(
        "UserPromptSubmit", "prompt", ("deny",), "blocks", rewrites="prompt", output_is_context=True
    ),
    "pre-tool": EventType(
        "PreToolUse", "tool call", ("deny", "ask", "allow"), "blocks", fails_closed=True, rewrites="tool_input"
    ),
    "permission-request": EventType(
        "PermissionRequest", "permission", ("deny", "allow"), "blocks", rewrites="tool_input"
    ),
    "on-deny": EventType("OnDeny", "denial", can_halt=False, source_key="denied_event", sent_by_agents=False),
    "post-tool": EventType("PostToolUse", "tool result", ("deny",), "is feedback"),
    "on-error": EventType("PostToolUseFailure", "tool result", denial="is context"),
    "pre-response": EventType("MessageDisplay", "response", rewrites="response", can_halt=False, sent_by_agents=False),
    "post-response": EventType("Stop", "response", ("deny",), "resumes work"),
    "turn-end": EventType("TurnEnd", "response", can_halt=False, sent_by_agents=False),
    "subagent-start": EventType("SubagentStart", "prompt", output_is_context=True, is_for_subagent=True),
    "subagent-stop": EventType("SubagentStop", "response", ("deny",), "resumes work", is_for_subagent=True),
    "pre-compact": EventType("PreCompact", source_key="trigger"),
    "notification": EventType("Notification", source_key="notification_type"),
    "session-end": EventType("SessionEnd", can_halt=False, source_key="reason"),
}
# These are registered only where a hook uses them. Agents send one for each piece of a response, and some send the
# other for each tool call and deny the call if they cannot read the reply.
ON_DEMAND_EVENTS: tuple[EventName, ...] = ("pre-response", "permission-request")


def _events_about(*subjects: str) -> tuple[EventName, ...]:
    return tuple(name for name, event_type in EVENTS.items() if event_type.subject in subjects)


TOOL_EVENTS = _events_about("tool call", "permission", "denial", "tool result")
PROMPT_EVENTS = _events_about("prompt")
RESPONSE_EVENTS = _events_about("response")
