"""Where an agent cannot ask the user, an ask is a denial with an id, which `hookline approve ID` lifts once."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NotRequired, TypedDict

from hookline.base import paths, redact
from hookline.base.errors import HooklineError
from hookline.base.store import Store, project_state
from hookline.model.event import Event

APPROVAL_LASTS = 10 * 60
SHARED_FOR = 60  # seconds in which another of Hookline's installs may judge the call that used an approval
REQUEST_LASTS = 24 * 3600
ID_LENGTH = 8
TEXT_LIMIT = 200_000
# The model words these arguments differently on each try, and they do not change what the call does.
INCIDENTAL = ("description", "instruction")


class Request(TypedDict):
    digest: str  # of exactly what the call does; its start is the request's id
    call: str  # for the user to read: all of it, but for secrets
    reason: str
    approved: bool
    until: float
    host: NotRequired[str]  # the first release did not store these two
    cwd: NotRequired[str]
    used_by: NotRequired[list[str]]  # the installs that have let the call through


def request(calls: Sequence[Event], reason: str, is_patch: bool, install: str) -> str | None:
    """The id under which these calls wait for approval, or None if they have it, which uses it up.

    Installs that work apart, such as the managed one and a project's, may both ask. One approval serves each once.
    """
    exact = [[call.tool_name, call.cwd, _what_it_does(call, is_patch)] for call in calls]
    digest = hashlib.sha256(json.dumps(exact, sort_keys=True).encode()).hexdigest()
    request_id = digest[:ID_LENGTH]
    with _store(calls[0].project_dir).edit() as stored:
        _drop_expired(stored)
        earlier: Request | None = stored.pop(request_id, None)
        used_by = earlier.get("used_by", []) if earlier else []
        if earlier and earlier["approved"] and earlier["digest"] == digest and install not in used_by:
            until = min(earlier["until"], time.time() + SHARED_FOR)
            stored[request_id] = {**earlier, "call": "", "reason": "", "until": until, "used_by": [*used_by, install]}
            return None
        summary = "\n".join(_describe(call) for call in calls)
        stored[request_id] = Request(
            digest=digest,
            call=_for_review(summary),
            reason=redact.secrets(reason, TEXT_LIMIT),
            approved=False,
            until=time.time() + REQUEST_LASTS,
            host=calls[0].host,
            cwd=calls[0].cwd,
        )
    return request_id


def waiting(project_dir: str) -> dict[str, Request]:
    """The requests that have not expired, by id."""
    forget_expired(project_dir)
    requests: dict[str, Request] = {}
    for path in reversed(paths.copies(_store(project_dir).path)):
        requests |= Store(path).read()
    _drop_expired(requests)
    return {request_id: request for request_id, request in requests.items() if "used_by" not in request}


def forget_expired(project_dir: str) -> None:
    """A request holds all that the call would write, so it does not stay on disk for longer than it is of use."""
    for path in paths.copies(_store(project_dir).path):
        with suppress(OSError), Store(path).edit() as stored:  # from a sandbox, the home folder may be read-only
            _drop_expired(stored)


def forget_all(project_dir: str) -> None:
    paths.remove_copies(_store(project_dir).path)


def find(project_dir: str, request_id: str) -> Request:
    found = waiting(project_dir).get(request_id.lower())
    if not found:
        raise HooklineError(
            f'no call in this project is waiting under "{request_id}". '
            "`hookline approve` lists those that are. If it is not there, ask the agent to try the call again."
        )
    return found


def approve(project_dir: str, approved: Request) -> None:
    """It is approved in one store only, the one that the agent last wrote it to, so that it can be used only once."""
    request_id = approved["digest"][:ID_LENGTH]
    holders = [Store(path) for path in paths.copies(_store(project_dir).path) if request_id in Store(path).read()]
    newest = max(holders, key=lambda store: store.read()[request_id]["until"], default=_store(project_dir))
    with newest.edit() as stored:
        stored[request_id] = {**approved, "approved": True, "until": time.time() + APPROVAL_LASTS}


def _store(project_dir: str) -> Store:
    return project_state(project_dir, "approvals")


def _what_it_does(call: Event, is_patch: bool) -> object:
    if is_patch:  # the event for one file lacks the unchanged lines, which say where the change goes
        return [call.tool_input, call.raw.get("tool_input")]
    if call.tool_kind in ("shell", "write", "agent"):
        return {key: value for key, value in call.tool_input.items() if key not in INCIDENTAL}
    return dict(call.tool_input)


def _describe(call: Event) -> str:
    if call.tool_kind == "shell":
        return call.command
    lines = [call.tool_name]
    for key, value in call.tool_input.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"  {key}: " + text.replace("\n", "\n    "))
    return "\n".join(lines)


def _for_review(text: str) -> str:
    """Only what is marked as a secret is masked. Text that merely looks random may be the id of what is deleted."""
    shown = redact.marked_secrets(text[:TEXT_LIMIT])
    if len(text) > TEXT_LIMIT:
        return f"{shown}\n({len(text) - TEXT_LIMIT:,} more characters are not shown)"
    return shown


def _drop_expired(requests: dict[str, Request]) -> None:
    now = time.time()
    for request_id, entry in list(requests.items()):
        # In the first release, a handler's state of the same name went into this file too.
        if not isinstance(entry, dict) or entry.get("until", 0) < now:
            del requests[request_id]
