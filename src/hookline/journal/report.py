"""One HTML page about the journal, which needs nothing but itself and runs no script."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import jinja2

from hookline.journal.query import clock, subject
from hookline.journal.store import Record

MOST_SESSIONS, MOST_ROWS = 50, 200


def page(project_dir: str, records: Sequence[Record], hooks: Sequence[dict[str, Any]]) -> str:
    """`hooks` are those that the project has today."""
    sessions: dict[tuple[str, str], list[Record]] = defaultdict(list)
    steps: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        sessions[record["host"], record["session"]].append(record)
        for step in record.get("hooks", ()):
            steps[step["name"]].append(step)
    stopped = [record for record in records if record["verdict"] in ("deny", "ask")]
    newest = sorted(sessions.values(), key=lambda each: -each[-1]["time"])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hookline.journal", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"clock": clock, "subject": subject}
    return environment.get_template("report.html").render(
        project=project_dir,
        records=records,
        verdicts=Counter(record["verdict"] for record in records),
        errors=sum("error" in step for each in steps.values() for step in each),
        stopped=stopped[::-1],
        sessions=[_session(each) for each in newest[:MOST_SESSIONS]],
        session_count=len(sessions),
        latencies=sorted((_latency(name, each) for name, each in steps.items()), key=lambda row: -row["total"]),
        unmatched=[hook for hook in hooks if hook["enabled"] and hook["name"] not in steps],
        most_rows=MOST_ROWS,
    )


def _session(records: list[Record]) -> dict[str, Any]:
    start, span = records[0]["time"], records[-1]["time"] - records[0]["time"]
    # One mark for each place and verdict, with those that matter drawn last.
    marks = {(round((each["time"] - start) / (span or 1) * 1000), each["verdict"]): each for each in records}
    order = sorted(marks, key=lambda mark: {"pass": 0, "ask": 2, "deny": 3}.get(mark[1], 1))
    return {"records": records, "seconds": round(span), "marks": [(x / 10, marks[x, verdict]) for x, verdict in order]}


def _latency(name: str, steps: list[Record]) -> dict[str, Any]:
    times = sorted(step["ms"] for step in steps)
    return {
        "name": name,
        "runs": len(times),
        "median": statistics.median(times),
        "p95": times[int(len(times) * 0.95)],
        "worst": times[-1],
        "total": sum(times),
        "stops": sum(step["verdict"] in ("deny", "ask") for step in steps),
        "errors": [step["error"] for step in steps if "error" in step],
    }
