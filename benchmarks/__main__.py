"""Run through benchmarks/run. Each section prints one table, in Markdown."""

import argparse
import os
import platform
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import agent_run, deploy, features, journal, peers, safety, shell_reader, tasks, teams, undo, windows

SECTIONS = {
    "peers": peers.compare,
    "agent": agent_run.agent_run,
    **features.SECTIONS,
    "deploy": deploy.deploy,
    "tasks": tasks.tasks,
    "safety": safety.safety,
    "undo": undo.undo,
    "teams": teams.teams,
    "windows": windows.windows,
}
SECTIONS |= {"journal": journal.journal, "shell": lambda base: shell_reader.main()}

parser = argparse.ArgumentParser(prog="benchmarks/run")
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(SECTIONS)}")
parser.add_argument("--write", action="store_true", help="redraw docs/latency.svg")
arguments = parser.parse_args()
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    parser.error("the peers call out by default, so start this through benchmarks/run")

names = arguments.sections or list(SECTIONS)
if len(names) > 1:
    # Each gets a seal of its own, which ends what it leaves running. A peer's daemon would keep its port from the next.
    variables = [f"{name}={os.environ[name]}" for name in ("RIG", "HOOKLINE_RIG")]
    options = ["--write"] if arguments.write else []
    for name in names:
        subprocess.run(["scripts/sealed", *variables, sys.executable, "-m", "benchmarks", *options, name], check=True)
else:
    print(f"\n## {names[0]}: Python {platform.python_version()}, {platform.system()} {platform.machine()}\n")
    with tempfile.TemporaryDirectory() as folder:
        chart = SECTIONS[names[0]](Path(folder))
    if chart and arguments.write:
        Path("docs/latency.svg").write_text(chart)
