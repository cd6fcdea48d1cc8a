"""`hookline readonly`, which says why a line is not approved."""

import os
from collections.abc import Iterator

import click

from hookline import pack_options, project_dir, say, work_dir
from hookline.packs.readonly import Options
from hookline.packs.readonly.judge import why_not


@click.command()
@click.argument("line")
def readonly(line: str) -> None:
    """Say whether the readonly pack would approve a shell line, and if not, why. The line is not run."""
    project, cwd = str(project_dir()), os.getcwd()
    settings = pack_options(project, "readonly")
    reason = why_not(line, cwd, work_dir(project, cwd), settings or Options(), os.environ)
    say(f"Not approved: {reason}." if reason else "It only reads.")
    if settings is None:
        say("The pack is off. To turn it on, run `hookline init --pack readonly`.")


def commands() -> Iterator[click.Command]:
    yield readonly
