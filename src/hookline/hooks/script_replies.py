"""What the standard output of a script that succeeded means."""

from __future__ import annotations

import json
import re
import sys
from contextlib import suppress
from typing import Any

from hookline.base.errors import HooklineError
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, context, warn

TEXT_IS_CONTEXT = ("session-start", "pre-prompt", "subagent-start")
REPLY_KEYS = {
    *("decision", "reason", "continue", "stopReason", "systemMessage", "suppressOutput", "hookSpecificOutput"),
    *("permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"),
}
DECISIONS = {"": "", "block": "deny", "deny": "deny", "ask": "ask", "approve": "allow", "allow": "allow"}
_OPENING = rf'(?m)^[ \t]*\{{|\{{\s*"(?:{"|".join(sorted(REPLY_KEYS))})"'
_MEANT_AS_REPLY = (
    r"""(permissionDecision|hookSpecificOutput)["']\s*:|decision["']\s*:\s*["'](block|deny)|"continue"\s*:\s*false"""
)


def read(stdout: str, event: Event) -> Verdict:
    text = stdout.strip()
    if not text:
        return SILENCE
    before, last = _last_object(text)
    verdict = None
    if last is not None and _is_reply(last, before, event):
        verdict, text = _reply(last, event), before
    if not (verdict and verdict.decision == "deny") and re.search(_MEANT_AS_REPLY, text):
        raise HooklineError(f"its reply is not valid JSON, or is not the last thing that it printed: {text[-300:]}")
    if verdict is not None:
        _log(text)
        return verdict
    if event.name in TEXT_IS_CONTEXT:
        return context(text)
    _log(text)
    return SILENCE


def _is_reply(last: dict[str, Any], before: str, event: Event) -> bool:
    """Text for the model may happen to end in JSON."""
    if not last:
        return not before or event.name not in TEXT_IS_CONTEXT
    return bool(last.keys() & REPLY_KEYS - {"reason"})


def _last_object(text: str) -> tuple[str, dict[str, Any] | None]:
    """The JSON object that ends `text`, if one does, and what comes before it."""
    if text.endswith("}"):
        starts = [found.start() for found in re.finditer(_OPENING, text)]
        for start in starts[:1] + starts[-100:]:
            with suppress(ValueError):
                return text[:start], json.loads(text[start:])
    return text, None


def _reply(reply: dict[str, Any], event: Event) -> Verdict:
    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict):
        raise HooklineError("hookSpecificOutput in its reply is not an object")
    said = reply | specific
    verdict = context(said.get("additionalContext", "")).merge(warn(said.get("systemMessage", "")))
    for key, reason in ("decision", "reason"), ("permissionDecision", "permissionDecisionReason"):
        decision = DECISIONS.get(str(said.get(key) or "").lower())
        if decision is None:
            raise HooklineError(f"its reply has {key} {json.dumps(said[key])}, which is not deny, block, ask or allow")
        if decision:
            verdict = verdict.merge(Verdict(decision, str(said.get(reason) or said.get("reason") or "")))
    if said.get("continue") is False:
        reason = str(said.get("stopReason") or "A hook asked the agent to stop.")
        gate = event.name in ("pre-tool", "pre-prompt", "post-tool")
        verdict = verdict.merge(Verdict("deny", reason) if gate else warn(reason))
    if (updated := said.get("updatedInput")) is not None:
        if not isinstance(updated, dict):
            raise HooklineError("updatedInput in its reply is not an object")
        verdict = verdict._replace(input=dict.fromkeys(event.tool_input) | updated)  # it replaces the whole input
    return verdict


def _log(text: str) -> None:
    if text.strip():
        print(text.strip(), file=sys.stderr)
