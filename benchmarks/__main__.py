"""Run through benchmarks/run. Each section prints one table, in Markdown."""

import argparse
import platform
import socket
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

print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
for name in arguments.sections or SECTIONS:
    with tempfile.TemporaryDirectory() as folder:
        print(f"\n## {name}\n")
        chart = SECTIONS[name](Path(folder))
        if chart and arguments.write:
            Path("docs/latency.svg").write_text(chart)
