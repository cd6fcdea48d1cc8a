"""Run recorded tool calls past today's rules, with no side effects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from hookline import facts
from hookline.engine import Engine
from hookline.event import Event
from hookline.hooks.hook import Hook
from hookline.hooks.index import Index
from hookline.journal.mask import MASK
from hookline.journal.record import COMMAND_LIMIT
from hookline.journal.store import Record
from hookline.project import Project
from hookline.watch import Watch

_DECISIONS = ("deny", "ask", "allow")


def replay(records: Iterable[Record], project: Project, watch: Watch) -> dict[str, Any]:
    """Only the hooks that just look at a command or a path are run. What the others said then is taken to stand."""
    hooks = project.index["pre-tool"].hooks
    index = Index(list(filter(_can_replay, hooks)))
    others = {hook.name for hook in hooks if not _can_replay(hook)}
    calls = 0
    changes: list[dict[str, Any]] = []
    inexact: list[dict[str, Any]] = []
    known: dict[str, tuple[str, str, tuple[str, ...]]] = {}
    for record in records:
        if record["event"] != "pre-tool" or "tool" not in record:
            continue
        calls += 1
        key = repr([record.get(name) for name in ("host", "tool", "command", "paths", "cwd", "branch")])
        if key not in known:
            known[key] = watch.guard("replaying", 30, lambda record=record: _judge(record, project, index))  # type: ignore[misc]
        decision, reason, by = known[key]
        standing = [each["verdict"] for each in record.get("hooks", ()) if each["name"] in others]
        now = next((each for each in _DECISIONS[:2] if each in (decision, *standing)), decision or "pass")
        was = record["verdict"] if record["verdict"] in _DECISIONS else "pass"
        if now == "pass" and was == "allow" and "allow" in standing:
            continue
        if now != was and record.get("hooks", [{}])[-1].get("name") != "hookline":  # which is a fault, not a rule
            listed = changes if _is_telling(record.get("command", ""), was, now) else inexact
            listed.append({"record": record, "was": was, "now": now, "reason": reason, "by": by})
    return {"calls": calls, "changes": changes, "inexact": inexact, "not_replayed": sorted(others)}


def _is_telling(command: str, was: str, now: str) -> bool:
    """Whether another verdict must be down to the rules, and not to what the journal left out of the command."""
    if len(command) > COMMAND_LIMIT or command.endswith("…") or f"\n{MASK}" in command:
        return False
    return MASK not in command or now == "deny" or was not in ("deny", "ask")


def _can_replay(hook: Hook) -> bool:
    return hook.pure and not hook.matcher.uses("content")


def _judge(record: Record, project: Project, index: Index) -> tuple[str, str, tuple[str, ...]]:
    tool_input = {"command": record.get("command", "")} if record["tool"] == "Bash" else {"paths": record.get("paths")}
    told = {"host": record["host"], "cwd": record["cwd"], "tool_name": record["tool"], "tool_input": tool_input}
    event = facts.complete(Event("pre-tool", project_dir=project.folder, **told), project.wrappers)
    try:
        verdict = Engine(Watch()).judge(event.replace(branch=record.get("branch", "")), index)
    except ValueError as error:  # the line is past the shell reader's limits
        return "deny", str(error), ()
    return verdict.decision, verdict.reason, verdict.by
