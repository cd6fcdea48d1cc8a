"""Run an event's hooks in order, and combine their verdicts."""

import time
from collections.abc import Callable, Hashable, Mapping

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.lazy import lazy
from hookline.base.problems import Problem
from hookline.base.quick_typing import Any
from hookline.engine import nesting
from hookline.engine.allows import Allows
from hookline.engine.calls import HookCall, Step, call_hook, call_in_parallel, failed_step
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.engine.hook import Hook
from hookline.engine.index import Index
from hookline.engine.matcher import Match
from hookline.engine.sources import MANAGED, Source
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, warn

# Few one-shot calls need these.
_with_text = lazy("hookline.model.tool_results", "with_text")
_added_options = lazy("hookline.shell.added_options", "added_options")
_confine = lazy("hookline.engine.package_scope", "confine")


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
        self.imported_runs: set[Hashable] = set()
        self.ends_at = deadlines.started() + TIME_LIMIT

    def judge(self, event: Event, index: Index) -> Judgement:
        if not index.hooks:
            return Judgement(event)
        first = _Chain(self, event, may_rewrite=True)
        judgement = first.run(index.candidates(event))
        new_input = judgement.verdict.input
        if new_input is None:
            return judgement
        versions = [event.with_input(new_input)]
        if event.event_type.rewrites == "tool_input":  # a text that a hook has cleaned is judged only as it now is
            versions.append(event)
        # Each hook judges both what the model asked for and what would run, wherever it stands in the order.
        for version in versions:
            if judgement.verdict.decision == "deny":
                break
            hooks = [hook for hook in index.candidates(version) if first.has_yet_to_judge(hook, version)]
            again = _Chain(self, version, may_rewrite=False).run(hooks)
            if version is event and again.verdict.decision == "allow":  # that input is not the one that would run
                again.verdict = again.verdict.undecided()
            judgement.verdict = judgement.verdict.merge(again.verdict)
            judgement.steps += again.steps
        return judgement


class _Chain:
    """One pass of an event through a list of hooks."""

    def __init__(self, engine: Engine, event: Event, may_rewrite: bool) -> None:
        self.engine = engine
        self.may_rewrite = may_rewrite
        self.original = event
        self.event = event  # as the hooks so far have rewritten it
        self.allows = Allows()
        self.result = Judgement(event)
        self.inputs_judged: list[tuple[Hook, Mapping[str, Any]]] = []

    def run(self, hooks: list[Hook]) -> Judgement:
        # After a tool a denial blocks nothing, and the model should hear of all that it has to fix at once.
        denial_is_final = self.event.event_type.denial != "is feedback"
        for batch in _batches(hooks):
            is_denied = denial_is_final and self.result.verdict.decision == "deny"
            if batch[0].imported_as or not (is_denied or self.event.only_for_imported):
                self._run_with_options(batch)
        self._merge(self.allows.result(self.event))
        return self.result

    def has_yet_to_judge(self, hook: Hook, event: Event) -> bool:
        if hook.background or hook.imported_as:
            return False
        return not any(judge is hook and judged == event.input for judge, judged in self.inputs_judged)

    def _run_with_options(self, batch: list[Hook]) -> None:
        """The hooks of a batch are from one source, and so have the same `[options]`."""
        if not (batch[0].program_options and self.event.reading):
            self._run_batch(batch)
            return
        with _added_options(batch[0].program_options):
            self._run_batch(batch)

    def _run_batch(self, batch: list[Hook]) -> None:
        calls = []
        for hook in batch:
            self.inputs_judged.append((hook, self.event.input))
            call = self._prepare(hook)
            if call and hook.background:
                self.result.background.append(call)
            elif call:
                calls.append(call)
        if calls:
            verdict = self._call_with_variables(calls)
            if verdict is not SILENCE:
                self._take(verdict, calls)

    def _prepare(self, hook: Hook) -> HookCall | None:
        """The call to make, if the hook matches and can run."""
        event = in_project = self.original if hook.imported_as else self.event
        if hook.project_dir:
            event = event.replace(project_dir=hook.project_dir, reading=event.reading)
        try:
            match = self._match(hook, event)
            if match and hook.source.only_in_folder:
                match = _confine(match, hook, in_project)
        except HooklineError as error:
            self._fail(hook, event, f"matching it, {error}")
            return None
        if not match or self._has_run(hook, event):
            return None
        if nesting.is_already_running(hook):
            self._skip_nested(hook, event)
            return None
        timeout = min(hook.timeout, self.engine.ends_at - time.monotonic())
        return HookCall(hook, event, match, timeout, self.engine.room(event, self.result.verdict))

    def _fail(self, hook: Hook, event: Event, cause: str) -> None:
        step = failed_step(hook, event, Problem("other", cause))
        self.result.steps.append(step)
        self._merge(step.verdict)

    def _skip_nested(self, hook: Hook, event: Event) -> None:
        if hook.source is MANAGED:  # any user can set the variable, so it must not let a tool call through
            self._fail(hook, event, f"it cannot run, because {nesting.VARIABLE} says that it started this agent")
        else:
            self._merge(warn(f"Hookline: {hook.name} is skipped here, because that hook started this agent."))

    def _has_run(self, hook: Hook, event: Event) -> bool:
        """Agents run a command once for an event, however many of their entries have it."""
        if not hook.imported_as:
            return False
        run = hook.imported_as(event)
        has_run = run in self.engine.imported_runs
        self.engine.imported_runs.add(run)
        return has_run

    def _match(self, hook: Hook, event: Event) -> Match | None:
        if hook.matcher.reads_variables:  # what a session-start hook has exported counts as the agent's
            with system.variables(self.engine.variables(hook.source)):
                return self._match_in_time(hook, event)
        return self._match_in_time(hook, event)

    def _match_in_time(self, hook: Hook, event: Event) -> Match | None:
        if hook.matcher.may_hang:
            return self.engine.deadlines.guard(f"matching {hook.name}", hook.timeout, lambda: hook.matcher.match(event))
        return hook.matcher.match(event)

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
            if hook.imported_as:
                self.allows.approve(verdict)
            elif len(calls) == 1:  # of hooks that ran in parallel, it is not known what each allowed
                self.allows.add(hook, calls[0].match, verdict, self.event)
            verdict = verdict.undecided()
        if verdict.input_changes:
            if self.may_rewrite:
                self._rewrite(hook, verdict.input_changes)
            verdict = verdict._replace(input_changes=None)
        if verdict.output is not None:
            verdict = verdict._replace(output=self._replace_output(verdict.output))
        self._merge(verdict)

    def _rewrite(self, hook: Hook, changes: Mapping[str, Any]) -> None:
        changed = {**self.event.input, **changes}
        new_input = {key: value for key, value in changed.items() if value is not None}
        if new_input != self.event.input:
            self.allows = self.allows.after_rewrite(hook, self.event)
            self.event = self.event.with_input(new_input)
            self.inputs_judged.append((hook, new_input))  # a hook need not judge what it made itself
            self._merge(Verdict(input=new_input))

    def _replace_output(self, output: Any) -> Any:
        """Every later hook sees the new result, so that none can bring back what an earlier one has hidden."""
        if isinstance(output, str):
            output = _with_text(self.event.tool_response, output)
        self.original = self.event = self.event.with_result(output)
        return output

    def _merge(self, verdict: Verdict) -> None:
        self.result.verdict = self.result.verdict.merge(verdict)


def _batches(hooks: list[Hook]) -> list[list[Hook]]:
    """Each hook alone, except that neighbours from one source that have `together` set make one batch."""
    batches: list[list[Hook]] = []
    for hook in hooks:
        if hook.together and batches and _can_run_together(batches[-1][0], hook):
            batches[-1].append(hook)
        else:
            batches.append([hook])
    return batches


def _can_run_together(first: Hook, second: Hook) -> bool:
    return first.together and first.source == second.source and bool(first.imported_as) == bool(second.imported_as)
