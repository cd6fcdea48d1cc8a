"""Judge the events of one call, and make the reply.

Modules that only some calls need are imported where they are used, which keeps a one-shot call quick.
"""

import os
import time
from collections.abc import Callable
from functools import partial

from hookline.base import paths
from hookline.base.lazy import lazy
from hookline.dispatch.answer import Answer
from hookline.dispatch.delivery import Delivery
from hookline.dispatch.reply import Reply, encode
from hookline.dispatch.session import Session
from hookline.engine.chain import Engine, Judgement
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PROJECT
from hookline.hosts.base import Decoded, Host, Incoming
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, warn
from hookline.policy.project import Project

# Codex waits only a second for a session's end. Hooks that take longer go on without it.
SESSION_END_WAIT = 0.7
OFF_NOTICE = "Hookline is off in this project, and {} will run. Run `hookline on` to turn it on again."

write_journal = lazy("hookline.journal.record", "write")
_with_runnable_commands = lazy("hookline.base.own_program", "with_runnable_commands")
_follow_up = lazy("hookline.dispatch.follow_ups", "after")
_guard_rewritten_request = lazy("hookline.dispatch.follow_ups", "guard_rewritten_request")
_implied_verdicts = lazy("hookline.dispatch.implied", "verdicts")
_checkpoint_before_hooks = lazy("hookline.dispatch.turn_checkpoints", "before_hooks")
_checkpoint_job = lazy("hookline.dispatch.turn_checkpoints", "job")


def answer(incoming: Incoming, host: Host, session: Session, project: Project | None, deadlines: Deadlines) -> Answer:
    """With no `project`, Hookline is off."""
    decoded = host.decode(incoming)
    if not decoded.events:
        return Answer(Reply(host.silence))
    event = decoded.events[0]
    if project is None:
        delivery = Delivery(host, incoming.native, session, decoded.rewritable)
        notice = _with_runnable_commands(_off_notice())
        return Answer(_reply(host, incoming, event, delivery.deliver([(event, warn(notice))])))
    if event.name == "session-end":
        return _end_session(event, host, session, project, deadlines)

    delivery = Delivery(host, incoming.native, session, decoded.rewritable, project.hooks)
    judge = _CallJudge(project, session, _engine(event, delivery, deadlines))
    verdicts = judge.judge_call(decoded)
    event = judge.judgements[0].event
    if (event.only_for_imported or event.name == "pre-response") and not judge.has_run_a_hook():
        return Answer(Reply(host.silence))
    verdict = delivery.fit(judge.follow_up(delivery.decide(verdicts)), event)

    reply = _reply(host, incoming, event, verdict)
    # An event that may not have happened is journalled only if a hook ran, which shows that it did.
    happened = [judgement for judgement in judge.judgements if judgement.steps or decoded.is_certain(judgement.event)]
    if project.entry == "managed" and not judge.has_run_a_hook():
        happened = []  # or each event would be there twice, beside a project's entry
    journal = partial(write_journal, happened, verdict, time.monotonic() - deadlines.started())
    blocks = verdict.decision in ("deny", "ask")
    jobs = _background_jobs(judge.judgements, session)
    if event.name == "pre-prompt" and _is_checkpoint_due(event):
        jobs += (_checkpoint_job(event, session),)
    return Answer(reply, jobs, blocks=blocks, after=(journal,))


def _is_checkpoint_due(event: Event) -> bool:
    return os.access(paths.checkpoint_request(event.project_dir, event.session_id), os.F_OK)


def _off_notice() -> str:
    if os.path.exists(paths.managed_launcher()):
        return OFF_NOTICE.format("only the managed hooks")
    return OFF_NOTICE.format("no hook")


def _engine(event: Event, delivery: Delivery, deadlines: Deadlines) -> Engine:
    if event.event_type.can_export:
        # A session that starts again exports again. Its hooks do not see the old values, or `PATH=$PATH:x` would grow.
        return Engine(deadlines, delivery.room)
    return Engine(deadlines, delivery.room, delivery.session.variables)


class _CallJudge:
    """Puts the events of one call to the project's hooks, and keeps each judgement."""

    def __init__(self, project: Project, session: Session, engine: Engine) -> None:
        self.project = project
        self.session = session
        self.engine = engine
        self.judgements: list[Judgement] = []

    def judge_call(self, decoded: Decoded) -> list[tuple[Event, Verdict]]:
        about_checkpoint = self._tend_checkpoint(decoded.events[0])
        first, *others = self._judge(decoded)
        event, verdict = first.event, first.verdict.merge(about_checkpoint)
        if event.name == "permission-request" and verdict.input is not None:
            verdict = verdict.merge(_guard_rewritten_request(first, self.project, self.engine))
        verdicts = [(event, verdict), *((other.event, other.verdict) for other in others)]
        if decoded.implied and verdict.decision != "deny":
            verdicts += _implied_verdicts(event, self._judge(Decoded(*decoded.implied)), self.session.name)
        if event.name == "session-start":
            verdicts.append((event, self._start_session(first)))
        return verdicts

    def follow_up(self, decided: Verdict) -> Verdict:
        """The verdict, with what the hooks for `turn-end` or `on-deny` add to it."""
        if not (self.project.index["turn-end"].hooks or self.project.index["on-deny"].hooks):
            return decided
        denied = [judgement for judgement in self.judgements if judgement.verdict.decision == "deny"]
        cause = (denied or self.judgements)[0]
        judgement: Judgement | None = _follow_up(cause.event, decided, self.project, self.engine)
        if not judgement or not (judgement.steps or judgement.background):
            return decided
        self.judgements.append(judgement)
        return decided.merge(judgement.verdict)

    def has_run_a_hook(self) -> bool:
        return any(judgement.steps or judgement.background for judgement in self.judgements)

    def _tend_checkpoint(self, event: Event) -> Verdict:
        """A hook with `changed` needs a checkpoint from the prompt, and no file may change before it is taken."""
        if event.name == "pre-tool":
            is_needed = event.tool_kind not in ("read", "search", "web") and _is_checkpoint_due(event)
        elif event.name in ("pre-prompt", "post-response") and not event.only_for_imported:
            at_stop = [*self.project.index["post-response"].hooks, *self.project.index["turn-end"].hooks]
            is_needed = any(hook.matcher.uses("changed") for hook in at_stop)
        else:
            is_needed = False
        if not is_needed:
            return SILENCE
        verdict: Verdict = _checkpoint_before_hooks(self.project.complete(event), self.engine.deadlines)
        return verdict

    def _judge(self, decoded: Decoded) -> list[Judgement]:
        """Each event, with what the hooks say to it. A denial that blocks the call ends it."""
        judgements: list[Judgement] = []
        for bare_event in decoded.events:
            event = self._complete(bare_event, judgements)
            index = self.project.index[event.name]
            if not index.hooks or not decoded.happened(event):
                judgements.append(Judgement(event))
                continue
            judgements.append(self.engine.judge(event, index))
            if judgements[-1].verdict.decision == "deny" and event.event_type.denial == "blocks":
                break
        self.judgements += judgements
        return judgements

    def _complete(self, event: Event, earlier: list[Judgement]) -> Event:
        event = self.project.complete(event)
        if event.event_type.denial == "resumes work" and self.session.denials(event):
            return event.replace(repeated=True, denials=self.session.denials(event))
        for judgement in reversed(earlier):
            if judgement.verdict.output is not None:
                return event.with_result(judgement.verdict.output)
        return event

    def _start_session(self, judgement: Judgement) -> Verdict:
        """Keep what the hooks of earlier sources exported, and return the notices for the user."""
        from hookline.dispatch import notices

        warnings = notices.at_session_start(judgement.event, self.project)
        for step in judgement.steps:
            if step.verdict.env and step.source is not PROJECT:
                self.session.export(step.verdict.env, step.source)
        return warnings


def _end_session(event: Event, host: Host, session: Session, project: Project, deadlines: Deadlines) -> Answer:
    from hookline.dispatch import jobs

    job = partial(jobs.end_session, event, session, project)
    tidy_up = partial(jobs.forget_what_is_old, project.folder)
    if project.index[event.name].hooks:
        return Answer(Reply(host.silence), (job,), SESSION_END_WAIT, after=(tidy_up,))
    return Answer(Reply(host.silence), after=(partial(job, deadlines), tidy_up))  # too little to start a process for


def _background_jobs(judgements: list[Judgement], session: Session) -> tuple[Callable[[Deadlines], None], ...]:
    calls = [call for judgement in judgements for call in judgement.background]
    if not calls:
        return ()
    from hookline.dispatch import jobs

    return tuple(partial(jobs.run_background_hook, call, session) for call in calls)


def _reply(host: Host, incoming: Incoming, event: Event, verdict: Verdict) -> Reply:
    host.before_reply(incoming, event, verdict)
    return encode(host, incoming, event, verdict)
