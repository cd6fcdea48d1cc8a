"""Run recorded tool calls past today's rules, with no side effects."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import Any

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

BATCH, MOST_PROCESSES = 250, 8
_DECISIONS = ("deny", "ask", "allow")

Change = dict[str, Any]


class _Rules:
    """Only the hooks that just look at a command or a path are run. What the others said then is taken to stand."""

    def __init__(self, project: Project) -> None:
        hooks = project.index["pre-tool"].hooks
        self.project, self.index = project, Index(list(filter(_can_replay, hooks)))
        self.others = {hook.name for hook in hooks if not _can_replay(hook)}
        self.known: dict[tuple[str | None, ...], Verdict] = {}

    def change(self, record: Record) -> Change | None:
        key = (*map(record.get, ("host", "tool", "command", "cwd", "branch")), *record.get("paths", ()))
        if (verdict := self.known.get(key)) is None:
            verdict = self.known[key] = self._judge(record)
        steps = record.get("hooks", [{"name": ""}])
        standing = [step["verdict"] for step in steps if step["name"] in self.others]
        now = next((each for each in _DECISIONS[:2] if each in (verdict.decision, *standing)), verdict.decision)
        now, was = now or "pass", record["verdict"] if record["verdict"] in _DECISIONS else "pass"
        by_others, own_fault = now == "pass" and was == "allow" and "allow" in standing, steps[-1]["name"] == "hookline"
        if now == was or by_others or own_fault:
            return None
        return {"record": record, "was": was, "now": now, "reason": verdict.reason, "by": verdict.by}

    def _judge(self, record: Record) -> Verdict:
        given = {"command": record.get("command", "")} if record["tool"] == "Bash" else {"paths": record.get("paths")}
        told = {"host": record["host"], "cwd": record["cwd"], "tool_name": record["tool"], "tool_input": given}
        event = Event("pre-tool", project_dir=self.project.folder, branch=record.get("branch", ""), **told)
        try:
            return Engine(Deadlines()).judge(self.project.complete(event), self.index).verdict
        except ValueError as error:  # the line is past the shell reader's limits
            return deny(str(error))


_rules: _Rules  # hooks cannot be sent to another process, so those that are forked find them here


def replay(records: Iterable[Record], project: Project, deadlines: Deadlines) -> dict[str, Any]:
    global _rules
    _rules = _Rules(project)
    found: dict[str, Any] = {"calls": 0, "changes": [], "inexact": [], "not_replayed": sorted(_rules.others)}
    calls = (record for record in records if record["event"] == "pre-tool" and "tool" in record)
    for batch in _started(calls):
        for change in deadlines.guard("replaying", 60, batch.result):
            found["calls"] += 1
            if change:
                telling = _is_telling(change["record"].get("command", ""), change["was"], change["now"])
                found["changes" if telling else "inexact"].append(change)
    return found


def _started(calls: Iterator[Record]) -> Iterator[Future[list[Change | None]]]:
    """The calls in batches, in order, with enough under way to keep each core busy."""
    count = min(os.cpu_count() or 1, MOST_PROCESSES)
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), gc.freeze) as pool:
        running: deque[Future[list[Change | None]]] = deque()
        while batch := list(islice(calls, BATCH)):
            running.append(pool.submit(_changes, batch))
            if len(running) > 2 * count:
                yield running.popleft()
        yield from running


def _changes(batch: list[Record]) -> list[Change | None]:
    return list(map(_rules.change, batch))


def _is_telling(command: str, was: str, now: str) -> bool:
    """Whether another verdict must be down to the rules, and not to what the journal left out of the command."""
    if len(command) > COMMAND_LIMIT or command.endswith("…") or f"\n{MASK}" in command:
        return False
    return MASK not in command or now == "deny" or was not in ("deny", "ask")


def _can_replay(hook: Hook) -> bool:
    return hook.pure and not hook.matcher.uses("content")
