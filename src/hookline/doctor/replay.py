"""Judge the tool calls in the journal again with the current rules. This has no side effects."""

import gc
import marshal
import multiprocessing
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, islice
from typing import Literal, NamedTuple

from hookline.base import system
from hookline.base.redact import MASK
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.engine.index import Index
from hookline.journal import recorded_call, store
from hookline.journal.query import Query
from hookline.journal.store import Record
from hookline.model.verdict import SILENCE, Verdict, deny, merge_all
from hookline.policy.project import Project

BATCH_SIZE = 500  # lines of the journal
BATCH_TIMEOUT = 60
MAX_PROCESSES = 8

_MARSHAL_BY_VALUE = 2  # the last version of that format in which equal values always give the same bytes
_EFFECTS = ("deny", "ask", "allow", "rewrite")
_CALL_KEYS = ("host", "tool", "command", "cwd", "branch", "paths", "reads", "urls", "arguments")


class Change(NamedTuple):
    """A recorded call that would get a different decision. The fields are the keys in `hookline replay --json`."""

    record: Record
    was: str
    now: str
    reason: str
    by: tuple[str, ...]


class Replay(NamedTuple):
    calls: int
    changes: list[Change]
    inexact: list[Change]
    """These may differ only because the journal has just a part of the call, or the machine has changed since."""
    audited: list[Change]
    """What would change besides, if the hooks in audit mode were enforced."""
    not_replayed: list[str]
    """The names of the hooks that could not be run again."""


class _Finding(NamedTuple):
    kind: Literal["changes", "inexact", "audited"]  # the list of `Replay` that it goes into
    change: Change


class _Hooks:
    """The hooks that can be run again on a record, and the names of the others."""

    def __init__(self, hooks: list[Hook], has_arguments: bool) -> None:
        self.index = Index([hook for hook in hooks if _can_replay(hook, has_arguments)])
        self.not_replayed = {hook.name for hook in hooks if not _can_replay(hook, has_arguments)}


class _Replayer:
    """Runs the hooks that only look at what the journal has. For the other hooks, the recorded verdicts are used."""

    def __init__(self, project: Project) -> None:
        hooks = project.index["pre-tool"].hooks
        self.project = project
        self.by_name = {hook.name: hook for hook in hooks}
        self.with_arguments = _Hooks(hooks, has_arguments=True)
        self.without_arguments = _Hooks(hooks, has_arguments=False)
        self.cache: dict[bytes, tuple[Verdict, Verdict]] = {}

    def findings(self, record: Record) -> list[_Finding]:
        steps = record.get("hooks", [])
        if steps and steps[-1]["name"] == "hookline":  # Hookline itself failed, so no rule made the decision
            return []
        hooks = self.with_arguments if "arguments" in record else self.without_arguments
        verdict, audited = self._cached_verdicts(record, hooks.index)
        recorded = [step["verdict"] for step in steps if step["name"] in hooks.not_replayed]
        was = record["verdict"] if record["verdict"] in _EFFECTS else "pass"
        now = _combine(verdict, recorded)
        still_allowed = was == "allow" and now in ("pass", "rewrite") and "allow" in recorded
        findings = []
        if now != was and not still_allowed:
            change = Change(record, was, now, verdict.reason, verdict.by)
            findings.append(_Finding("changes" if self._is_exact(change) else "inexact", change))
        if_enforced = _combine(verdict.merge(audited), recorded)
        if if_enforced != now:
            findings.append(_Finding("audited", Change(record, now, if_enforced, audited.reason, audited.by)))
        return findings

    def _cached_verdicts(self, record: Record, index: Index) -> tuple[Verdict, Verdict]:
        key = marshal.dumps(list(map(record.get, _CALL_KEYS)), _MARSHAL_BY_VALUE)
        if key not in self.cache:
            self.cache[key] = self._judge(record, index)
        return self.cache[key]

    def _judge(self, record: Record, index: Index) -> tuple[Verdict, Verdict]:
        """What the hooks say, and what those in audit mode would say."""
        try:
            event = recorded_call.rebuild(record, self.project.folder, self.project.complete)
            judgement = Engine(Deadlines()).judge(event, index)
        except ValueError as error:  # the line is past the shell reader's limits
            return deny(str(error)), SILENCE
        verdict = judgement.verdict
        if verdict.input and not verdict.decision:
            rewrites = [step for step in judgement.steps if step.verdict.input_changes]
            verdict = merge_all(_signed(step.verdict.undecided(), step.hook) for step in rewrites)
        return verdict, merge_all(_signed(step.audited, step.hook) for step in judgement.steps)

    def _is_exact(self, change: Change) -> bool:
        """Whether the change must come from the rules."""
        record = change.record
        if recorded_call.has_lost_part_of_line(record) or recorded_call.has_lost_part_of_arguments(record):
            return False
        deciding = [self.by_name[name] for name in (*record.get("by", ()), *change.by) if name in self.by_name]
        if any(_depends_on_the_machine(hook, record) for hook in deciding):
            return False
        is_less_strict = change.was in ("deny", "ask") and change.now != "deny"
        return not (MASK in record.get("command", "") and is_less_strict)


_replayer: _Replayer  # hooks cannot be pickled, so the forked processes inherit them through this variable


def replay_calls(lines: Iterator[bytes], wanted: Query, project: Project, deadlines: Deadlines) -> Replay:
    """`lines` are the journal's. Each process parses its own share, which costs less than being sent the records."""
    global _replayer
    _replayer = _Replayer(project)
    count = 0
    found: dict[str, list[Change]] = {"changes": [], "inexact": [], "audited": []}
    for batch in _start_batches(lines, wanted):
        results = deadlines.guard("replaying", BATCH_TIMEOUT, batch.result)
        count += len(results)
        for finding in chain.from_iterable(results):
            found[finding.kind].append(finding.change)
    return Replay(count, **found, not_replayed=sorted(_replayer.with_arguments.not_replayed))


def _start_batches(lines: Iterator[bytes], wanted: Query) -> Iterator[Future[list[list[_Finding]]]]:
    """Yields the batches in order, and keeps enough of them running to use each core."""
    processes = min(os.cpu_count() or 1, MAX_PROCESSES)
    pool: Executor
    if system.CAN_FORK:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), initializer=_collect_garbage_seldom)
    else:
        pool = ThreadPoolExecutor(1)
    with pool:
        running: deque[Future[list[list[_Finding]]]] = deque()
        while batch := list(islice(lines, BATCH_SIZE)):
            running.append(pool.submit(_replay_batch, batch, wanted))
            if len(running) > 2 * processes:
                yield running.popleft()
        yield from running


def _collect_garbage_seldom() -> None:
    gc.freeze()
    gc.set_threshold(50_000)


def _replay_batch(lines: list[bytes], wanted: Query) -> list[list[_Finding]]:
    """The findings for each tool call among the lines."""
    records = wanted.among(filter(None, map(store.parse, lines)))
    return [_replayer.findings(record) for record in records if record["event"] == "pre-tool" and "tool" in record]


def _can_replay(hook: Hook, has_arguments: bool) -> bool:
    if not hook.pure or hook.matcher.uses("content"):  # the journal does not keep content
        return False
    return has_arguments or recorded_call.REBUILT_ARGUMENTS.issuperset(hook.matcher.all_values("input"))


def _depends_on_the_machine(hook: Hook, record: Record) -> bool:
    """The journal has neither the files as they were, nor the agent's variables."""
    line = record.get("command", "")
    return hook.matcher.uses("exists") or any(f"{name}=" not in line for name in hook.matcher.all_values("env"))


def _signed(verdict: Verdict, hook_name: str) -> Verdict:
    """A rewrite has no reason and no author of its own to show."""
    if verdict.input_changes and not verdict.decision:
        return verdict._replace(by=(hook_name,), reason=str(verdict.input_changes.get("command", "")))
    return verdict


def _combine(replayed: Verdict, recorded: list[str]) -> str:
    """A deny, an ask or a rewrite from a hook that was not replayed still counts."""
    for decision in "deny", "ask":
        if decision == replayed.decision or decision in recorded:
            return decision
    if not replayed.decision and (replayed.input_changes or "rewrite" in recorded):
        return "rewrite"
    return replayed.decision or "pass"
