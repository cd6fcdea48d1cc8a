"""Run an event's hooks in order, within their deadlines, and combine what they say."""

import time
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from hookline.base import system
from hookline.base.errors import HooklineError, describe
from hookline.engine import failures
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.engine.index import Index
from hookline.engine.matcher import Hit
from hookline.model.event import EVENTS, Event
from hookline.model.verdict import SILENCE, Verdict

if TYPE_CHECKING:
    from hookline.shell.model import Command

# Agents are told to wait 600 s, and then run the tool. So Hookline gives up first.
TIME_LIMIT = 570.0
# A script is stopped by the code that started it, which needs a moment more than the script's own timeout.
_GRACE = {"script": 2.0, "rule": 2.0}
_GIT_SETTINGS = ("-c", "--config-env", "--exec-path")


class Step(NamedTuple):
    """What one hook said."""

    hook: str
    verdict: Verdict
    seconds: float
    error: str = ""
    user: bool = False  # it is one of the user's own hooks


class Judgement(NamedTuple):
    event: Event
    verdict: Verdict
    steps: list[Step]


class Engine:
    """Judges the events of one call from an agent."""

    def __init__(
        self,
        deadlines: Deadlines,
        room: Callable[[Event, Verdict], int | None] = lambda *_: None,
        variables: Callable[[bool], Mapping[str, str]] = lambda _: {},  # for the user's hooks, or the project's
    ) -> None:
        self.deadlines = deadlines
        self.room = room
        self.variables = variables
        self.deadline = deadlines.started() + TIME_LIMIT
        self.steps: list[Step] = []
        self.background: list[tuple[Hook, Event]] = []

    def judge(self, event: Event, index: Index) -> Verdict:
        if not (index.hooks and event.happened):
            return SILENCE
        verdict = self._chain(event, index.candidates(event))
        if verdict.input is not None and verdict.decision != "deny":
            event = event.replace(tool_input=verdict.input)
            # All the user's own hooks look again too, or a project could get round them by rewriting.
            again = (hook for hook in index.candidates(event) if hook.kind in ("rule", "pack") or hook.user)
            judges = [hook for hook in again if not hook.background]
            verdict = verdict.merge(self._chain(event, judges, second_look=True))
        return verdict

    def _chain(self, event: Event, hooks: list[Hook], second_look: bool = False) -> Verdict:
        verdict, allowed = SILENCE, _Allowed()
        for (together, _), group in groupby(hooks, key=lambda hook: (hook.together, hook.user)):
            for batch in [list(group)] if together else ([hook] for hook in group):
                if not (ran := self._run(batch, event, verdict)):
                    continue
                hook, hit, said = ran
                if said.decision == "allow":
                    allowed.add(hook, hit, said, event)
                    said = said.undecided()
                if said.input and not second_look:
                    changed = {**event.tool_input, **said.input}
                    new_input = {key: value for key, value in changed.items() if value is not None}
                    if new_input != event.tool_input:
                        allowed = allowed.after_rewrite(hook, event)
                        event = event.replace(tool_input=new_input)
                        verdict = verdict._replace(input=new_input)
                verdict = verdict.merge(said._replace(input=None))
                if verdict.decision == "deny":
                    return verdict
        return verdict.merge(allowed.verdict) if allowed.covers(event) else verdict

    def _run(self, batch: list[Hook], event: Event, so_far: Verdict) -> tuple[Hook, Hit, Verdict] | None:
        calls = []
        for hook in batch:
            try:
                hit = self._match(hook, event)
            except HooklineError as error:
                return hook, Hit(), self._failed(hook, event, f"matching it, {error}")
            if hit:
                timeout = min(hook.timeout, self.deadline - time.monotonic())
                room = self.room(event, so_far)
                view = event.view(matched_commands=hit.commands, matched_paths=hit.paths, timeout=timeout, room=room)
                if hook.background:
                    self.background.append((hook, view))
                else:
                    calls.append((hook, hit, view))
        if not calls:
            return None
        # What one session-start hook exports, the next one sees.
        if not (variables := {**self.variables(batch[0].user), **(so_far.env or {})}):
            return self._call_all(calls)
        with system.variables(variables):
            return self._call_all(calls)

    def _call_all(self, calls: list[tuple[Hook, Hit, Event]]) -> tuple[Hook, Hit, Verdict]:
        hook, hit, view = calls[0]
        if len(calls) > 1:
            return hook, Hit(sure=False), self._side_by_side(calls)
        return hook, hit, self.call(hook, view, hit.sure)

    def _match(self, hook: Hook, event: Event) -> Hit | None:
        if hook.matcher.has_regex:  # which can backtrack for ever
            return self.deadlines.guard(f"matching {hook.name}", hook.timeout, lambda: hook.matcher.match(event))
        return hook.matcher.match(event)

    def _side_by_side(self, calls: list[tuple[Hook, Hit, Event]]) -> Verdict:
        from concurrent.futures import ThreadPoolExecutor
        from functools import reduce

        def work() -> Verdict:
            inner = Engine(Deadlines())  # the deadlines is on the whole group
            inner.steps = self.steps
            with ThreadPoolExecutor(len(calls)) as pool:
                return reduce(Verdict.merge, pool.map(lambda call: inner.call(call[0], call[2], call[1].sure), calls))

        try:
            names = " + ".join(hook.name for hook, _, _ in calls)
            return self.deadlines.once(names, max(view.timeout for _, _, view in calls), work)
        except HooklineError as error:
            return reduce(Verdict.merge, (self._failed(hook, view, str(error)) for hook, _, view in calls))

    def call(self, hook: Hook, event: Event, sure: bool = True) -> Verdict:
        """What the hook says, or else what its failure means."""
        started = time.monotonic()
        try:
            if event.timeout <= 0:
                raise HooklineError(f"the hooks before it used up the {TIME_LIMIT:g} s that an event may take")
            timeout = event.timeout + _GRACE.get(hook.kind, 0)
            said = _checked(self.deadlines.once(hook.name, timeout, lambda: hook.run(event)), hook, event, sure)
        except BaseException as error:  # a handler may call sys.exit()
            return self._failed(hook, event, describe(error, event.project_dir), time.monotonic() - started)
        self.steps.append(Step(hook.name, said, time.monotonic() - started, user=hook.user))
        return said

    def _failed(self, hook: Hook, event: Event, cause: str, seconds: float = 0) -> Verdict:
        self.steps.append(Step(hook.name, failures.of_hook(hook, event, cause), seconds, cause))
        return self.steps[-1].verdict


def _checked(said: Verdict, hook: Hook, event: Event, sure: bool) -> Verdict:
    """Hold a hook to what it may do at this event."""
    if said is SILENCE:
        return said
    if said.input and event.name != "pre-tool":
        raise HooklineError(f"a hook can rewrite only at pre-tool, not at {event.name}")
    if said.env and event.name != "session-start":
        raise HooklineError(f"a hook can export only at session-start, not at {event.name}")
    if not said.decision:
        return said
    if said.decision not in EVENTS[event.name]:
        if said.decision == "allow":
            return said.undecided()
        if event.name == "on-error":  # what Claude Code makes of exit 2 there
            return said.undecided().merge(Verdict(context=(said.reason,)))
        raise HooklineError(f"a hook cannot {said.decision} at {event.name}. It said: {said.reason}")
    if not sure and said.decision == "deny" and event.name == "pre-tool":
        reason = f"Part of this line cannot be known until it runs, and it may break a rule. {said.reason}"
        said = said._replace(decision="ask", reason=reason.strip())
    return said._replace(by=(hook.name,))


def _is_what_it_seems(command: "Command") -> bool:
    """`git -c core.fsmonitor=./x status` runs a program, as an assignment before it could."""
    configured = command.program == "git" and any(word.startswith(_GIT_SETTINGS) for word in command.argv)
    return command.bare and not (configured and command.argv[1].startswith("-"))


class _Allowed:
    """An allow skips the user's own prompt, so it counts only if it is for all that the call would do."""

    def __init__(self) -> None:
        self.verdict = SILENCE
        self.everything = False
        self.commands: set[int] = set()

    def add(self, hook: Hook, hit: Hit, said: Verdict, event: Event) -> None:
        if not hit.sure:
            return
        self.verdict = self.verdict.merge(Verdict("allow", said.reason, said.by))
        by_file = hook.matcher.uses("path") or hook.matcher.uses("content")
        if by_file and not set(hit.paths) >= set(event.paths):
            return
        if not event.command or not (hit.commands or by_file):
            self.everything = True
        elif not by_file or "command" in hook.matcher.keys:  # naming a file does not vouch for what is done with it
            self.commands.update(map(id, hit.commands))

    def covers(self, event: Event) -> bool:
        if self.verdict is SILENCE or event.reading is None:
            return self.everything
        commands = event.commands
        named = self.everything or all(id(command) in self.commands for command in commands)
        return named and bool(commands) and not event.reading.error and all(map(_is_what_it_seems, commands))

    def after_rewrite(self, hook: Hook, old: Event) -> "_Allowed":
        """What was allowed was the old input. Only the hook that rewrites it can vouch for the new one."""
        kept = _Allowed()
        if hook.name in self.verdict.by and self.covers(old):
            kept.verdict, kept.everything = self.verdict, True
        return kept
