"""`hookline report`."""

from __future__ import annotations

from typing import Any

import click

from hookline.base import paths, system
from hookline.cli.common import cautious_entry, inspect, project_dir, say
from hookline.cli.listing import survey
from hookline.cli.log import counted, session_option, since_option
from hookline.journal import query, store
from hookline.journal.report import page


@click.command()
@click.option("--output", "-o", metavar="FILE", type=click.Path(dir_okay=False), help="By default, beside the journal.")
@since_option
@session_option
def report(output: str | None, **filters: Any) -> None:
    """Write one HTML page: each session's timeline, what was blocked, and how long each hook takes."""
    folder = project_dir()
    records = list(query.Query(**filters).among(counted(store.read(folder), "Reading")))
    text = page(folder, records, inspect(folder, survey, cautious_entry())["hooks"]).encode(errors="replace")
    if output in ("-", "/dev/stdout"):
        click.echo(text)
        return
    output = output or f"{paths.make(paths.project(folder))}/report.html"  # in the work tree it might get committed
    system.write_atomically(output, text)
    say(f"Wrote {output}")
