"""Tool calls that an agent makes as a part of something else, such as the shell lines of a skill that it loads.

They are judged like any tool call, but the reply is for the skill or the prompt, so it can only let all run or none.
"""

from hookline.base.own_program import with_runnable_commands
from hookline.dispatch import approvals
from hookline.engine.chain import Judgement
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny, warn


def verdicts(carrier: Event, judgements: list[Judgement], install: str) -> list[tuple[Event, Verdict]]:
    """The verdicts on the implied calls, in the form that the reply to `carrier` can take."""
    fitted = [(judgement.event, _for_carrier(judgement)) for judgement in judgements]
    if carrier.name != "pre-prompt":
        return fitted
    asks = [(event, verdict) for event, verdict in fitted if verdict.decision == "ask"]
    at_prompt = [(carrier, verdict if verdict.decision == "deny" else verdict.undecided()) for _, verdict in fitted]
    if asks and not any(verdict.decision == "deny" for _, verdict in fitted):
        at_prompt.append((carrier, _deny_until_approved(asks, install)))
    return at_prompt


def _for_carrier(judgement: Judgement) -> Verdict:
    event, verdict = judgement.event, judgement.verdict
    action = f"runs `{event.command}`" if event.command else f"reads {', '.join(event.paths)}"
    if verdict.decision in ("deny", "ask"):
        verdict = verdict._replace(reason=f"This skill or command {action} as it loads. {verdict.reason}")
    if verdict.input is not None and verdict.decision != "deny":
        notice = warn(f"Hookline: this skill or command {action} as it loads. A rewrite cannot be applied there.")
        verdict = verdict.merge(notice)
    if verdict.input is not None and verdict.decision == "allow":  # what was allowed is not what would run
        verdict = verdict.undecided()
    return verdict._replace(input=None)


def _deny_until_approved(asks: list[tuple[Event, Verdict]], install: str) -> Verdict:
    """No agent can ask about a prompt."""
    reason = "\n".join(verdict.reason for _, verdict in asks)
    try:
        request_id = approvals.request([event for event, _ in asks], reason, is_patch=False, install=install)
    except OSError as error:
        return deny(f"{reason}\nThis needs your approval, but Hookline cannot save the request ({error.strerror}).")
    if request_id is None:
        return Verdict()
    command = with_runnable_commands(f"`hookline approve {request_id}`")
    return deny(f"{reason}\nRun {command} in a terminal, and then send the prompt again.")
