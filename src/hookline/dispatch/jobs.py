"""Hooks that the agent does not wait for: background hooks, and those at a session's end."""

from hookline.base import store, system
from hookline.dispatch import approvals, notices
from hookline.dispatch.session import Session
from hookline.engine.calls import HookCall, Step, call_hook
from hookline.engine.chain import Engine, Judgement
from hookline.engine.deadlines import Deadlines
from hookline.journal import record
from hookline.model.event import Event
from hookline.model.verdict import warn_user_and_model
from hookline.policy.project import Project


def run_background_hook(call: HookCall, session: Session, deadlines: Deadlines) -> None:
    """What the hook says is held for a later event. It is too late to deny, so a denial becomes a warning."""
    step = _call_with_variables(call, session, deadlines)
    verdict = step.verdict
    record.write([Judgement(call.event, verdict.undecided(), [step])])
    if verdict.decision == "deny":
        message = f"Hookline: {call.hook.name} objected, in the background: {verdict.reason}"
        verdict = verdict.merge(warn_user_and_model(message))
    if verdict.env:
        session.export(verdict.env, call.hook.source)
    if verdict.context or verdict.warnings:
        session.hold(verdict, call.event.agent_id)


def end_session(event: Event, session: Session, project: Project, deadlines: Deadlines) -> None:
    """The session can no longer show warnings, so they are kept for the next one."""
    engine = Engine(deadlines, variables=session.variables)
    judgement = project.judge(event, engine)
    for call in judgement.background:
        step = _call_with_variables(call, session, deadlines)
        judgement.steps.append(step)
        judgement.verdict = judgement.verdict.merge(step.verdict)
    record.write([judgement])
    if judgement.verdict.warnings:
        notices.keep_for_next_session(judgement.verdict.warnings, project)


def forget_what_is_old(project_dir: str) -> None:
    store.forget_old_sessions(project_dir)
    approvals.forget_expired(project_dir)


def _call_with_variables(call: HookCall, session: Session, deadlines: Deadlines) -> Step:
    with system.variables(session.variables(call.hook.source)):
        return call_hook(call, deadlines)
