"""`log`, `replay`, `report` and `doctor` on an empty journal and on full ones."""

import json

from benchmarks.timing import Case, race, table
from benchmarks.workload import HARMLESS, Workload
from hookline.journal import store
from tests.sandbox import HOOKLINE

EVENTS = 100_000
COMMANDS = ("log", "log --json", "replay", "report", "doctor")


def _project(base, name):
    """Gemini CLI is registered and never calls, so `doctor` looks for its last call as far back as it ever does."""
    return Workload(base, name, init=("--host", "gemini")).ready()


def _recorded(base, distinct):
    """Real records of calls and their results, copied with other numbers in their lines."""
    project = _project(base, str(distinct))
    lines = [line.replace("{n}", "7654321") for line in HARMLESS]
    for n in range(len(lines)):
        for native in "PreToolUse", "PostToolUse":
            project.send("claude", native, project.lines(lines, native)(n))
    samples = project.journal(2 * len(lines))
    project.stop_workers()
    with project._at_home():
        for n in range(EVENTS):
            record = samples[n % len(samples)] | {"id": f"{n:016x}", "session": f"s{n // 500}"}
            store.append(str(project.root), [json.loads(json.dumps(record).replace("7654321", str(n // 2 % distinct)))])
        assert sum(1 for _ in store.read(str(project.root))) >= EVENTS
    return project


def journal(base):
    projects = _project(base, "empty"), _recorded(base, 5000), _recorded(base, EVENTS // 2)
    rows = []
    for line in COMMANDS:
        cases = [Case(line, f"{HOOKLINE} {line}", each.env, each.root) for each in projects]
        race(cases, 5 if line == "doctor" else 1, warm_ups=0)
        rows.append([f"`{line}`", *(case.median / 1000 for case in cases)])
    table(["", "empty journal, s", "100,000 events, 5,000 different lines", "50,000"], rows)
