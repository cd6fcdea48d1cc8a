"""`log`, `replay`, `report` and `doctor` on a full journal."""

import json

from benchmarks.timing import Case, race, table
from benchmarks.workload import HARMLESS, Workload
from hookline.journal import store
from tests.sandbox import HOOKLINE

EVENTS = 100_000
COMMANDS = ("log", "log --json", "replay", "report", "doctor")


def _recorded(base, distinct):
    """Real records of calls and their results, copied with other numbers in their lines."""
    project = Workload(base, str(distinct)).ready()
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
    projects = _recorded(base, 5000), _recorded(base, EVENTS // 2)
    pairs = [[Case(line, f"{HOOKLINE} {line}", each.env, each.root) for each in projects] for line in COMMANDS]
    race([case for pair in pairs for case in pair], 1, warm_ups=0)
    rows = [[f"`{a.name}`", a.median / 1000, b.median / 1000] for a, b in pairs]
    table(["100,000 events", "5,000 different lines, s", "50,000, s"], rows)
