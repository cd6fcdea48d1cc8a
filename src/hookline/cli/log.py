"""`hookline log`."""

import gc
import json
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import Any

import click

from hookline import hosts
from hookline.base import paths, redact
from hookline.base.errors import HooklineError
from hookline.cli.options import parse_time, session_option, since_option
from hookline.cli.output import complain, printable, say, shorten, with_progress
from hookline.cli.project import project_dir
from hookline.journal import actions, query, store
from hookline.journal.outcome import OUTCOMES, STOPPED, outcome_of
from hookline.journal.query import Query
from hookline.journal.store import HookRecord, Record
from hookline.model.event_types import EVENTS

DEFAULT_COUNT = 100
FOLLOW_INTERVAL = 0.2  # seconds
SEND_INTERVAL = 2
_HOOK_INDENT = " " * 21  # a hook's line starts under the agent's name
_OUTCOME_WIDTH = 9
_SUBJECT_LIMIT = 200
_COLOURS = {
    **dict.fromkeys(STOPPED, "red"),
    **dict.fromkeys(("waiting", "asked", "let-go"), "yellow"),
    **dict.fromkeys(("approved", "allowed", "pass"), "green"),
    "audited": "magenta",
    "manual": "cyan",
}


@click.command()
@session_option
@click.option("--host", "--agent", type=click.Choice(hosts.NAMES), help="Only events from this agent.")
@click.option(
    "--event", type=click.Choice([*EVENTS, *actions.ACTIONS]), metavar="EVENT", help="Only this kind of event."
)
@click.option("--hook", metavar="NAME", help="Only events where this hook ran. NAME can be a glob.")
@click.option(
    "--verdict",
    type=click.Choice(query.VERDICTS),
    help="Only events where the hooks said this. With --hook, it is that hook's verdict.",
)
@click.option("--outcome", type=click.Choice(list(OUTCOMES)), help="Only events that ended in this way.")
@since_option
@click.option("--until", metavar="TIME", callback=parse_time, help="Only events before this time.")
@click.option(
    "--last",
    "-n",
    type=click.IntRange(0),
    metavar="N",
    help=f"Only the last N events. The default is {DEFAULT_COUNT}, or all of them with --json.",
)
@click.option("--follow", "-f", is_flag=True, help="Keep running, and show new events as they happen.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object on each line.")
@click.option("--prints", is_flag=True, help="Show what the hooks have printed, instead of the events.")
@click.option("--otlp", is_flag=True, help="Send new events to the OpenTelemetry collector set in the OTEL_ variables.")
def log(last: int | None, follow: bool, as_json: bool, prints: bool, otlp: bool, **filters: Any) -> None:
    """Show the recorded events, how each one ended, and each hook's verdict."""
    folder = project_dir()
    wanted = Query(**filters)
    if prints and any(wanted):
        raise HooklineError("--prints cannot be used with filters. Remove the filters.")
    if otlp and any(wanted._replace(since=None)):
        raise HooklineError("--otlp cannot be used with filters other than --since. Remove them.")
    if prints:
        _show_hook_output(folder)
    elif otlp:
        _send_to_collector(folder, follow, wanted.since)
    elif follow:
        _follow(folder, wanted, last, as_json)
    else:
        gc.disable()  # it would go through the records again and again while they are read, and free nothing
        shown = _show_latest(store.newest_first(folder), wanted, last, as_json)
        if not shown and not as_json:
            _explain_empty(wanted)


def _show_latest(newest_first: Iterable[Record], wanted: Query, last: int | None, as_json: bool) -> bool:
    """Show the latest events that match, oldest first. Returns whether any event matches."""
    limit = last
    if last is None and not as_json:
        limit = DEFAULT_COUNT
    to_read = None if limit is None else limit + 1  # one more, to find out whether any are left out
    with closing(with_progress(newest_first, "Reading")) as records:
        found = list(islice(wanted.among(records), to_read))
    if last is None and len(found) == to_read:
        say(f"These are the last {limit} events. Use --last N to see more.", dim=True, err=True)
    _show(reversed(found[:limit]), as_json)
    return bool(found)


def _explain_empty(wanted: Query) -> None:
    if any(wanted):
        say("No events match these filters.")
    else:
        say("No events have been recorded. Run `hookline doctor` to find out why.")


def _follow(folder: str, wanted: Query, last: int | None, as_json: bool) -> None:
    cursor: store.Cursor = {}
    so_far = list(store.read(folder, cursor))
    _show_latest(reversed(so_far), wanted, last, as_json)
    while True:
        _show(wanted.among(store.read(folder, cursor)), as_json)
        time.sleep(FOLLOW_INTERVAL)


def _show(records: Iterable[Record], as_json: bool) -> None:
    if as_json:
        sys.stdout.writelines(f"{json.dumps(record)}\n" for record in records)
        sys.stdout.flush()
        return
    for record in records:
        _show_event(record)


def _show_event(record: Record) -> None:
    start = f"{query.clock(record)}  {record['host']:8} {record['session'][:8]:8}  {record['event']:14}"
    subject = printable(query.subject(record)).replace("\n", "\\n")
    outcome = outcome_of(record)
    coloured = click.style(printable(outcome), fg=_COLOURS.get(outcome)) + " " * (_OUTCOME_WIDTH - len(outcome))
    click.echo(f"{printable(start)} {coloured} {shorten(subject, _SUBJECT_LIMIT)}".rstrip())
    for step in record.get("hooks", ()):
        _show_hook(step, record)
    for warning in record.get("warnings", ()):
        say(f"{_HOOK_INDENT}warning: {warning}")
    if "approval" in record:
        say(f"{_HOOK_INDENT}To approve it: hookline approve {record['approval']}")


def _show_hook(step: HookRecord, record: Record) -> None:
    if "would" in step:
        line = f"{step['name']}: AUDIT, would {step['would']}, {step['ms']:.1f} ms. {step.get('reason', '')}"
        say(_HOOK_INDENT + line.rstrip(), fg=_COLOURS["audited"])
        return
    verdict = "failed" if "error" in step else step["verdict"]
    line = f"{_HOOK_INDENT}{step['name']}: {verdict}, {step['ms']:.1f} ms"
    explanation = step.get("error")
    if not explanation and step["name"] in record.get("by", ()):
        explanation = record.get("reason")
    if explanation:
        say(f"{line}. {explanation}")
    else:
        say(line, dim=True)


def _show_hook_output(folder: str) -> None:
    paths.make(paths.project(folder))
    with open(paths.log(folder), "a+", errors="replace") as file:
        file.seek(0)
        text = file.read().rstrip()
    # A program that a handler starts writes straight to this file, so its secrets have not been masked yet.
    say(redact.whole(text) or "The hooks have not printed anything.")


def _send_to_collector(folder: str, follow: bool, since: float | None) -> None:
    try:
        from hookline.journal.otlp import CollectorUnavailableError, Shipper  # it needs an optional extra
    except ImportError:
        raise HooklineError("--otlp needs the otlp extra. In Hookline's checkout, run: pip install '.[otlp]'") from None
    shipper = Shipper(folder, complain)
    if not follow:
        say(f"Sent {shipper.ship(since)} records.")
        if shipper.has_lost_records:
            raise HooklineError("not every record reached the collector.")
        return
    while True:
        try:
            shipper.ship(since)
            since = None
        except CollectorUnavailableError as error:
            complain(str(error))
        time.sleep(SEND_INTERVAL)
