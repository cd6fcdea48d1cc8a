"""One call from an agent, from its payload to the reply. The warm and the one-shot path both come through here.

Modules that only some calls need are imported where they are used, which keeps a one-shot call quick.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from hookline import hosts
from hookline.base import paths
from hookline.base.problems import Problem, describe
from hookline.base.session_id import clean_session_id
from hookline.base.store import Store
from hookline.dispatch.answer import Answer
from hookline.dispatch.delivery import Delivery
from hookline.dispatch.reply import Reply, encode
from hookline.dispatch.session import Session
from hookline.engine import failures
from hookline.engine.calls import Step
from hookline.engine.chain import Engine, Judgement
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.engine.sources import PROJECT
from hookline.hosts.base import PROBE, Decoded, Host, Incoming, Json
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny, warn
from hookline.policy.project import Project

__all__ = ["Answer", "Call", "dispatch"]

# Codex waits only a second for a session's end. Hooks that take longer go on without it.
SESSION_END_WAIT = 0.7
OFF_NOTICE = "Hookline is off in this project, and no hook will run. Run `hookline on` to turn it on again."


class Call(NamedTuple):
    project_dir: str
    host: str  # whose settings file the command is in
    native: str  # the event that it is registered for
    entry: str  # "project", or "user" for the user-level install
    payload: Callable[[], Json]  # raises if it cannot be read


def dispatch(call: Call, load: Callable[[], Project], deadlines: Deadlines) -> Answer:
    """Never raises: a fault of Hookline's own gets the same treatment as a hook's."""
    host = hosts.load(call.host)
    registered_for = host.events.get(call.native)
    incoming = Incoming(call.native, {}, host.name, call.project_dir, "", Store(os.devnull))
    try:
        is_off = paths.is_off(call.project_dir)
        if is_off and registered_for != "session-start":
            return Answer(Reply(host.silence))
        payload = call.payload()
        host = hosts.caller(host, payload)
        native = str(payload.get("hook_event_name") or call.native)
        if native not in host.events:
            return Answer(Reply(host.silence))
        session_id = _session_id(host, payload)
        incoming = incoming._replace(native=native, payload=payload, host=host.name, session_id=session_id)
        deadlines.check()
        if PROBE in payload:
            return Answer(encode(host, incoming, incoming.event("pre-tool"), deny(payload[PROBE])))
        project = None if is_off else load()
        return _answer_once(call, incoming, host, project, deadlines)
    except Exception as error:
        cause = describe(error)
        print(f"{incoming.native}: {cause.text}", file=sys.stderr)
        event_name = host.events.get(incoming.native, registered_for)
        if event_name is None:  # an event that Hookline does not handle, and would have ignored anyway
            return Answer(Reply(host.silence))
        return _answer_after_failure(incoming, host, incoming.event(event_name), cause)


def _session_id(host: Host, payload: Json) -> str:
    """Safe as a file name, and unquoted in a script."""
    for key in host.session_keys:
        if payload.get(key):
            return clean_session_id(str(payload[key]))
    return clean_session_id("")


def _answer_once(call: Call, incoming: Incoming, host: Host, project: Project | None, deadlines: Deadlines) -> Answer:
    """Answer the call, unless another of Hookline's entries answers the same event. With no `project`, it is off."""
    runs_all_sources = project is not None and project.runs_all_sources
    is_borrowed = host.name != call.host  # the call comes through another agent's settings
    is_user_entry = call.entry == "user"
    # Until the project is trusted, the two installs work apart, and each has its own memory.
    memory_name = "user" if is_user_entry and not runs_all_sources else "session"
    session = Session(call.project_dir, incoming.session_id, memory_name)
    incoming = incoming._replace(memory=session.store)
    answer = partial(_answer, incoming, host, session, project, deadlines)
    if host.start_races_prompt and host.events[incoming.native] in ("session-start", "pre-prompt", "session-end"):
        answer = partial(_answer_in_order, incoming, host, memory_name, project, deadlines)
    if not runs_all_sources and not is_borrowed:
        return answer()

    from hookline.dispatch import duplicates

    if is_borrowed:
        from hookline.hosts.registration import has_own_entry

        if has_own_entry(host, incoming.native, call.project_dir, is_user_entry):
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
        return _answer(call, host, session, project, deadlines)

    if project is None or incoming.text("agent_id"):
        return answer(incoming)
    in_order = partial(session_order.answer_in_order, incoming, host, answer)
    return deadlines.guard("waiting for the session to start", TIME_LIMIT, in_order)


def _answer(incoming: Incoming, host: Host, session: Session, project: Project | None, deadlines: Deadlines) -> Answer:
    decoded = host.decode(incoming)
    if not decoded.events:
        return Answer(Reply(host.silence))
    event = decoded.events[0]
    delivery = Delivery(host, incoming.native, session, decoded.rewritable)
    if project is None:
        return Answer(_reply(host, incoming, event, delivery.deliver([(event, warn(OFF_NOTICE))])))
    if event.name == "session-end":
        return _end_session(event, host, session, project, deadlines)

    if event.event_type.can_export:
        # A session that starts again exports again. Its hooks do not see the old values, or `PATH=$PATH:x` would grow.
        engine = Engine(deadlines, delivery.room)
    else:
        engine = Engine(deadlines, delivery.room, session.variables)
    judgements = _judge(decoded, project, engine)
    first = judgements[0]
    verdicts = [(judgement.event, judgement.verdict) for judgement in judgements]
    if decoded.implied and first.verdict.decision != "deny":
        from hookline.dispatch import implied

        inner_judgements = _judge(Decoded(*decoded.implied), project, engine)
        verdicts += implied.verdicts(first.event, inner_judgements)
        judgements += inner_judgements
    if event.name == "session-start":
        verdicts.append((first.event, _start_session(first, session, project)))
    verdict = delivery.deliver(verdicts)

    reply = _reply(host, incoming, first.event, verdict)
    # An event that may not have happened is journalled only if a hook ran, which shows that it did.
    happened = [judgement for judgement in judgements if judgement.steps or decoded.is_certain(judgement.event)]
    journal = partial(_write_journal, happened, verdict, time.monotonic() - deadlines.started())
    blocks = verdict.decision in ("deny", "ask")
    return Answer(reply, _background_jobs(judgements, session), blocks=blocks, after=(journal,))


def _judge(decoded: Decoded, project: Project, engine: Engine) -> list[Judgement]:
    """Each event of a call, with what the project's hooks say to it. A denial that blocks the call ends it."""
    judgements = []
    for bare_event in decoded.events:
        event = project.complete(bare_event)
        index = project.index[event.name]
        if not index.hooks or not decoded.happened(event):
            judgements.append(Judgement(event))
            continue
        judgement = engine.judge(event, index)
        judgements.append(judgement)
        if judgement.verdict.decision == "deny" and event.event_type.denial == "blocks":
            break
    return judgements


def _start_session(judgement: Judgement, session: Session, project: Project) -> Verdict:
    """Keep what the hooks of earlier sources exported, and return the notices for the user."""
    from hookline.dispatch import notices

    warnings = notices.at_session_start(judgement.event, project)
    for step in judgement.steps:
        if step.verdict.env and step.source is not PROJECT:
            session.export(step.verdict.env, step.source)
    return warnings


def _end_session(event: Event, host: Host, session: Session, project: Project, deadlines: Deadlines) -> Answer:
    from hookline.dispatch import jobs

    job = partial(jobs.end_session, event, session, project)
    if project.index[event.name].hooks:
        return Answer(Reply(host.silence), (job,), SESSION_END_WAIT)
    return Answer(Reply(host.silence), after=(partial(job, deadlines),))  # too little work to start a process for


def _background_jobs(judgements: list[Judgement], session: Session) -> tuple[Callable[[Deadlines], None], ...]:
    calls = [call for judgement in judgements for call in judgement.background]
    if not calls:
        return ()
    from hookline.dispatch import jobs

    return tuple(partial(jobs.run_background_hook, call, session) for call in calls)


def _answer_after_failure(incoming: Incoming, host: Host, event: Event, cause: Problem) -> Answer:
    """A reply that needs no state, since the state may be what is at fault."""
    verdict = failures.of_hookline(event, cause)
    if verdict.context and incoming.native not in host.context_caps:
        with suppress(Exception):
            Session(incoming.project_dir, incoming.session_id).hold_context(verdict.context, event)
        verdict = verdict._replace(context=())
    judgement = Judgement(event, verdict, [Step("hookline", verdict, 0, cause.text)])
    return Answer(encode(host, incoming, event, verdict), after=(partial(_write_journal, [judgement], verdict),))


def _reply(host: Host, incoming: Incoming, event: Event, verdict: Verdict) -> Reply:
    host.before_reply(incoming, event, verdict)
    return encode(host, incoming, event, verdict)


def _write_journal(judgements: list[Judgement], replied: Verdict, seconds: float = 0) -> None:
    from hookline.journal import record

    record.write(judgements, replied, seconds)
