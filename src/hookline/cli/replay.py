"""`hookline replay`."""

from functools import partial
from typing import Any

import click

from hookline.base.errors import HooklineError
from hookline.cli.options import json_option, session_option, since_option
from hookline.cli.output import say, say_json, say_table, with_progress
from hookline.cli.project import project_dir
from hookline.doctor.loading import run_with_project, trusted_layers_only
from hookline.doctor.replay import Change, Replay, replay_calls
from hookline.engine.deadlines import Deadlines
from hookline.journal import query, store
from hookline.journal.query import Query
from hookline.policy.project import Project


@click.command()
@since_option
@session_option
@json_option
def replay(as_json: bool, **filters: Any) -> None:
    """Check the recorded tool calls against the current rules.

    This shows which verdicts would change. Handlers and scripts are not run.
    """
    work = partial(_replay_journal, Query(**filters))
    result = run_with_project(project_dir(), work, Replay, trusted_layers_only())
    if as_json:
        say_json(_replay_json(result))
    else:
        _show(result)


def _replay_journal(wanted: Query, project: Project, deadlines: Deadlines) -> Replay:
    if project.broken_hooks:
        raise HooklineError("\n".join(project.problems()))
    lines = with_progress(store.lines(project.folder), "Replaying")
    return replay_calls(lines, wanted, project, deadlines)


def _replay_json(result: Replay) -> dict[str, Any]:
    replayed = {
        "calls": result.calls,
        "changes": [change._asdict() for change in result.changes],
        "inexact": [change._asdict() for change in result.inexact],
        "not_replayed": result.not_replayed,
    }
    if result.audited:
        replayed["audited"] = [change._asdict() for change in result.audited]
    return replayed


def _show(result: Replay) -> None:
    say_table([_row(change) for change in result.changes])
    say(f"{len(result.changes)} of {result.calls} recorded calls would get another verdict.", bold=True)
    if result.inexact:
        say("These calls cannot be replayed exactly, because the journal lacks a part of what the rules look at:")
        say_table([_short_row(change) for change in result.inexact])
    if result.audited:
        say(f"Hooks in audit mode would change {len(result.audited)} calls if they were enforced:", fg="magenta")
        say_table([_row(change) for change in result.audited])
    if result.not_replayed:
        names = ", ".join(result.not_replayed)
        say(f"These hooks were not replayed, because they run code or need a file's content: {names}", dim=True)


def _short_row(change: Change) -> list[str]:
    return [query.clock(change.record), change.was, "->", change.now, query.subject(change.record)[:200]]


def _row(change: Change) -> list[str]:
    if change.by:
        why = f"{', '.join(change.by)}: {change.reason}"
    elif change.was == "rewrite":
        why = "no hook rewrites it any more"
    else:
        why = f"it was stopped by {', '.join(change.record.get('by', ()))}"
    return [query.clock(change.record), change.was, "->", change.now, f"{query.subject(change.record)}\n{why}"]
