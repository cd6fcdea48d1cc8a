"""Where an agent cannot ask the user, an ask is a denial with an id, which `hookline approve ID` lifts once."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Sequence
from typing import Any

from hookline.base import redact
from hookline.base.errors import HooklineError
from hookline.base.store import project_state
from hookline.model.event import Event

APPROVAL_LASTS = 10 * 60
REQUEST_LASTS = 24 * 3600
# The model words these anew on each try, and they do not change what the call does.
INCIDENTAL = ("description", "instruction")


def request(calls: Sequence[Event], reason: str) -> str | None:
    """The id under which these calls wait for approval, or None if they have it, which uses it up."""
    exact = [[call.tool_name, call.cwd, _what_it_does(call)] for call in calls]
    digest = hashlib.sha256(json.dumps(exact, sort_keys=True).encode()).hexdigest()
    with project_state(calls[0].project_dir, "approvals").edit() as waiting:
        _drop_expired(waiting)
        entry = waiting.pop(digest[:8], None)
        if entry and entry["approved"] and entry["digest"] == digest:
            return None
        what = "; ".join(call.command or f"{call.tool_name} {' '.join(call.paths)}".strip() for call in calls)
        waiting[digest[:8]] = {
            "digest": digest,
            "call": redact.secrets(redact.heredocs(what), 2000),
            "reason": redact.secrets(reason, 2000),
            "approved": False,
            "until": time.time() + REQUEST_LASTS,
        }
    return digest[:8]


def approve(project_dir: str, request_id: str) -> dict[str, Any]:
    with project_state(project_dir, "approvals").edit() as waiting:
        _drop_expired(waiting)
        if not (entry := waiting.get(request_id.lower())):
            raise HooklineError(
                f'no call in this project is waiting under "{request_id}". Have the agent try it again.'
            )
        entry.update(approved=True, until=time.time() + APPROVAL_LASTS)
    return dict(entry)


def _what_it_does(call: Event) -> object:
    if call.tool_kind == "write" and not call.rewritable:  # one file of a patch, without the lines that place it
        return [call.tool_input, call.raw.get("tool_input")]
    incidental = INCIDENTAL if call.tool_kind in ("shell", "write", "agent") else ()
    return {key: value for key, value in call.tool_input.items() if key not in incidental}


def _drop_expired(waiting: dict[str, Any]) -> None:
    for request_id in [key for key, entry in waiting.items() if entry["until"] < time.time()]:
        del waiting[request_id]
