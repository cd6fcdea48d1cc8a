"""Call a hook within its deadline, and check that its verdict is one that the event permits."""

import time

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.problems import Problem, describe
from hookline.base.quick_typing import NamedTuple
from hookline.engine import failures, nesting
from hookline.engine.deadlines import TIME_LIMIT, Deadlines
from hookline.engine.hook import Hook
from hookline.engine.matcher import Match
from hookline.engine.sources import PROJECT, Source
from hookline.model.event import Event, HookEvent
from hookline.model.verdict import SILENCE, Verdict, deny, merge_all

# These kinds of hook run a program and stop it themselves, which takes a moment more than the hook's own timeout.
_EXTRA_SECONDS = {"script": 2.0, "rule": 2.0}


class HookCall:
    """A hook that has matched an event, and is ready to run."""

    __slots__ = ("event", "hook", "match")

    def __init__(self, hook: Hook, event: Event, match: Match, timeout: float, room: int | None = None) -> None:
        self.hook = hook
        self.match = match
        self.event = HookEvent.of(event, match.commands, match.paths, timeout, room)


class Step(NamedTuple):
    """What one hook said. If it failed, the verdict is what its failure means."""

    hook: str
    verdict: Verdict
    seconds: float
    error: str = ""
    source: Source = PROJECT
    audited: Verdict = SILENCE
    """What a hook in audit mode would have said. Its `verdict` is then silence."""


def _step(hook: Hook, verdict: Verdict, seconds: float, error: str = "") -> Step:
    if hook.mode == "audit":
        return Step(hook.name, SILENCE, seconds, error, hook.source, audited=verdict)
    return Step(hook.name, verdict, seconds, error, hook.source)


def call_hook(call: HookCall, deadlines: Deadlines) -> Step:
    if call.hook.pure:
        return _call(call, deadlines)
    with system.variables(nesting.variables_for([call.hook])):
        return _call(call, deadlines)


def _call(call: HookCall, deadlines: Deadlines) -> Step:
    hook, event = call.hook, call.event
    started = time.monotonic()
    try:
        if event.timeout <= 0:
            raise HooklineError(f"the hooks before it used up the {TIME_LIMIT:g} s that an event may take")
        verdict = _permitted(deadlines.once(hook.name, _deadline(call), lambda: hook.run(event)), call)
    except BaseException as error:  # a handler may call sys.exit()
        return failed_step(hook, event, describe(error, event.project_dir), time.monotonic() - started)
    return _step(hook, verdict, time.monotonic() - started)


def _deadline(call: HookCall) -> float:
    return call.event.timeout + _EXTRA_SECONDS.get(call.hook.kind, 0)


def call_in_parallel(calls: list[HookCall], deadlines: Deadlines) -> tuple[Verdict, list[Step]]:
    """The hooks' combined verdict, and their steps. They run in threads and share one deadline."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and few calls need it

    steps: list[Step] = []

    def call_all() -> Verdict:
        variables = nesting.variables_for(call.hook for call in calls)
        with system.variables(variables), ThreadPoolExecutor(len(calls)) as pool:
            steps.extend(pool.map(lambda call: _call(call, Deadlines()), calls))
        return merge_all(step.verdict for step in steps)

    names = " + ".join(call.hook.name for call in calls)
    try:
        return deadlines.once(names, max(map(_deadline, calls)), call_all), steps
    except HooklineError as error:
        failed = [failed_step(call.hook, call.event, describe(error)) for call in calls]
        return merge_all(step.verdict for step in failed), failed


def failed_step(hook: Hook, event: Event, cause: Problem, seconds: float = 0) -> Step:
    return _step(hook, failures.of_hook(hook, event, cause), seconds, cause.text)


def _permitted(verdict: Verdict, call: HookCall) -> Verdict:
    """The verdict as it counts at this event, signed with the hook's name. Raises if the event does not permit it."""
    if verdict is SILENCE:
        return verdict
    name, event_type = call.event.name, call.event.event_type
    _check_changes(verdict, call.event)
    if verdict.halt:
        verdict = verdict._replace(halt=f"{verdict.halt} [hookline: {call.hook.name}]")
        if event_type.denial != "blocks":  # at a stop, a denial would do the opposite
            return verdict.undecided()
    if verdict.input_changes and call.hook.kind == "rule" and not (call.match.sure or verdict.decision):
        verdict = verdict.merge(deny("A rule has rewritten it, and may not have been meant for it."))
    if not verdict.decision:
        return verdict
    if verdict.decision not in event_type.decisions:
        if verdict.decision == "allow":
            return verdict.undecided()
        if event_type.denial == "is context":
            return verdict.undecided().merge(Verdict(context=(verdict.reason,)))
        raise HooklineError(f"a hook cannot {verdict.decision} at {name}. It said: {verdict.reason}")
    if verdict.decision == "deny" and not call.match.sure and "ask" in event_type.decisions:
        reason = f"Part of this line cannot be known until it runs, and it may break a rule. {verdict.reason}"
        verdict = verdict._replace(decision="ask", reason=reason.strip())
    return verdict._replace(by=(call.hook.name,))


def _check_changes(verdict: Verdict, event: Event) -> None:
    name, event_type = event.name, event.event_type
    if verdict.input_changes and not event_type.rewrites:
        raise HooklineError(f"a hook can rewrite only a tool call, a prompt or a response, and not at {name}")
    if verdict.input_changes and event_type.rewrites != "tool_input":
        field = str(event_type.rewrites)
        if verdict.input_changes.keys() != {field} or not isinstance(verdict.input_changes[field], str):
            raise HooklineError(f"at {name}, a hook can only rewrite({field}=TEXT)")
    if verdict.output is not None and event_type.subject != "tool result":
        raise HooklineError(f"a hook can replace a tool's output only at post-tool and on-error, not at {name}")
    if verdict.env and not event_type.can_export:
        raise HooklineError(f"a hook can export only at session-start, not at {name}")
    if verdict.halt and not event_type.can_halt:
        raise HooklineError(f"a hook cannot halt at {name}. It said: {verdict.halt}")
