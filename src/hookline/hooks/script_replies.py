"""What the standard output of a script means: a reply in Claude Code's JSON, context, or text for the log."""

import json
import re
import sys
from contextlib import suppress
from typing import Any

from hookline.base.errors import HooklineError
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Decision, Verdict, context, deny, warn

Reply = dict[str, Any]

REPLY_KEYS = {
    "additionalContext",
    "continue",
    "decision",
    "hookSpecificOutput",
    "permissionDecision",
    "permissionDecisionReason",
    "reason",
    "stopReason",
    "suppressOutput",
    "systemMessage",
    "updatedInput",
}
# The keys that hold a decision, each with the key of its reason.
DECISION_KEYS = {"decision": "reason", "permissionDecision": "permissionDecisionReason"}
DECISIONS: dict[str, Decision] = {"block": "deny", "deny": "deny", "ask": "ask", "approve": "allow", "allow": "allow"}

# A brace at the start of a line, or one that is followed by a key of a reply.
_OBJECT_START = rf'(?m)^[ \t]*\{{|\{{\s*"(?:{"|".join(sorted(REPLY_KEYS))})"'
_LOOKS_LIKE_A_REPLY = (
    r"""(permissionDecision|hookSpecificOutput)["']\s*:|decision["']\s*:\s*["'](block|deny)|"continue"\s*:\s*false"""
)
_MOST_STARTS_TRIED = 100


def read(stdout: str, event: Event) -> Verdict:
    text = stdout.strip()
    if not text:
        return SILENCE
    before, last_object = _split_off_last_object(text)
    if last_object is not None and _is_reply(last_object, before, event):
        verdict = _reply_as_verdict(last_object, event)
        if verdict.decision != "deny":
            _refuse_lost_reply(before)
        _log(before)
        return verdict
    _refuse_lost_reply(text)
    if event.event_type.output_is_context:
        return context(text)
    _log(text)
    return SILENCE


def _refuse_lost_reply(text: str) -> None:
    """A denial that is malformed, or that is followed by more output, must not be taken for plain text."""
    if re.search(_LOOKS_LIKE_A_REPLY, text):
        raise HooklineError(f"its reply is not valid JSON, or is not the last thing that it printed: {text[-300:]}")


def _split_off_last_object(text: str) -> tuple[str, Reply | None]:
    """What comes before the JSON object that ends `text`, and that object, if there is one."""
    if text.endswith("}"):
        starts = [found.start() for found in re.finditer(_OBJECT_START, text)]
        for start in starts[:1] + starts[-_MOST_STARTS_TRIED:]:
            with suppress(ValueError):
                return text[:start], json.loads(text[start:])
    return text, None


def _is_reply(last_object: Reply, before: str, event: Event) -> bool:
    """Text for the model may happen to end in JSON."""
    if not last_object:
        return not (before and event.event_type.output_is_context)
    return any(key in REPLY_KEYS and key != "reason" for key in last_object)


def _reply_as_verdict(reply: Reply, event: Event) -> Verdict:
    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict):
        raise HooklineError("hookSpecificOutput in its reply is not an object")
    reply = reply | specific
    verdict = context(reply.get("additionalContext", "")).merge(warn(reply.get("systemMessage", "")))
    for key in DECISION_KEYS:
        verdict = verdict.merge(_decision(reply, key))
    if reply.get("continue") is False:
        verdict = verdict.merge(_stop(reply, event))
    if reply.get("updatedInput") is not None:
        verdict = verdict.merge(_new_input(reply["updatedInput"], event))
    return verdict


def _decision(reply: Reply, key: str) -> Verdict:
    word = str(reply.get(key) or "").lower()
    if not word:
        return SILENCE
    if word not in DECISIONS:
        raise HooklineError(f"its reply has {key} {json.dumps(reply[key])}, which is not deny, block, ask or allow")
    return Verdict(DECISIONS[word], str(reply.get(DECISION_KEYS[key]) or reply.get("reason") or ""))


def _stop(reply: Reply, event: Event) -> Verdict:
    """`"continue": false` asks the agent to stop. At a stop event a denial would do the opposite."""
    reason = str(reply.get("stopReason") or "A hook asked the agent to stop.")
    if event.event_type.denial in ("blocks", "is feedback"):
        return deny(reason)
    return warn(reason)


def _new_input(updated: object, event: Event) -> Verdict:
    """`updatedInput` replaces the whole input, so each field that it lacks is removed."""
    if not isinstance(updated, dict):
        raise HooklineError("updatedInput in its reply is not an object")
    return Verdict(input_changes=dict.fromkeys(event.tool_input) | updated)


def _log(text: str) -> None:
    if text.strip():
        print(text.strip(), file=sys.stderr)
