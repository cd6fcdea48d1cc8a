"""End the agent's run for a hook that halts. Where the agent goes on, its calls are denied until the next prompt."""

from hookline.dispatch.session import Halt, Session
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny, warn

_FOR_THE_MODEL = "A hook has ended this run, and no tool will work until the user's next prompt. Stop now and say why:"


def apply(verdict: Verdict, event: Event, session: Session, can_halt: bool) -> Verdict:
    """The verdict with this call's halt or an earlier one. It has `halt` only if the agent can act on that."""
    earlier = session.halted()
    if event.name == "pre-prompt" and not event.only_for_imported:
        return _at_prompt(verdict, earlier, session)
    if verdict.halt:
        before_prompt = event.name == "session-start" and event.source != "compact" and not can_halt
        session.set_halted(Halt(reason=verdict.halt, before_prompt=before_prompt))
        if not can_halt:
            verdict = verdict.merge(warn(f"Hookline: a hook has ended this run. {verdict.halt}"))
    reason = verdict.halt or (earlier["reason"] if earlier else "")

    if event.event_type.denial == "resumes work":
        verdict = verdict.undecided()
    elif event.event_type.denial == "blocks" and (earlier or verdict.decision == "deny" or event.name != "pre-tool"):
        verdict = verdict.undecided().merge(deny(f"{_FOR_THE_MODEL} {reason}"))._replace(halt=reason)
    elif verdict.halt and not can_halt and event.name != "session-start":
        verdict = verdict.merge(Verdict(context=(f"{_FOR_THE_MODEL} {reason}",)))
    if can_halt:
        return verdict
    return verdict._replace(halt="")


def _at_prompt(verdict: Verdict, earlier: Halt | None, session: Session) -> Verdict:
    """To refuse a prompt is to end its run, so nothing has to be remembered."""
    session.set_halted(None)
    if earlier and earlier["before_prompt"]:
        return verdict._replace(halt="").merge(deny(earlier["reason"]))
    if verdict.halt and not verdict.decision:
        return verdict._replace(halt="").merge(deny(verdict.halt))
    return verdict._replace(halt="")
