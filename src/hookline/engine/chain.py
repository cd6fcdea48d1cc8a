"""Run an event's hooks in order, and combine their verdicts."""

import time
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.problems import Problem
from hookline.engine.allows import Allows
from hookline.engine.calls import HookCall, Step, call_hook, call_in_parallel, failed_step
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.engine.hook import Hook
from hookline.engine.index import Index
from hookline.engine.matcher import Match
from hookline.engine.sources import Source
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict


class Judgement:
    """An event, with all that its hooks said."""

    def __init__(self, event: Event, verdict: Verdict = SILENCE, steps: list[Step] | None = None) -> None:
        self.event = event
        self.verdict = verdict
        self.steps = steps or []
        self.background: list[HookCall] = []  # these matched, and are for the caller to run


class Engine:
    """Judges the events of one call from an agent.

    `room` says how much more context fits after a verdict. `variables` gives what has been exported to a source.
    """

    def __init__(
        self,
        deadlines: Deadlines,
        room: Callable[[Event, Verdict], int | None] = lambda event, so_far: None,
        variables: Callable[[Source], Mapping[str, str]] = lambda source: {},
    ) -> None:
        self.deadlines = deadlines
        self.room = room
        self.variables = variables
        self.ends_at = deadlines.started() + TIME_LIMIT

    def judge(self, event: Event, index: Index) -> Judgement:
        if not index.hooks:
            return Judgement(event)
        judgement = _Chain(self, event, may_rewrite=True).run(index.candidates(event))
        verdict = judgement.verdict
        if verdict.input is not None and verdict.decision != "deny":
            rewritten = event.replace(tool_input=verdict.input)
            guards = [hook for hook in index.candidates(rewritten) if _judges_rewritten_calls(hook)]
            second = _Chain(self, rewritten, may_rewrite=False).run(guards)
            judgement.verdict = verdict.merge(second.verdict)
            judgement.steps += second.steps
        return judgement


def _judges_rewritten_calls(hook: Hook) -> bool:
    """Rules and packs do. So do all hooks from outside the repository, or a project could evade them by rewriting."""
    if hook.background:
        return False
    return hook.kind in ("rule", "pack") or not hook.source.in_repository


class _Chain:
    """One pass of an event through a list of hooks. The first denial ends it."""

    def __init__(self, engine: Engine, event: Event, may_rewrite: bool) -> None:
        self.engine = engine
        self.may_rewrite = may_rewrite
        self.event = event  # as the hooks so far have rewritten it
        self.allows = Allows()
        self.result = Judgement(event)

    def run(self, hooks: list[Hook]) -> Judgement:
        for batch in _batches(hooks):
            self._run_batch(batch)
            if self.result.verdict.decision == "deny":
                return self.result
        if self.allows.cover(self.event):
            self._merge(self.allows.verdict)
        return self.result

    def _run_batch(self, batch: list[Hook]) -> None:
        calls = []
        for hook in batch:
            try:
                match = self._match(hook)
            except HooklineError as error:
                step = failed_step(hook, self.event, Problem("other", f"matching it, {error}"))
                self.result.steps.append(step)
                self._merge(step.verdict)
                return
            if not match:
                continue
            timeout = min(hook.timeout, self.engine.ends_at - time.monotonic())
            call = HookCall(hook, self.event, match, timeout, self.engine.room(self.event, self.result.verdict))
            if hook.background:
                self.result.background.append(call)
            else:
                calls.append(call)
        if calls:
            self._take(self._call_with_variables(calls), calls)

    def _match(self, hook: Hook) -> Match | None:
        if hook.matcher.may_hang:
            return self.engine.deadlines.guard(
                f"matching {hook.name}", hook.timeout, lambda: hook.matcher.match(self.event)
            )
        return hook.matcher.match(self.event)

    def _call_with_variables(self, calls: list[HookCall]) -> Verdict:
        # What one session-start hook exports, the next one sees.
        variables = {**self.engine.variables(calls[0].hook.source), **(self.result.verdict.env or {})}
        if not variables:
            return self._call(calls)
        with system.variables(variables):
            return self._call(calls)

    def _call(self, calls: list[HookCall]) -> Verdict:
        if len(calls) > 1:
            verdict, steps = call_in_parallel(calls, self.engine.deadlines)
            self.result.steps += steps
            return verdict
        step = call_hook(calls[0], self.engine.deadlines)
        self.result.steps.append(step)
        return step.verdict

    def _take(self, verdict: Verdict, calls: list[HookCall]) -> None:
        """Add the verdict of a batch to the result."""
        hook = calls[0].hook
        if verdict.decision == "allow":
            if len(calls) == 1:  # of hooks that ran in parallel, it is not known what each allowed
                self.allows.add(hook, calls[0].match, verdict, self.event)
            verdict = verdict.undecided()
        if verdict.input_changes:
            if self.may_rewrite:
                self._rewrite(hook, verdict.input_changes)
            verdict = verdict._replace(input_changes=None)
        self._merge(verdict)

    def _rewrite(self, hook: Hook, changes: Mapping[str, Any]) -> None:
        changed = {**self.event.tool_input, **changes}
        new_input = {key: value for key, value in changed.items() if value is not None}
        if new_input != self.event.tool_input:
            self.allows = self.allows.after_rewrite(hook, self.event)
            self.event = self.event.replace(tool_input=new_input)
            self._merge(Verdict(input=new_input))

    def _merge(self, verdict: Verdict) -> None:
        self.result.verdict = self.result.verdict.merge(verdict)


def _batches(hooks: list[Hook]) -> Iterator[list[Hook]]:
    """Each hook alone, except that neighbours from one source that have `together` set make one batch."""
    for (together, _), group in groupby(hooks, key=lambda hook: (hook.together, hook.source)):
        if together:
            yield list(group)
        else:
            yield from ([hook] for hook in group)
