"""What the commands share: finding the project, running its code safely, and printing."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.engine.deadlines import Deadlines
from hookline.policy.discovery import find_project
from hookline.policy.project import Project
from hookline.runtime import supervisor

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
COLOURS = {"deny": "red", "ask": "yellow", "allow": "green", "pass": "green", "off": "yellow"}
COLOURS |= {"fault": "red", "warning": "yellow", "fixed": "green"}


def project_dir() -> str:
    if found := find_project("."):
        return found
    raise HooklineError("there is no .hookline/ here or above. Run `hookline init` in your project.")


def cautious_entry() -> str | None:
    """For commands that only look. Loading handlers runs them, which with a user-level install takes trust."""
    return "user" if os.path.exists(paths.user_launcher()) else None


def inspect(folder: str, look: Callable[[Project, Deadlines], Any], entry: str | None = None) -> Any:
    """Load the project as a call from an agent would, deadlines included, and return the JSON that `look` makes."""

    def work(deadlines: Deadlines) -> Any:
        os.dup2(2, 1)  # what hooks print is no part of the command's output
        os.chdir(folder)
        return look(Project(folder, deadlines, entry), deadlines)

    sys.stdout.flush()
    return supervisor.run_for_result(work)


def printable(text: str) -> str:
    """Text from a hook or a model must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda bad: ascii(bad[0])[1:-1], text)


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def complain(text: str) -> None:
    say(f"warning: {text}", fg="yellow", err=True)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Columns that line up. The last may run over several lines."""
    if not rows:
        return
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    margin = "\n" + indent + " " * sum(width + 2 for width in widths)
    for *cells, last in rows:
        padded = [
            (click.style(cell, fg=COLOURS[cell]) if cell in COLOURS else cell) + " " * (width - len(cell))
            for cell, width in zip(cells, widths, strict=True)
        ]
        click.echo((indent + "  ".join([*padded, last.replace("\n", margin)])).rstrip())
