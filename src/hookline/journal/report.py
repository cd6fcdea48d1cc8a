"""One HTML page about the journal. It loads no other file and runs no script."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2

from hookline.base import redact
from hookline.journal.outcome import OUTCOMES, STOPPED, STOPPED_OR_ASKED, audits, outcome_of
from hookline.journal.query import BLOCKING_VERDICTS, clock, masked_again, subject
from hookline.journal.store import HookRecord, Record

MOST_SESSIONS = 50
MOST_ROWS = 200

_TIMELINE_POSITIONS = 1000
# On a timeline, a mark on a higher layer is drawn over those on lower layers.
_LAYERS = {"pass": 0, "asked": 2, **dict.fromkeys(STOPPED, 3)}
_DEFAULT_LAYER = 1


class _Mark(NamedTuple):
    percent: float  # from the left end of the timeline
    record: Record


class _Session(NamedTuple):
    records: list[Record]
    seconds: int
    marks: list[_Mark]


class _Latency(NamedTuple):
    """One hook's row in the table. Times are in milliseconds."""

    name: str
    runs: int
    median: float
    p95: float
    worst: float
    total: float
    blocks: int
    errors: list[str]


class _Person(NamedTuple):
    name: str
    events: int
    stopped: int
    audited: int


def page(
    project_dir: str,
    records: Sequence[Record],
    hooks: Sequence[Mapping[str, Any]] | None,
    people: Mapping[str, str] | None = None,
) -> str:
    """`hooks` are the hooks that the project has now, each with its "name", "event", "file" and "enabled".

    They are not known for a page about several people. Then `people` says whose each record is, by its id.
    """
    people = people or {}
    sessions = _sessions_newest_first([record for record in records if outcome_of(record) != "manual"])
    runs = _runs_by_hook(records)
    latencies = [_latency(name, hook_runs) for name, hook_runs in runs.items()]
    return _template().render(
        project=project_dir,
        records=records,
        outcomes=Counter(map(outcome_of, records)),
        meanings=OUTCOMES,
        errors=sum(len(latency.errors) for latency in latencies),
        stopped=[record for record in reversed(records) if outcome_of(record) in STOPPED_OR_ASKED],
        released=[record for record in reversed(records) if outcome_of(record) in ("approved", "let-go", "manual")],
        audited=[record for record in reversed(records) if audits(record)],
        sessions=[_session(session_records) for session_records in sessions[:MOST_SESSIONS]],
        session_count=len(sessions),
        latencies=sorted(latencies, key=lambda latency: latency.total, reverse=True),
        people=people,
        totals=_totals(records, people),
        audit_counts=Counter((hook["name"], hook["would"]) for record in records for hook in audits(record)),
        knows_hooks=hooks is not None,
        unmatched=[hook for hook in hooks or () if hook["enabled"] and hook["name"] not in runs],
        most_rows=MOST_ROWS,
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hookline.journal", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(
        clock=clock, subject=subject, outcome=outcome_of, audits=audits, masked_again=masked_again, masked=redact.whole
    )
    return environment.get_template("report.html")


def _sessions_newest_first(records: Sequence[Record]) -> list[list[Record]]:
    sessions: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        sessions[record["host"], record["session"]].append(record)
    return sorted(sessions.values(), key=lambda session: session[-1]["time"], reverse=True)


def _totals(records: Sequence[Record], people: Mapping[str, str]) -> list[_Person]:
    totals = []
    for name in sorted(set(people.values())):
        own = [record for record in records if people[record["id"]] == name]
        stopped = [record for record in own if outcome_of(record) in STOPPED_OR_ASKED]
        totals.append(_Person(name, len(own), len(stopped), len(list(filter(audits, own)))))
    return totals


def _runs_by_hook(records: Sequence[Record]) -> dict[str, list[HookRecord]]:
    runs: dict[str, list[HookRecord]] = defaultdict(list)
    for record in records:
        for run in record.get("hooks", ()):
            runs[run["name"]].append(run)
    return runs


def _session(records: list[Record]) -> _Session:
    start = records[0]["time"]
    seconds = records[-1]["time"] - start
    # One mark for each position and outcome, so that a long session does not make a huge page.
    shown: dict[tuple[int, str], Record] = {}
    for record in records:
        position = round((record["time"] - start) / (seconds or 1) * _TIMELINE_POSITIONS)
        shown[position, outcome_of(record)] = record
    marks = [_Mark(100 * position / _TIMELINE_POSITIONS, record) for (position, _), record in shown.items()]
    marks.sort(key=lambda mark: _LAYERS.get(outcome_of(mark.record), _DEFAULT_LAYER))
    return _Session(records, round(seconds), marks)


def _latency(name: str, runs: list[HookRecord]) -> _Latency:
    times = sorted(run["ms"] for run in runs)
    return _Latency(
        name=name,
        runs=len(runs),
        median=statistics.median(times),
        p95=times[int(len(times) * 0.95)],
        worst=times[-1],
        total=sum(times),
        blocks=len([run for run in runs if run["verdict"] in BLOCKING_VERDICTS]),
        errors=[run["error"] for run in runs if "error" in run],
    )
