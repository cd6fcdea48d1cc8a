"""One call from an agent, from its payload to the reply. The warm and the one-shot path both come through here."""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from hookline import hosts
from hookline.base import paths, store, system
from hookline.base.problems import Problem, describe
from hookline.base.session_id import clean_session_id
from hookline.dispatch import delivery
from hookline.dispatch.session import Session
from hookline.engine import failures
from hookline.engine.calls import HookCall, Step, call_hook
from hookline.engine.chain import Engine, Judgement
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.hosts.base import PROBE, Host, Incoming
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny, warn, warn_user_and_model
from hookline.policy.project import Project

# Codex waits only a second for a session's end. Hooks that take longer go on without it.
SESSION_END_WAIT = 0.7


class Call(NamedTuple):
    project_dir: str
    host: str  # whose settings file the command is in
    native: str  # the event that it is registered for
    entry: str  # "project", or "user" for the user-level install
    payload: Callable[[], dict[str, Any]]  # raises if it cannot be read


class Answer(NamedTuple):
    reply: str
    jobs: tuple[Callable[[Deadlines], None], ...] = ()  # each for a process of its own, which may outlive the call
    wait: float = 0  # how long to give the jobs before replying
    blocks: bool = False
    after: tuple[Callable[[], None], ...] = ()  # small chores for when the agent has its reply

    def tidy_up(self) -> None:
        for chore in self.after:
            with suppress(Exception):
                chore()


def dispatch(call: Call, load: Callable[[], Project], deadlines: Deadlines) -> Answer:
    """Never raises: a fault of Hookline's own gets the same treatment as a hook's."""
    host = hosts.load(call.host)
    incoming = Incoming(call.native, {}, host.name, call.project_dir, "", store.Store(os.devnull))
    try:
        if (off := os.access(paths.off_switch(call.project_dir), os.F_OK)) and host.events[
            call.native
        ] != "session-start":
            return Answer(host.silence)
        payload = call.payload()
        host = hosts.caller(host, payload)
        native = str(payload.get("hook_event_name") or call.native)
        if native not in host.events:
            return Answer(host.silence)
        session_id = _session_id(host, payload)
        incoming = incoming._replace(native=native, payload=payload, host=host.name, session_id=session_id)
        deadlines.check()
        if PROBE in payload:
            return Answer(_encoded(host, incoming, incoming.event("pre-tool"), deny(payload[PROBE])))
        return _once(call, incoming, host, None if off else load(), deadlines)
    except Exception as error:
        print(f"{incoming.native}: {describe(error).text}", file=sys.stderr)
        return _failure(incoming, host, hosts.load(call.host).events.get(call.native, ""), describe(error))


def _once(call: Call, incoming: Incoming, host: Host, project: Project | None, deadlines: Deadlines) -> Answer:
    shared, borrowed = bool(project and project.runs_all_sources), host.name != call.host
    # Until the project is trusted, the two installs work apart, and each has to remember for itself.
    session = Session(
        call.project_dir, incoming.session_id, "user" if call.entry == "user" and not shared else "session"
    )
    answer = partial(_answer, incoming._replace(memory=session.store), host, session, project, deadlines)
    if not (shared or borrowed):
        return answer()
    from hookline.dispatch import duplicates

    if borrowed and duplicates.has_own_entry(incoming, host, call.entry == "user"):
        return Answer(host.silence)
    once = partial(
        duplicates.once, incoming, host, "both" if shared else call.entry, "" if borrowed else call.entry, answer
    )
    answered = deadlines.guard("waiting for a twin entry", TIME_LIMIT, once)
    return Answer(answered) if isinstance(answered, str) else answered


def judge(events: list[Event], project: Project, engine: Engine) -> list[Judgement]:
    """Each event of a call, with what the project's hooks say to it."""
    judged = []
    for event in events:
        event = project.complete(event)
        index = project.index[event.name]
        judged.append(engine.judge(event, index) if index.hooks and event.happened else Judgement(event))
        if event.name == "pre-tool" and judged[-1].verdict.decision == "deny":
            break
    return judged


def _answer(incoming: Incoming, host: Host, session: Session, project: Project | None, deadlines: Deadlines) -> Answer:
    if not (events := host.decode(incoming)):
        return Answer(host.silence)
    if project is None:
        news = warn("Hookline is off in this project, and no hook will run. `hookline on` ends that.")
        return Answer(
            _encoded(host, incoming, events[0], delivery.deliver([(events[0], news)], host, incoming.native, session))
        )
    if events[0].name == "session-end":
        if not project.index["session-end"].hooks:  # which saves starting a process
            return Answer(host.silence, after=(partial(_end, events, session, project, deadlines),))
        return Answer(host.silence, (partial(_end, events, session, project),), SESSION_END_WAIT)
    starting, room = events[0].name == "session-start", partial(delivery.room, host, incoming.native)
    # A session that starts again sets its variables again, and `PATH=$PATH:x` is not to grow each time.
    engine = Engine(deadlines, room) if starting else Engine(deadlines, room, session.variables)
    judged = judge(events, project, engine)
    event, said = judged[0].event, [(each.event, each.verdict) for each in judged]
    if starting:
        said.append((event, _announcements(event, project)))
        for step in judged[0].steps:
            if step.verdict.env and not step.source.in_repository:
                session.export(step.verdict.env, step.source)
    verdict = delivery.deliver(said, host, incoming.native, session)
    return Answer(
        _encoded(host, incoming, event, verdict),
        tuple(partial(_background, call, session) for each in judged for call in each.background),
        blocks=verdict.decision in ("deny", "ask"),
        after=(partial(_journal, judged, verdict, time.monotonic() - deadlines.started()),),
    )


def _journal(judged: list[Judgement], replied: Verdict | None = None, seconds: float = 0) -> None:
    from hookline.journal import record

    # An event that may not have happened is left out, unless some hook ran.
    record.write([each for each in judged if each.steps or each.event.certain], replied, seconds)


def _announcements(event: Event, project: Project) -> Verdict:
    notices = [notice.text for notice in project.notices]
    if os.path.isdir(f"{project.folder}/.hookline") and not os.path.isdir(f"{event.work_dir}/.hookline"):
        notices.append(f"this worktree has no .hookline/, so the hooks of {project.folder} apply.")
    left = store.project_state(project.folder, "unreported")
    if left.read():
        with left.edit() as unreported:
            notices += unreported.pop("notices", ())
    return Verdict(warnings=tuple(f"Hookline: {text.removeprefix('Hookline: ')}" for text in notices))


def _background(call: HookCall, session: Session, deadlines: Deadlines) -> None:
    hook, event = call.hook, call.event
    with system.variables(session.variables(hook.source)):
        step = call_hook(call, deadlines)
    said = step.verdict
    _journal([Judgement(event, said.undecided(), [step])])
    if said.decision == "deny":
        said = said.merge(warn_user_and_model(f"Hookline: {hook.name} objected, in the background: {said.reason}"))
    if said.env:
        session.export(said.env, hook.source)
    if said.context or said.warnings:
        session.hold(said, event.replace(name="notification"))


def _end(events: list[Event], session: Session, project: Project, deadlines: Deadlines) -> None:
    """Nobody is listening any more, so what there is to say is kept for the next session."""
    engine = Engine(deadlines, variables=session.variables)
    [judgement] = judge(events, project, engine)
    for call in judgement.background:
        with system.variables(session.variables(call.hook.source)):
            judgement.steps.append(call_hook(call, deadlines))
        judgement.verdict = judgement.verdict.merge(judgement.steps[-1].verdict)
    _journal([judgement])
    verdict = judgement.verdict
    if verdict.warnings:
        with store.project_state(project.folder, "unreported").edit() as unreported:
            unreported["notices"] = [f"as the last session ended: {text}" for text in verdict.warnings]
    store.forget_old_sessions(project.folder)


def _session_id(host: Host, payload: Mapping[str, Any]) -> str:
    """Safe as a file name, and unquoted in a script."""
    given = next(filter(None, map(payload.get, host.session_keys)), "")
    return clean_session_id(str(given))


def _failure(incoming: Incoming, host: Host, registered_for: str, cause: Problem) -> Answer:
    """A reply that needs no state, since the state may be what is at fault."""
    event = incoming.event(host.events.get(incoming.native, registered_for))
    verdict = failures.of_hookline(event, cause)
    if verdict.context and incoming.native not in host.context_caps:
        with suppress(Exception):
            Session(incoming.project_dir, incoming.session_id).hold(Verdict(context=verdict.context), event)
        verdict = verdict._replace(context=())
    judged = [Judgement(event, verdict, [Step("hookline", verdict, 0, cause.text)])]
    return Answer(_encoded(host, incoming, event, verdict), after=(partial(_journal, judged, verdict),))


def _encoded(host: Host, incoming: Incoming, event: Event, verdict: Verdict) -> str:
    if not (reply := host.encode(incoming, event, verdict)):
        return host.silence
    # Codex cannot parse half of a surrogate pair, as a file name that is not UTF-8 gives, and would ignore the reply.
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()
