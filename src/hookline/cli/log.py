"""`hookline log`."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Any

import click

from hookline import hosts
from hookline.base import paths, redact
from hookline.base.errors import HooklineError
from hookline.cli.common import COLOURS, complain, printable, project_dir, say
from hookline.journal import query, store
from hookline.journal.query import Query
from hookline.journal.store import Record
from hookline.model.event_types import EVENTS


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    return query.moment(text) if text else None


since_option = click.option("--since", metavar="TIME", callback=_moment, help="From then on: 30m, 2h, 7d or a date.")
session_option = click.option("--session", metavar="ID", help="Only this session; the start of its id is enough.")


@click.command()
@session_option
@click.option("--host", "--agent", type=click.Choice(hosts.NAMES), help="Only this agent.")
@click.option("--event", type=click.Choice(list(EVENTS)), metavar="EVENT", help="Only this event.")
@click.option("--hook", metavar="NAME", help="Only where this hook ran. It may be a glob.")
@click.option("--verdict", type=click.Choice(query.VERDICTS), help="Only this verdict; with --hook, that hook's.")
@since_option
@click.option("--until", metavar="TIME", callback=_moment, help="Up to then.")
@click.option("--last", "-n", type=click.IntRange(0), metavar="N", help="Only the last N. [100, or all with --json]")
@click.option("--follow", "-f", is_flag=True, help="Go on with new events as they come.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object on each line.")
@click.option("--prints", is_flag=True, help="Show instead what the hooks have printed.")
@click.option("--otlp", is_flag=True, help="Send instead what is new to the collector that the OTEL_ variables name.")
def log(last: int | None, follow: bool, as_json: bool, prints: bool, otlp: bool, **filters: Any) -> None:
    """Show the events that Hookline has handled, and what each hook said."""
    folder, wanted = project_dir(), Query(**filters)
    if (otlp or prints) and any(wanted):
        raise HooklineError("--otlp and --prints take no filters.")
    if prints:
        with open(paths.make(paths.project(folder)) + "/hooks.log", "a+", errors="replace") as file:
            file.seek(0)
            text = file.read().rstrip()  # a handler's child process writes to it unmasked
            say(redact.secrets(text, len(text)) or "The hooks have printed nothing.")
        return
    if otlp:
        _ship(folder, follow)
        return
    show = (lambda record: click.echo(json.dumps(record))) if as_json else _show
    most = 100 if last is None and not as_json else last
    cursor: store.Cursor = {}
    newest = list(store.read(folder, cursor))[::-1] if follow else store.newest_first(folder)
    with closing(counted(newest, "Reading")) as records:
        found = list(islice(wanted.among(records), None if most is None else most + 1))
    if most is not None and len(found) > most and last is None:
        say(f"The last {most}; --last N shows more.", dim=True, err=True)
    for record in reversed(found[:most]):
        show(record)
    if not (found or follow or as_json):
        say("No event fits." if any(wanted) else "Nothing has been recorded. `hookline doctor` looks into why.")
    while follow:
        for record in wanted.among(store.read(folder, cursor)):
            show(record)
        time.sleep(0.2)


def counted(records: Iterable[Record], doing: str) -> Generator[Record, None, None]:
    """The same records, with a running count on the terminal if there is one."""
    shown, terminal = "", os.isatty(2)
    try:
        for count, record in enumerate(records, 1):
            if terminal and count % 200 == 0:
                shown = f"{doing}: {count:,} events"
                os.write(2, f"\r{shown}".encode())
            yield record
    finally:
        if shown:
            os.write(2, f"\r{' ' * len(shown)}\r".encode())


def _show(record: Record) -> None:
    verdict = click.style(record["verdict"], fg=COLOURS.get(record["verdict"])) + " " * (7 - len(record["verdict"]))
    head = f"{query.clock(record)}  {record['host']:8} {record['session'][:8]:8}  {record['event']:14}"
    about = printable(query.subject(record)).replace("\n", "\\n")
    click.echo(f"{head} {verdict} {about if len(about) <= 200 else about[:199] + '…'}".rstrip())
    for step in record.get("hooks", ()):
        said = step.get("error") or (record.get("reason", "") if step["name"] in record.get("by", ()) else "")
        verdict = "failed" if "error" in step else step["verdict"]
        say(f"{'':21}{step['name']}: {verdict}, {step['ms']:.1f} ms{said and '. '}{said}", dim=not said)


def _ship(folder: str, follow: bool) -> None:
    try:
        from hookline.journal.otlp import Shipper
    except ImportError:
        raise HooklineError("this needs the otlp extra. In Hookline's checkout, run: pip install '.[otlp]'") from None
    shipper = Shipper(folder)
    if not follow:
        say(f"Sent {shipper.ship()} records.")
    while follow:
        try:
            shipper.ship()
        except HooklineError as error:
            complain(str(error))
        time.sleep(2)
