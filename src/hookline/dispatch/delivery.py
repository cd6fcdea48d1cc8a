"""Bring what the hooks said within what one agent can do at one event, losing nothing on the way."""

from __future__ import annotations

import json
from collections.abc import Sequence

from hookline.dispatch import context_limit
from hookline.dispatch.session import Session
from hookline.hosts.base import Host
from hookline.model.event import Event
from hookline.model.event_types import STOP_EVENTS
from hookline.model.verdict import SILENCE, Verdict

MAX_STOP_DENIALS = 3
REASON_CAP = 30_000

Judged = Sequence[tuple[Event, Verdict]]


def deliver(judged: Judged, host: Host, native: str, session: Session) -> Verdict:
    """One verdict for the first event of the call, which `host` can encode as it stands."""
    event = judged[0][0]
    verdict = _combined(judged)
    if verdict.env:
        session.export(verdict.env)
    if event.name == "pre-tool":
        verdict = _gate(verdict, [each for each, _ in judged if each.name == "pre-tool"], host)
    elif event.name == "post-tool" and verdict.decision:  # as a block, it would replace the result on most agents
        demand = Verdict(context=(f"Fix this before you go on. {_signed(verdict)}",))
        verdict = demand.merge(verdict.undecided())
    elif event.name in STOP_EVENTS:
        verdict = _limited(verdict, event, session)
    elif event.name == "pre-prompt":
        session.set_denials(event, 0)
    if verdict.decision:
        verdict = verdict._replace(reason=_signed(verdict))
    return _placed(
        verdict, event if verdict.input is None else event.replace(tool_input=verdict.input), host, native, session
    )


def room(host: Host, native: str, event: Event, so_far: Verdict) -> int | None:
    """How much more context the reply can hold."""
    if event.name == "subagent-start" and event.prompt and event.rewritable:
        return None  # it goes into the prompt
    cap = host.context_caps.get(native) or min(host.context_caps.values())
    return max(0, cap - sum(host.size(text) + 2 for text in so_far.context))


def _combined(judged: Judged) -> Verdict:
    first = judged[0][0]
    verdict = SILENCE
    for event, said in judged:
        if event.name == "subagent-start" and first.name == "pre-tool" and said.context:
            tool_input = verdict.input or first.tool_input
            prompt = "\n\n".join([tool_input.get("prompt", ""), *said.context])
            said = said._replace(context=(), input={**tool_input, "prompt": prompt})
        verdict = verdict.merge(said)
    if verdict.decision == "allow" and any(not said.decision for event, said in judged if event.name == "pre-tool"):
        return verdict.undecided()  # of a patch, only some files are allowed
    return verdict


def _gate(verdict: Verdict, calls: list[Event], host: Host) -> Verdict:
    if verdict.input is not None and not (host.rewrites and calls[0].rewritable):
        new = json.dumps(verdict.input, ensure_ascii=False)
        reason = f"A hook changed this call, which {host.title} cannot apply. Make the call with this input:\n{new}"
        verdict = verdict.merge(Verdict("deny", reason))
    if verdict.decision == "ask" and not host.asks:
        from hookline.dispatch import approvals

        final = calls if verdict.input is None else [calls[0].replace(tool_input=verdict.input)]
        if not (request_id := approvals.request(final, verdict.reason)):
            return verdict.undecided()
        reason = (
            f"{verdict.reason}\nThis needs the user's approval. Ask them to run `hookline approve {request_id}` in "
            "their own terminal, and then make exactly the same call again."
        )
        verdict = verdict._replace(decision="deny", reason=reason.strip())
    if verdict.decision == "allow" and not host.allows:
        return verdict.undecided()
    return verdict._replace(input=None) if verdict.decision == "deny" else verdict


def _limited(verdict: Verdict, event: Event, session: Session) -> Verdict:
    """Some agents would go on for ever for a hook that is never satisfied."""
    count = session.denials(event) + 1 if verdict.decision else 0
    if count > MAX_STOP_DENIALS:
        news = f"Hookline let the agent stop after {MAX_STOP_DENIALS} denials in a row. Still open: {_signed(verdict)}"
        verdict, count = verdict.undecided().merge(Verdict(warnings=(news,))), 0
    session.set_denials(event, count)
    return verdict


def _signed(verdict: Verdict) -> str:
    """Never empty, since Codex runs the tool when a denial has no reason."""
    reason = verdict.reason.strip() or "The hook gave no reason."
    return f"{reason} [hookline: {', '.join(verdict.by)}]" if verdict.by else reason


def _placed(verdict: Verdict, event: Event, host: Host, native: str, session: Session) -> Verdict:
    """Put the context where the model will see it: in this reply, in the reason, or aside for a later event."""
    cap = host.context_caps.get(native)
    if event.name == "pre-prompt" and verdict.decision:  # the model will not see this prompt at all
        return verdict._replace(context=())
    if cap:
        verdict = verdict.merge(session.release(event))
    if verdict is SILENCE:
        return verdict
    if verdict.warnings and not host.warns:
        relayed = tuple(f"Tell the user: {text}" for text in verdict.warnings if text not in verdict.context)
        verdict = verdict._replace(warnings=()).merge(Verdict(context=relayed))
    if verdict.context and not cap:
        if verdict.decision == "deny":
            verdict = verdict._replace(reason="\n\n".join([verdict.reason, *verdict.context]))
        else:
            session.hold(Verdict(context=verdict.context), event)
        verdict = verdict._replace(context=())
    context = context_limit.fit(verdict.context, cap or 0, host.size, session.folder)
    reason = context_limit.fit([verdict.reason], REASON_CAP, host.size, session.folder)
    return verdict._replace(reason=reason, context=(context,) if context else ())
