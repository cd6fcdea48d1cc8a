"""Printing, for Hookline's commands and for those of packs."""

import json
import os
import re
from collections.abc import Generator, Iterable, Sequence
from typing import Any, TypeVar

import click

T = TypeVar("T")

_COLOURS = {
    "deny": "red",
    "fault": "red",
    "ask": "yellow",
    "off": "yellow",
    "warning": "yellow",
    "allow": "green",
    "pass": "green",
    "fixed": "green",
}
# Control characters other than tab and newline, and those that change the direction of text.
_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_COLUMN_GAP = "  "


def printable(text: str) -> str:
    """Escape control characters, so that text from a hook or a model cannot control the terminal."""
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "", **style: Any) -> None:
    """Print a line. `style` is passed to click.secho."""
    click.secho(printable(text), **style)


def complain(text: str) -> None:
    """Print a warning on stderr."""
    say(f"warning: {text}", fg="yellow", err=True)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print rows with their columns lined up. A cell in the last column may have several lines."""
    if not rows:
        return
    rows = [[printable(cell) for cell in row] for row in rows]
    *widths, _ = [max(map(len, column)) for column in zip(*rows, strict=True)]
    margin = indent + " " * sum(width + len(_COLUMN_GAP) for width in widths)
    for *cells, last in rows:
        say_columns([*cells, last.replace("\n", f"\n{margin}")], widths, indent)


def say_columns(row: Sequence[str], widths: Sequence[int], indent: str = "", gap: str = _COLUMN_GAP) -> None:
    """Print one row. Each cell but the last is padded to its width, and coloured if it is a word such as "deny"."""
    *cells, last = [printable(cell) for cell in row]
    padded = [_coloured(cell) + " " * (width - len(cell)) for cell, width in zip(cells, widths, strict=True)]
    click.echo((indent + gap.join([*padded, last])).rstrip())


def _coloured(word: str) -> str:
    if word in _COLOURS:
        return click.style(word, fg=_COLOURS[word])
    return word


def shorten(text: str, limit: int, ending: str = "…") -> str:
    if len(text) <= limit:
        return text
    return text[: limit - len(ending)] + ending


def with_progress(events: Iterable[T], label: str) -> Generator[T, None, None]:
    """Yield the events, and show a running count if stderr is a terminal."""
    is_terminal = os.isatty(2)
    shown = ""
    try:
        for count, event in enumerate(events, 1):
            if is_terminal and count % 200 == 0:
                shown = f"{label}: {count:,} events"
                os.write(2, f"\r{shown}".encode())
            yield event
    finally:
        if shown:
            os.write(2, f"\r{' ' * len(shown)}\r".encode())
