"""When the checkpoint of a turn is asked for, taken and waited for. checkpoints/turns.py has the steps."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hookline.base.errors import HooklineError
from hookline.base.lazy import lazy
from hookline.checkpoints.turns import PATIENCE, Turn
from hookline.dispatch.session import Session
from hookline.engine.deadlines import Deadlines
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, warn

_STEP = "taking the checkpoint"
_TIMEOUT = 2 * PATIENCE
_NO_CHECKPOINT = (
    "Hookline has no checkpoint from this turn's prompt. So `changed` matches every file that is not committed, and "
    "none that was committed during the turn."
)

_warn_once: Callable[[Event, str], Verdict] = lazy("hookline.hooks.checkpoints", "warn_once")


def before_hooks(event: Event, deadlines: Deadlines) -> Verdict:
    """Never blocks a call: what goes wrong here is a warning."""
    turn = Turn(event.project_dir, event.session_id)
    if event.name == "pre-prompt":
        with suppress(OSError, HooklineError):  # the user is told at the stop
            turn.begin(event.work_dir)
        return SILENCE
    verdict = SILENCE
    if turn.is_checkpoint_due():
        try:
            verdict = deadlines.once(_STEP, _TIMEOUT, partial(_take, turn, event))
        except Exception as error:
            turn.give_up()
            verdict = warn(f"Hookline: no checkpoint could be taken at this prompt: {error}.")
    if event.name == "post-response" and not turn.has_checkpoint():
        verdict = verdict.merge(warn(_NO_CHECKPOINT))
    return verdict


def job(prompt: Event, session: Session) -> Callable[[Deadlines], None]:
    return partial(_take_in_background, prompt, session)


def _take_in_background(prompt: Event, session: Session, deadlines: Deadlines) -> None:
    turn = Turn(prompt.project_dir, prompt.session_id)
    with suppress(HooklineError):  # the request is still there, for the first tool call
        verdict = deadlines.once(_STEP, _TIMEOUT, partial(_take, turn, prompt))
        if verdict.warnings:
            session.hold(verdict, prompt.agent_id)


def _take(turn: Turn, event: Event) -> Verdict:
    problem = turn.take_checkpoint()
    if not problem:
        return SILENCE
    return _warn_once(event, f"Hookline: {problem}")
