"""The time that hooks add to a run of the real Claude Code, whose scripted model answers at once."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import FLOOR, table
from benchmarks.workload import Workload
from tests.agents.model import MAIN

CALLS = 100
ROUNDS = 9


def _before_and_after(command):
    entry = [{"hooks": [{"type": "command", "command": command}]}]
    return {"hooks": {"PreToolUse": entry, "PostToolUse": entry}}


def _seconds(project, settings):
    rig = Path(os.environ["RIG"])
    [claude] = rig.glob("claude/node_modules/@anthropic-ai/claude-code-linux-*64/claude")
    project.write(".claude/settings.json", json.dumps(settings))
    (done := project.root / "done.txt").unlink(missing_ok=True)
    job = {
        "host": "claude",
        "program": str(claude),
        "arguments": [],
        "cautious": False,
        "project": str(project.root),
        "cwd": str(project.root),
        "env": project.env | {"SHELL": "/bin/bash"},
        "prompt": f"{MAIN} go",
        "main": [("Bash", {"command": f"echo {n} >> done.txt", "description": "work"}) for n in range(CALLS)],
        "sub": [None],
    }
    argv = [sys.executable, "-m", "tests.agents.inside"]
    started = time.perf_counter()
    subprocess.run(argv, input=json.dumps(job).encode(), stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - started
    if not done.exists() or len(done.read_text().split()) != CALLS:
        raise SystemExit("Claude Code did not make all of its calls")
    return seconds


def agent_run(base):
    project = Workload(base).ready()
    hookline = json.loads(project.read(".claude/settings.json"))
    peers.sasy_guard(project)
    setups = {
        "no hooks": {},
        "`cat`, before and after each call": _before_and_after(FLOOR),
        "Hookline, at every event": hookline,
        "sasy-guard, as it registers itself": json.loads((base / "sasy/.claude/settings.json").read_text()),
    }
    times, chance = {name: [] for name in setups}, random.Random(0)
    _seconds(project, hookline)  # Claude Code's first run in a home folder takes longer
    for _ in range(ROUNDS):
        for name in chance.sample(list(setups), len(setups)):
            times[name].append(_seconds(project, setups[name]))
    # Runs differ by as much as hooks add. Other work on the machine only ever adds time, so the fastest run is used.
    fastest = {name: min(each) for name, each in times.items()}
    rows = [[name, best, best - fastest["no hooks"], statistics.median(times[name])] for name, best in fastest.items()]
    table([f"Claude Code, {CALLS} shell calls", "fastest run, s", "added, s", "median run, s"], rows)
    project.stop_workers()
