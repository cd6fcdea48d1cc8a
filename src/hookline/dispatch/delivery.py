"""Fit what the hooks said to what one agent can do at one event, without losing any of it.

Modules that only some calls need are imported where they are used, which keeps a one-shot call quick.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

from hookline.base import paths
from hookline.dispatch.session import Session
from hookline.engine.hook import Hook
from hookline.hosts.base import Host, joined
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, context, deny, warn

REASON_CAP = 30_000

Verdicts = Sequence[tuple[Event, Verdict]]


class Delivery:
    """The delivery of one call's verdicts. `native` is the agent's event, and `rewritable` is as in `Decoded`."""

    def __init__(self, host: Host, native: str, session: Session, rewritable: bool, hooks: Sequence[Hook] = ()) -> None:
        self.host = host
        self.native = native
        self.hooks = hooks  # the project's, for their limits on denied stops
        self.session = session
        self.rewritable = rewritable
        self.context_cap = host.context_caps.get(native)  # None if the reply to this event cannot take context

    def room(self, event: Event, so_far: Verdict) -> int | None:
        """How much more context the reply can hold."""
        if event.name == "subagent-start" and event.prompt and self.rewritable:
            return None  # it goes into the prompt
        cap = self.context_cap or min(self.host.context_caps.values())
        if not so_far.context:
            return cap
        return max(0, cap - sum(self.host.size(text) + len("\n\n") for text in so_far.context))

    def deliver(self, verdicts: Verdicts) -> Verdict:
        """One verdict for the first event of the call, which the host can encode as it stands."""
        event, _ = verdicts[0]
        return self.fit(self.decide(verdicts), event)

    def decide(self, verdicts: Verdicts) -> Verdict:
        """The first half of `deliver`: the decision and the changes that the agent is going to get."""
        event, _ = verdicts[0]
        verdict = _combine(verdicts)
        if verdict.env:
            self.session.export(verdict.env)
        if verdict.halt or self.session.halted():
            from hookline.dispatch import halts

            verdict = halts.apply(verdict, event, self.session, can_halt=self.native in self.host.halts_at)

        if _is_tool_call(event):
            verdict = self._adapt_tool_verdict(verdict, [call for call, _ in verdicts if _is_tool_call(call)])
        elif event.event_type.subject == "permission":
            verdict = self._adapt_permission_verdict(verdict, event)
        elif event.event_type.subject == "tool result":
            verdict = self._adapt_result_verdict(verdict, event)
        elif event.name == "subagent-stop" and not self.host.resumes_subagents:
            verdict = _denial_as_feedback(verdict)
        elif event.event_type.denial == "resumes work":
            verdict = self._limit_stop_denials(verdict, event)
        elif event.name == "pre-prompt":
            verdict = self._adapt_prompt_verdict(verdict, event)
        elif event.name == "pre-response" and verdict.warnings:  # its reply can hold nothing but the new text
            self.session.hold(Verdict(warnings=verdict.warnings), event.agent_id)
            verdict = verdict._replace(warnings=())

        if verdict.decision:
            return verdict._replace(reason=_signed_reason(verdict))
        return verdict

    def fit(self, verdict: Verdict, event: Event) -> Verdict:
        """The second half: put the context and the warnings where the agent takes them."""
        if verdict.input is not None:
            event = event.with_input(verdict.input)
        return self._place_context(verdict, event)

    def _adapt_tool_verdict(self, verdict: Verdict, calls: list[Event]) -> Verdict:
        """Replace a rewrite, an ask or an allow that the agent cannot carry out."""
        self.session.note_tool_call()
        can_ask, can_rewrite = self.host.asks, self.host.rewrites and self.rewritable
        needs_json = (can_ask and verdict.decision == "ask") or (can_rewrite and verdict.input is not None)
        if needs_json and self.host.hook_shell and self._shell_is_noisy():
            can_ask = can_rewrite = False
        if verdict.input is not None and not can_rewrite:
            verdict = self._deny_with_new_input(verdict)
        if verdict.decision == "ask" and not can_ask:
            verdict = self._deny_until_approved(verdict, calls)
        if verdict.decision == "ask":
            self.session.note_ask(calls[0].with_input(verdict.input or calls[0].input))
        if verdict.decision == "allow" and not self.host.allows:
            return verdict.undecided()
        if verdict.decision == "deny":
            return verdict._replace(input=None)
        return verdict

    def _deny_with_new_input(self, verdict: Verdict) -> Verdict:
        new_input = json.dumps(verdict.input, ensure_ascii=False)
        reason = f"A hook changed this call, which {self.host.title} cannot apply. Make the call with this input:"
        return verdict.merge(deny(f"{reason}\n{new_input}"))

    def _adapt_permission_verdict(self, verdict: Verdict, request: Event) -> Verdict:
        if verdict.decision == "allow" and self.session.has_asked_about(request):
            verdict = verdict.undecided()  # a hook wanted the user to answer this one
        can_rewrite = verdict.decision == "allow" and request.name in self.host.also_rewrites and self.rewritable
        if verdict.input is not None and not can_rewrite:
            if verdict.decision != "deny":
                verdict = self._deny_with_new_input(verdict)
            return verdict._replace(input=None)
        return verdict

    def _adapt_result_verdict(self, verdict: Verdict, event: Event) -> Verdict:
        if verdict.output is None:
            return _denial_as_feedback(verdict)
        from hookline.dispatch import changes

        changed = event.with_result(verdict.output)
        if not self.host.replaces_output(self.native, changed):
            return changes.admit_result_was_seen(_denial_as_feedback(verdict), event, self.host)
        if verdict.reason == changed.output:  # an imported hook's block, whose reason is the new result
            verdict = verdict.undecided()
        verdict = _denial_as_feedback(verdict)
        if "post-tool" in self.host.denies_by_status and self._shell_is_noisy():
            return changes.result_as_denial(verdict)
        return verdict

    def _adapt_prompt_verdict(self, verdict: Verdict, event: Event) -> Verdict:
        if not event.only_for_imported:
            self.session.set_denials(event, 0, 0)
        if verdict.input is None:
            return verdict
        if verdict.decision:
            return verdict._replace(input=None)
        if event.name in self.host.also_rewrites and not (self.host.hook_shell and self._shell_is_noisy()):
            return verdict
        from hookline.dispatch import changes

        return changes.refuse_prompt(verdict, self.host)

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
        from hookline.base.own_program import with_runnable_commands
        from hookline.dispatch import approvals

        if verdict.input is not None:
            calls = [calls[0].replace(tool_input=verdict.input)]
        try:
            request_id = approvals.request(calls, verdict.reason, not self.rewritable, self.session.name)
        except OSError as error:
            reason = (
                f"{verdict.reason}\nThis needs the user's approval, but Hookline cannot save the request "
                f"({error.strerror}). Ask the user to do it themselves, or to make {paths.root()} writable."
            )
            return verdict._replace(decision="deny", reason=reason.strip())
        if request_id is None:
            return verdict.undecided()
        advice = with_runnable_commands(
            f"This needs the user's approval. Ask them to run `hookline approve {request_id}` in "
            "their own terminal, which shows them the call. Then make exactly the same call again."
        )
        return verdict._replace(decision="deny", reason=f"{verdict.reason}\n{advice}".strip())

    def _limit_stop_denials(self, verdict: Verdict, event: Event) -> Verdict:
        if verdict.decision:
            from hookline.dispatch import stops

            denying = [hook for hook in self.hooks if hook.name in verdict.by and hook.event == event.name]
            why_not = stops.count_denial(event, denying, self.session)
            if not why_not:
                return verdict
            verdict = verdict.undecided().merge(warn(f"{why_not} Still open: {_signed_reason(verdict)}"))
        self.session.set_denials(event, 0, 0)
        return verdict

    def _place_context(self, verdict: Verdict, event: Event) -> Verdict:
        """Put the context where the model will see it: in this reply, in the reason, or aside for a later event."""
        if event.name == "pre-prompt" and verdict.decision:  # the model will not see this prompt at all
            return verdict._replace(context=())
        if self.context_cap:
            verdict = verdict.merge(self.session.release(event))
        if verdict is SILENCE:
            return verdict
        has_own_context = bool(verdict.context)
        if verdict.warnings and not self.host.warns:
            relayed = tuple(f"Tell the user: {text}" for text in verdict.warnings if text not in verdict.context)
            verdict = verdict._replace(warnings=()).merge(Verdict(context=relayed))
        if verdict.context and not self.context_cap:
            if verdict.decision == "deny":
                verdict = verdict._replace(reason=joined([verdict.reason, *verdict.context]))
            else:
                try:
                    self.session.hold_context(verdict.context, event)
                except OSError:
                    if has_own_context:  # a warning alone, such as one about a full disk, must not fail the call
                        raise
            verdict = verdict._replace(context=())
        fitted = self._fit(verdict.context, self.context_cap or 0)
        return verdict._replace(context=context(fitted).context, reason=self._fit([verdict.reason], REASON_CAP))

    def _fit(self, sections: Sequence[str], cap: int) -> str:
        whole = joined(sections)
        if self.host.size(whole) <= cap:
            return whole
        from hookline.dispatch import context_limit

        return context_limit.shorten(sections, cap, self.host.size, self.session.folder)


def _denial_as_feedback(verdict: Verdict) -> Verdict:
    """Sent as a block, a denial after a tool would replace the tool's result on most agents."""
    if not verdict.decision:
        return verdict
    return context(f"Fix this before you go on. {_signed_reason(verdict)}").merge(verdict.undecided())


def _is_tool_call(event: Event) -> bool:
    return event.event_type.subject == "tool call"


def _can_allow(event: Event) -> bool:
    return "allow" in event.event_type.decisions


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
    if combined.decision == "allow" and any(_can_allow(call) and not own.decision for call, own in verdicts):
        return combined.undecided()  # only some of the files of a patch are allowed
    return combined


def _signed_reason(verdict: Verdict) -> str:
    """The reason, with the names of the hooks. It is never empty, as some agents ignore a denial without a reason."""
    reason = verdict.reason.strip() or "The hook gave no reason."
    if not verdict.by:
        return reason
    return f"{reason} [hookline: {', '.join(verdict.by)}]"
