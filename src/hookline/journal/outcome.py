"""What happened to an event in the end. That is not always what its hooks said, since agents differ."""

from hookline.journal.store import HookRecord, Record
from hookline.model.event_types import EVENTS

OUTCOMES = {
    "blocked": "The call or prompt was stopped.",
    "waiting": "The call was stopped until the user runs `hookline approve`.",
    "approved": "The call went ahead, because the user had run `hookline approve`.",
    "asked": "The agent was told to ask the user.",
    "allowed": "The agent was told to skip its own permission prompt.",
    "allow-dropped": "A hook allowed the call, but the agent's own permissions decided.",
    "rewritten": "The call or prompt went ahead, changed by a hook.",
    "rewrite-blocked": "The agent could not apply a rewrite, so the call or prompt was stopped.",
    "sent-back": "The agent wanted to stop, and was told to keep working.",
    "let-go": "A hook denied the stop too many times in a row, so the agent was allowed to stop.",
    "feedback": "The tool had already run, and the model was told what to fix.",
    "halt": "A hook ended the agent's run.",
    "replace": "The model was given a changed result.",
    "warn": "The user was warned.",
    "context": "The model was given context.",
    "audited": "A hook in audit mode would have said something, and nothing was changed.",
    "manual": "A person switched hooks off or on, or approved a call.",
    "pass": "No hook had anything to say.",
}
STOPPED = ("blocked", "waiting", "rewrite-blocked", "sent-back", "halt")
STOPPED_OR_ASKED = (*STOPPED, "asked")

# By what the hooks said about a whole call, and what the agent was told.
_CALL_OUTCOMES = {
    ("ask", "deny"): "waiting",
    ("ask", "ask"): "asked",
    ("ask", "pass"): "approved",
    ("allow", "allow"): "allowed",
    ("allow", "pass"): "allow-dropped",
    ("rewrite", "deny"): "rewrite-blocked",
    ("rewrite", "pass"): "rewritten",
}
# Where the agent's reply is all that is known, or it overrides what the hooks said about one file.
_REPLY_OUTCOMES = {"deny": "blocked", "ask": "asked"}
_DENIALS = {name: event_type.denial for name, event_type in EVENTS.items()}


def derive(event: str, verdict: str, reply: str) -> str:
    """`verdict` is what the hooks said, and `reply` is what the agent was told."""
    denial = _DENIALS.get(event)  # type: ignore[call-overload]  # a newer Hookline may have recorded other events
    if denial == "blocks":
        return _CALL_OUTCOMES.get((verdict, reply)) or _REPLY_OUTCOMES.get(reply) or verdict
    if verdict != "deny":
        return verdict
    if denial != "resumes work":
        return "feedback"
    if reply == "deny":
        return "sent-back"
    return "let-go"


def audits(record: Record) -> list[HookRecord]:
    """What the hooks in audit mode would have said."""
    return [hook for hook in record.get("hooks", ()) if "would" in hook]


def outcome_of(record: Record) -> str:
    """Version 0.1.0 recorded no outcome, and recorded the reply only for the first file of a patch."""
    if "outcome" in record:
        return record["outcome"]
    verdict = record["verdict"]
    if verdict == "pass" and audits(record):  # a background hook's record has no outcome either
        return "audited"
    if "reply" not in record and verdict != "deny":
        return verdict
    return derive(record["event"], verdict, record.get("reply", verdict))
