"""Judge the tool calls in the journal again with the current rules. This has no side effects."""

import gc
import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

from hookline.base import system
from hookline.base.redact import MASK
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.engine.index import Index
from hookline.journal.record import COMMAND_LIMIT
from hookline.journal.store import Record
from hookline.model.event import Event
from hookline.model.verdict import Verdict, deny
from hookline.policy.project import Project

BATCH_SIZE = 250
BATCH_TIMEOUT = 60
MAX_PROCESSES = 8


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
    """These may differ only because the journal has just a part of the command."""
    not_replayed: list[str]
    """The names of the hooks that could not be run again."""


class _Replayer:
    """Runs the hooks that only look at a command or a path. For the other hooks, the recorded verdicts are used."""

    def __init__(self, project: Project) -> None:
        hooks = project.index["pre-tool"].hooks
        self.project = project
        self.index = Index([hook for hook in hooks if _can_replay(hook)])
        self.not_replayed = {hook.name for hook in hooks if not _can_replay(hook)}
        self.cache: dict[tuple[object, ...], Verdict] = {}

    def change(self, record: Record) -> Change | None:
        steps = record.get("hooks", [])
        if steps and steps[-1]["name"] == "hookline":  # Hookline itself failed, so no rule made the decision
            return None
        verdict = self._cached_verdict(record)
        recorded = [step["verdict"] for step in steps if step["name"] in self.not_replayed]
        was = record["verdict"] if record["verdict"] in ("deny", "ask", "allow") else "pass"
        now = _combine(verdict.decision, recorded)
        still_allowed = was == "allow" and now == "pass" and "allow" in recorded
        if now == was or still_allowed:
            return None
        return Change(record, was, now, verdict.reason, verdict.by)

    def _cached_verdict(self, record: Record) -> Verdict:
        fields = [record.get(name) for name in ("host", "tool", "command", "cwd", "branch")]
        key = (*fields, *record.get("paths", ()))
        if key not in self.cache:
            self.cache[key] = self._judge(record)
        return self.cache[key]

    def _judge(self, record: Record) -> Verdict:
        tool_input: dict[str, Any] = {"paths": record.get("paths")}
        if record["tool"] == "Bash":
            tool_input = {"command": record.get("command", "")}
        event = Event(
            "pre-tool",
            host=record["host"],
            project_dir=self.project.folder,
            cwd=record["cwd"],
            branch=record.get("branch", ""),
            tool_name=record["tool"],
            tool_input=tool_input,
        )
        try:
            return Engine(Deadlines()).judge(self.project.complete(event), self.index).verdict
        except ValueError as error:  # the line is past the shell reader's limits
            return deny(str(error))


_replayer: _Replayer  # hooks cannot be pickled, so the forked processes inherit them through this variable


def replay_calls(records: Iterable[Record], project: Project, deadlines: Deadlines) -> Replay:
    global _replayer
    _replayer = _Replayer(project)
    calls = (record for record in records if record["event"] == "pre-tool" and "tool" in record)
    count = 0
    changes, inexact = [], []
    for batch in _start_batches(calls):
        results = deadlines.guard("replaying", BATCH_TIMEOUT, batch.result)
        count += len(results)
        for change in filter(None, results):
            if _is_exact(change):
                changes.append(change)
            else:
                inexact.append(change)
    return Replay(count, changes, inexact, sorted(_replayer.not_replayed))


def _start_batches(calls: Iterator[Record]) -> Iterator[Future[list[Change | None]]]:
    """Yields the batches in order, and keeps enough of them running to use each core."""
    processes = min(os.cpu_count() or 1, MAX_PROCESSES)
    context = multiprocessing.get_context(system.FORK_START_METHOD)
    with ProcessPoolExecutor(processes, context, initializer=gc.freeze) as pool:
        running: deque[Future[list[Change | None]]] = deque()
        while batch := list(islice(calls, BATCH_SIZE)):
            running.append(pool.submit(_replay_batch, batch))
            if len(running) > 2 * processes:
                yield running.popleft()
        yield from running


def _replay_batch(batch: list[Record]) -> list[Change | None]:
    return [_replayer.change(record) for record in batch]


def _can_replay(hook: Hook) -> bool:
    return hook.pure and not hook.matcher.uses("content")  # the journal does not keep content


def _combine(replayed: str, recorded: list[str]) -> str:
    """A deny or an ask from a hook that was not replayed still counts."""
    for decision in "deny", "ask":
        if decision == replayed or decision in recorded:
            return decision
    return replayed or "pass"


def _is_exact(change: Change) -> bool:
    """Whether the change must come from the rules, and not from what the journal left out of the command."""
    command = change.record.get("command", "")
    is_cut = len(command) > COMMAND_LIMIT or command.endswith("…")
    has_masked_heredoc = f"\n{MASK}" in command
    if is_cut or has_masked_heredoc:
        return False
    is_less_strict = change.was in ("deny", "ask") and change.now != "deny"
    return not (MASK in command and is_less_strict)
