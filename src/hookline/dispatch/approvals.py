"""Where an agent cannot ask the user, an ask is a denial with an id, which `hookline approve ID` lifts once."""

import hashlib
import json
import time
from collections.abc import Sequence
from typing import TypedDict

from hookline.base import redact
from hookline.base.errors import HooklineError
from hookline.base.store import project_state
from hookline.model.event import Event

APPROVAL_LASTS = 10 * 60
REQUEST_LASTS = 24 * 3600
ID_LENGTH = 8
TEXT_LIMIT = 2000
# The model words these arguments differently on each try, and they do not change what the call does.
INCIDENTAL = ("description", "instruction")


class Request(TypedDict):
    digest: str  # of exactly what the call does; its start is the request's id
    call: str  # for the user to read
    reason: str
    approved: bool
    until: float


def request(calls: Sequence[Event], reason: str, is_patch: bool) -> str | None:
    """The id under which these calls wait for approval, or None if they have it, which uses it up."""
    exact = [[call.tool_name, call.cwd, _what_it_does(call, is_patch)] for call in calls]
    digest = hashlib.sha256(json.dumps(exact, sort_keys=True).encode()).hexdigest()
    request_id = digest[:ID_LENGTH]
    with project_state(calls[0].project_dir, "approvals").edit() as waiting:
        _drop_expired(waiting)
        earlier: Request | None = waiting.pop(request_id, None)
        if earlier and earlier["approved"] and earlier["digest"] == digest:
            return None
        summary = "; ".join(_summary(call) for call in calls)
        waiting[request_id] = Request(
            digest=digest,
            call=redact.secrets(redact.heredocs(summary), TEXT_LIMIT),
            reason=redact.secrets(reason, TEXT_LIMIT),
            approved=False,
            until=time.time() + REQUEST_LASTS,
        )
    return request_id


def approve(project_dir: str, request_id: str) -> Request:
    with project_state(project_dir, "approvals").edit() as waiting:
        _drop_expired(waiting)
        found: Request | None = waiting.get(request_id.lower())
        if not found:
            raise HooklineError(
                f'no call in this project is waiting under "{request_id}". Ask the agent to try the call again.'
            )
        found["approved"] = True
        found["until"] = time.time() + APPROVAL_LASTS
    return found


def _what_it_does(call: Event, is_patch: bool) -> object:
    if is_patch:  # the event for one file lacks the unchanged lines, which say where the change goes
        return [call.tool_input, call.raw.get("tool_input")]
    if call.tool_kind in ("shell", "write", "agent"):
        return {key: value for key, value in call.tool_input.items() if key not in INCIDENTAL}
    return dict(call.tool_input)


def _summary(call: Event) -> str:
    return call.command or " ".join([call.tool_name, *call.paths]).strip()


def _drop_expired(waiting: dict[str, Request]) -> None:
    expired = [request_id for request_id, entry in waiting.items() if entry["until"] < time.time()]
    for request_id in expired:
        del waiting[request_id]
