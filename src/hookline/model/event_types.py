"""The events that a hook can be for, and what a hook may do at each. A new event is a name and a row here."""

from typing import Literal, NamedTuple

from hookline.model.verdict import Decision

EventName = Literal[
    "session-start",
    "pre-prompt",
    "pre-tool",
    "post-tool",
    "on-error",
    "post-response",
    "subagent-start",
    "subagent-stop",
    "pre-compact",
    "notification",
    "session-end",
]


class EventType(NamedTuple):
    script_name: str
    """What a script is given as `hook_event_name`. These are Claude Code's names, which most existing hooks expect."""
    subject: Literal["session", "prompt", "tool call", "tool result", "response"] = "session"
    """What the event is about, which decides the fields that it has and the match keys that can be used."""
    decisions: tuple[Decision, ...] = ()
    denial: Literal["blocks", "is feedback", "is context", "resumes work", None] = None
    """What it does when a hook denies."""
    fails_closed: bool = False
    """A hook that fails denies the call. At other events the failure is reported and the agent goes on."""
    can_rewrite: bool = False
    can_export: bool = False
    output_is_context: bool = False
    """Plain text that a script prints goes to the model, and not to the log."""
    source_key: str = ""
    """The key under which a script is given `Event.source`."""
    is_for_subagent: bool = False


EVENTS: dict[EventName, EventType] = {
    "session-start": EventType("SessionStart", can_export=True, output_is_context=True, source_key="source"),
    "pre-prompt": EventType("UserPromptSubmit", "prompt", ("deny",), "blocks", output_is_context=True),
    "pre-tool": EventType(
        "PreToolUse", "tool call", ("deny", "ask", "allow"), "blocks", fails_closed=True, can_rewrite=True
    ),
    "post-tool": EventType("PostToolUse", "tool result", ("deny",), "is feedback"),
    "on-error": EventType("PostToolUseFailure", "tool result", denial="is context"),
    "post-response": EventType("Stop", "response", ("deny",), "resumes work"),
    "subagent-start": EventType("SubagentStart", "prompt", output_is_context=True, is_for_subagent=True),
    "subagent-stop": EventType("SubagentStop", "response", ("deny",), "resumes work", is_for_subagent=True),
    "pre-compact": EventType("PreCompact", source_key="trigger"),
    "notification": EventType("Notification", source_key="notification_type"),
    "session-end": EventType("SessionEnd", source_key="reason"),
}


def _events_about(*subjects: str) -> tuple[EventName, ...]:
    return tuple(name for name, event_type in EVENTS.items() if event_type.subject in subjects)


TOOL_EVENTS = _events_about("tool call", "tool result")
PROMPT_EVENTS = _events_about("prompt")
STOP_EVENTS = _events_about("response")
