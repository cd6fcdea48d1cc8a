"""Fit what the hooks said to what one agent can do at one event, without losing any of it.

Modules that only some calls need are imported where they are used, which keeps a one-shot call quick.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

from hookline.base import paths
from hookline.dispatch.session import Session
from hookline.hosts.base import Host, joined
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, context, deny, warn

MAX_STOP_DENIALS = 3
REASON_CAP = 30_000

Verdicts = Sequence[tuple[Event, Verdict]]


class Delivery:
    """The delivery of one call's verdicts. `native` is the agent's event, and `rewritable` is as in `Decoded`."""

    def __init__(self, host: Host, native: str, session: Session, rewritable: bool) -> None:
        self.host = host
        self.session = session
        self.rewritable = rewritable
        self.context_cap = host.context_caps.get(native)  # None if the reply to this event cannot take context

    def room(self, event: Event, so_far: Verdict) -> int | None:
        """How much more context the reply can hold."""
        if event.name == "subagent-start" and event.prompt and self.rewritable:
            return None  # it goes into the prompt
        cap = self.context_cap or min(self.host.context_caps.values())
        return max(0, cap - sum(self.host.size(text) + len("\n\n") for text in so_far.context))

    def deliver(self, verdicts: Verdicts) -> Verdict:
        """One verdict for the first event of the call, which the host can encode as it stands."""
        event, _ = verdicts[0]
        verdict = _combine(verdicts)
        if verdict.env:
            self.session.export(verdict.env)

        if _is_tool_call(event):
            verdict = self._adapt_tool_verdict(verdict, [call for call, _ in verdicts if _is_tool_call(call)])
        elif event.event_type.denial == "is feedback" and verdict.decision:
            # Sent as a block, it would replace the tool's result on most agents.
            verdict = context(f"Fix this before you go on. {_signed_reason(verdict)}").merge(verdict.undecided())
        elif event.event_type.denial == "resumes work":
            verdict = self._limit_stop_denials(verdict, event)
        elif event.name == "pre-prompt":
            self.session.set_denials(event, 0)

        if verdict.decision:
            verdict = verdict._replace(reason=_signed_reason(verdict))
        if verdict.input is not None:
            event = event.replace(tool_input=verdict.input)
        return self._place_context(verdict, event)

    def _adapt_tool_verdict(self, verdict: Verdict, calls: list[Event]) -> Verdict:
        """Replace a rewrite, an ask or an allow that the agent cannot carry out."""
        can_ask, can_rewrite = self.host.asks, self.host.rewrites and self.rewritable
        needs_json = (can_ask and verdict.decision == "ask") or (can_rewrite and verdict.input is not None)
        if needs_json and self.host.hook_shell and self._shell_is_noisy():
            can_ask = can_rewrite = False
        if verdict.input is not None and not can_rewrite:
            new_input = json.dumps(verdict.input, ensure_ascii=False)
            reason = f"A hook changed this call, which {self.host.title} cannot apply. Make the call with this input:"
            verdict = verdict.merge(deny(f"{reason}\n{new_input}"))
        if verdict.decision == "ask" and not can_ask:
            verdict = self._deny_until_approved(verdict, calls)
        if verdict.decision == "allow" and not self.host.allows:
            return verdict.undecided()
        if verdict.decision == "deny":
            return verdict._replace(input=None)
        return verdict

    def _shell_is_noisy(self) -> bool:
        """Finding out may mean starting that shell, so the answer is kept for the session."""
        noisy = self.session.known.get("noisy_shell")
        if noisy is None:
            from hookline.hosts.shell_noise import noise

            noisy = bool(noise(self.host))
            with suppress(OSError), self.session.store.edit() as memory:
                memory["noisy_shell"] = noisy
        return noisy

    def _deny_until_approved(self, verdict: Verdict, calls: list[Event]) -> Verdict:
        from hookline.dispatch import approvals

        if verdict.input is not None:
            calls = [calls[0].replace(tool_input=verdict.input)]
        try:
            request_id = approvals.request(calls, verdict.reason, is_patch=not self.rewritable)
        except OSError as error:
            reason = (
                f"{verdict.reason}\nThis needs the user's approval, but Hookline cannot save the request "
                f"({error.strerror}). Ask the user to do it themselves, or to make {paths.root()} writable."
            )
            return verdict._replace(decision="deny", reason=reason.strip())
        if request_id is None:
            return verdict.undecided()
        reason = (
            f"{verdict.reason}\nThis needs the user's approval. Ask them to run `hookline approve {request_id}` in "
            "their own terminal, which shows them the call. Then make exactly the same call again."
        )
        return verdict._replace(decision="deny", reason=reason.strip())

    def _limit_stop_denials(self, verdict: Verdict, event: Event) -> Verdict:
        """Some agents would go on for ever for a hook that is never satisfied."""
        denials = self.session.denials(event)
        if verdict.decision and denials < MAX_STOP_DENIALS:
            try:
                self.session.set_denials(event, denials + 1)
            except OSError:  # with no way to count, the agent's own flag has to end the loop
                if event.repeated:
                    return _let_stop(verdict, "Hookline let the agent stop, as it cannot save its count of denials.")
            return verdict
        self.session.set_denials(event, 0)
        if not verdict.decision:
            return verdict
        return _let_stop(verdict, f"Hookline let the agent stop after {MAX_STOP_DENIALS} denials in a row.")

    def _place_context(self, verdict: Verdict, event: Event) -> Verdict:
        """Put the context where the model will see it: in this reply, in the reason, or aside for a later event."""
        if event.name == "pre-prompt" and verdict.decision:  # the model will not see this prompt at all
            return verdict._replace(context=())
        if self.context_cap:
            verdict = verdict.merge(self.session.release(event))
        if verdict is SILENCE:
            return verdict
        if verdict.warnings and not self.host.warns:
            relayed = tuple(f"Tell the user: {text}" for text in verdict.warnings if text not in verdict.context)
            verdict = verdict._replace(warnings=()).merge(Verdict(context=relayed))
        if verdict.context and not self.context_cap:
            if verdict.decision == "deny":
                verdict = verdict._replace(reason=joined([verdict.reason, *verdict.context]))
            else:
                self.session.hold_context(verdict.context, event)
            verdict = verdict._replace(context=())
        fitted = self._fit(verdict.context, self.context_cap or 0)
        return verdict._replace(context=context(fitted).context, reason=self._fit([verdict.reason], REASON_CAP))

    def _fit(self, sections: Sequence[str], cap: int) -> str:
        whole = joined(sections)
        if self.host.size(whole) <= cap:
            return whole
        from hookline.dispatch import context_limit

        return context_limit.shorten(sections, cap, self.host.size, self.session.folder)


def _let_stop(verdict: Verdict, why: str) -> Verdict:
    return verdict.undecided().merge(warn(f"{why} Still open: {_signed_reason(verdict)}"))


def _is_tool_call(event: Event) -> bool:
    return event.event_type.subject == "tool call"


def _combine(verdicts: Verdicts) -> Verdict:
    """Context for a sub-agent that a tool call starts is added to the prompt in that call."""
    first, _ = verdicts[0]
    combined = SILENCE
    for event, verdict in verdicts:
        if event.name == "subagent-start" and _is_tool_call(first) and verdict.context:
            tool_input = first.tool_input if combined.input is None else combined.input
            prompt = joined([tool_input.get("prompt", ""), *verdict.context])
            verdict = verdict._replace(context=(), input={**tool_input, "prompt": prompt})
        combined = combined.merge(verdict)
    if combined.decision == "allow" and any(_is_tool_call(call) and not own.decision for call, own in verdicts):
        return combined.undecided()  # only some of the files of a patch are allowed
    return combined


def _signed_reason(verdict: Verdict) -> str:
    """The reason, with the names of the hooks. It is never empty, as some agents ignore a denial without a reason."""
    reason = verdict.reason.strip() or "The hook gave no reason."
    if not verdict.by:
        return reason
    return f"{reason} [hookline: {', '.join(verdict.by)}]"
