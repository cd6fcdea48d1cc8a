"""`hookline report`."""

import gc
import os
from typing import Any

import click

from hookline.base import paths, system
from hookline.cli.options import session_option, since_option
from hookline.cli.output import say, with_progress
from hookline.cli.project import project_dir
from hookline.doctor.hook_list import load_hook_list
from hookline.journal import store
from hookline.journal.exports import read_exports
from hookline.journal.query import Query
from hookline.journal.report import page


@click.command()
@click.argument("exports", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="The file to write, or - for stdout. The default is report.html next to the journal.",
)
@since_option
@session_option
def report(exports: tuple[str, ...], output: str | None, **filters: Any) -> None:
    """Write an HTML report of the recorded events.

    It shows each session's timeline, what was blocked, and how long each hook takes. With EXPORTS, it is about those
    files and not this project's journal. Each person makes one with `hookline log --json > NAME.jsonl`.
    """
    wanted = Query(**filters)
    if exports:
        records, people = read_exports(exports)
        text = page("team", list(wanted.among(records)), None, people)
        default_folder = paths.root()
    else:
        folder = project_dir()
        hooks = [hook._asdict() for hook in load_hook_list(folder).hooks]
        gc.disable()  # it would go through the records again and again, and free nothing
        records = list(wanted.among(with_progress(store.read(folder), "Reading")))
        text = page(folder, records, hooks)
        default_folder = paths.project(folder)
    html = text.encode(errors="replace")
    if output in ("-", "/dev/stdout"):
        click.echo(html)
        return
    if not output:  # not in the project, where it might be committed
        output = os.path.join(paths.make(default_folder), "report.html")
    system.write_atomically(output, html)
    say(f"Wrote {output}")
