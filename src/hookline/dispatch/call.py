"""One call from an agent, from its payload to the reply. The warm and the one-shot path both come through here.

Modules that only some calls need are imported where they are used, which keeps a one-shot call quick.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hookline import hosts
from hookline.base import paths
from hookline.base.problems import Problem, describe
from hookline.base.quick_typing import NamedTuple
from hookline.base.session_id import clean_session_id
from hookline.base.store import Store
from hookline.dispatch import answering
from hookline.dispatch.answer import Answer
from hookline.dispatch.reply import Reply, encode
from hookline.dispatch.session import Session
from hookline.engine import failures
from hookline.engine.calls import Step
from hookline.engine.chain import Judgement
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.hosts.base import PROBE, Host, Incoming, Json
from hookline.model.event import Event
from hookline.model.verdict import deny
from hookline.policy.project import Project

__all__ = ["Answer", "Call", "dispatch"]


class Call(NamedTuple):
    project_dir: str
    host: str  # whose settings file the command is in
    native: str  # the event that it is registered for
    entry: str  # the install that it belongs to: "project", "user" or "managed"
    payload: Callable[[], Json]  # raises if it cannot be read


def dispatch(call: Call, load: Callable[[], Project], deadlines: Deadlines) -> Answer:
    """Never raises: a fault of Hookline's own gets the same treatment as a hook's."""
    host = hosts.load(call.host)
    registered_for = host.event_for(call.native)
    incoming = Incoming(call.native, {}, host.name, call.project_dir, "", Store(os.devnull))
    try:
        is_off = call.entry != "managed" and paths.is_off(call.project_dir)
        if is_off and registered_for != "session-start":
            return Answer(Reply(host.silence))
        payload = call.payload()
        host = hosts.caller(host, payload)
        native = str(payload.get("hook_event_name") or call.native)
        if not host.event_for(native):
            return Answer(Reply(host.silence))
        payload = host.complete_payload(payload)
        session_id = session_id_of(host, payload)
        incoming = incoming._replace(native=native, payload=payload, host=host.name, session_id=session_id)
        deadlines.check()
        if PROBE in payload:
            return Answer(encode(host, incoming, incoming.event("pre-tool"), deny(payload[PROBE])))
        project = None if is_off else load()
        return _answer_once(call, incoming, host, project, deadlines)
    except Exception as error:
        cause = describe(error)
        print(f"{incoming.native}: {cause.text}", file=sys.stderr)
        event_name = host.event_for(incoming.native) or registered_for
        if event_name is None:  # an event that Hookline does not handle, and would have ignored anyway
            return Answer(Reply(host.silence))
        return _answer_after_failure(incoming, host, incoming.event(event_name), cause)


def session_id_of(host: Host, payload: Json) -> str:
    """Safe as a file name, and unquoted in a script."""
    for key in host.session_keys:
        if payload.get(key):
            return clean_session_id(str(payload[key]))
    return clean_session_id("")


def memory_name_for(call: Call, project: Project | None) -> str:
    """An install that works apart has its own memory: the managed one, and the user's until the project is trusted."""
    if call.entry == "managed":
        return "managed"
    if call.entry == "user" and not (project and project.runs_all_sources):
        return "user"
    return "session"


def _answer_once(call: Call, incoming: Incoming, host: Host, project: Project | None, deadlines: Deadlines) -> Answer:
    """Answer the call, unless another of Hookline's entries answers the same event. With no `project`, it is off."""
    runs_all_sources = project is not None and project.runs_all_sources
    is_borrowed = call.host not in (host.name, host.shares_entries_of)  # it comes through another agent's settings
    memory_name = memory_name_for(call, project)
    session = Session(call.project_dir, incoming.session_id, memory_name)
    incoming = incoming._replace(memory=session.store)
    answer = partial(answering.answer, incoming, host, session, project, deadlines)
    if host.start_races_prompt and host.event_for(incoming.native) in ("session-start", "pre-prompt", "session-end"):
        answer = partial(_answer_in_order, incoming, host, memory_name, project, deadlines)
    if not runs_all_sources and not is_borrowed:
        return answer()

    from hookline.dispatch import duplicates

    if is_borrowed:
        from hookline.hosts.registration import has_own_entry

        if has_own_entry(host, incoming.native, call.project_dir, call.entry):
            return Answer(Reply(host.silence))
    layers = "both" if runs_all_sources else call.entry
    entry = "" if is_borrowed else call.entry
    once = partial(duplicates.answer_once, incoming, host, layers, entry, answer)
    return deadlines.guard("waiting for another of Hookline's entries", TIME_LIMIT, once)


def _answer_in_order(
    incoming: Incoming, host: Host, memory_name: str, project: Project | None, deadlines: Deadlines
) -> Answer:
    from hookline.dispatch import session_order

    def answer(call: Incoming) -> Answer:
        session = Session(call.project_dir, call.session_id, memory_name)  # read now, with what the start exported
        return answering.answer(call, host, session, project, deadlines)

    if project is None or incoming.text("agent_id"):
        return answer(incoming)
    in_order = partial(session_order.answer_in_order, incoming, host, answer)
    return deadlines.guard("waiting for the session to start", TIME_LIMIT, in_order)


def _answer_after_failure(incoming: Incoming, host: Host, event: Event, cause: Problem) -> Answer:
    """A reply that needs no state, since the state may be what is at fault."""
    verdict = failures.of_hookline(event, cause)
    if verdict.context and incoming.native not in host.context_caps:
        with suppress(Exception):
            Session(incoming.project_dir, incoming.session_id).hold_context(verdict.context, event)
        verdict = verdict._replace(context=())
    judgement = Judgement(event, verdict, [Step("hookline", verdict, 0, cause.text)])
    return Answer(
        encode(host, incoming, event, verdict), after=(partial(answering.write_journal, [judgement], verdict),)
    )
