"""What to do with a new prompt or a new result that the agent cannot apply."""

from hookline.hosts.base import Host
from hookline.model import tool_results
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny, warn


def refuse_prompt(verdict: Verdict, host: Host) -> Verdict:
    assert verdict.input is not None
    reason = (
        f"A hook changed your prompt, which {host.title} cannot apply, so the prompt was not sent. "
        f"You can send this one instead:\n\n{verdict.input['prompt']}"
    )
    return verdict._replace(input=None).merge(deny(reason))


def admit_result_was_seen(verdict: Verdict, event: Event, host: Host) -> Verdict:
    what = f"the result of this {event.tool_name} call"
    if event.error:
        what = f"the result of this failed {event.tool_name} call"
    notice = f"Hookline: a hook changed {what}, but {host.title} cannot apply that. The model has seen the original."
    return verdict._replace(output=None).merge(warn(notice))


def result_as_denial(verdict: Verdict) -> Verdict:
    """For an agent that puts the reason for a denial in the result's place, and would not read a JSON reply."""
    return verdict._replace(decision="deny", reason=tool_results.shown(verdict.output), by=(), output=None)
