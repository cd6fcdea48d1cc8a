"""`hookline replay`."""

from __future__ import annotations

from typing import Any

import click

from hookline.base.errors import HooklineError
from hookline.cli.common import cautious_entry, inspect, json_option, project_dir, say, say_json, say_table
from hookline.cli.log import counted, session_option, since_option
from hookline.doctor import replay as replaying
from hookline.engine.deadlines import Deadlines
from hookline.journal import query, store
from hookline.policy.project import Project


@click.command()
@since_option
@session_option
@json_option
def replay(as_json: bool, **filters: Any) -> None:
    """Run the recorded tool calls past today's command and path rules, and show which verdicts would change."""
    folder = project_dir()

    def look(project: Project, deadlines: Deadlines) -> dict[str, Any]:
        if problems := project.problems():
            raise HooklineError("\n".join(problems))
        records = counted(store.read(folder), "Replaying")
        return replaying.replay(query.Query(**filters).among(records), project, deadlines)

    found = inspect(folder, look, cautious_entry())
    if as_json:
        say_json(found)
        return
    rows = []
    for change in found["changes"]:
        record = change["record"]
        why = f"{', '.join(change['by'])}: {change['reason']}" if change["by"] else ""
        why = why or f"it was stopped by {', '.join(record.get('by', ()))}"
        rows.append([query.clock(record), change["was"], "->", change["now"], f"{query.subject(record)}\n{why}"])
    say_table(rows)
    say(f"{len(rows)} of {found['calls']} recorded calls would get another verdict.", bold=True)
    if found["inexact"]:
        say("These cannot be replayed exactly, as the journal has only a part of the command:")
        records = [each["record"] for each in found["inexact"]]
        say_table([[query.clock(record), record["verdict"], query.subject(record)[:200]] for record in records])
    if found["not_replayed"]:
        say(f"Not replayed, as they run code or need a file's content: {', '.join(found['not_replayed'])}", dim=True)
