"""`hookline report`."""

import os
from typing import Any

import click

from hookline.base import paths, system
from hookline.cli.options import session_option, since_option
from hookline.cli.output import say, with_progress
from hookline.cli.project import project_dir
from hookline.doctor.hook_list import load_hook_list
from hookline.journal import store
from hookline.journal.query import Query
from hookline.journal.report import page


@click.command()
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="The file to write, or - for stdout. The default is report.html next to the journal.",
)
@since_option
@session_option
def report(output: str | None, **filters: Any) -> None:
    """Write an HTML report of the recorded events.

    It shows each session's timeline, what was blocked, and how long each hook takes.
    """
    folder = project_dir()
    records = list(Query(**filters).among(with_progress(store.read(folder), "Reading")))
    hooks = [hook._asdict() for hook in load_hook_list(folder).hooks]
    html = page(folder, records, hooks).encode(errors="replace")
    if output in ("-", "/dev/stdout"):
        click.echo(html)
        return
    if not output:  # not in the project, where it might be committed
        output = os.path.join(paths.make(paths.project(folder)), "report.html")
    system.write_atomically(output, html)
    say(f"Wrote {output}")
