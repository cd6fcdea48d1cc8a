"""A call under Wine, beside a PowerShell and a Python that do nothing. Wine's times are not those of real Windows."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.timing import table
from tests.sandbox import POWERSHELL, Sandbox

ROUNDS = 7


def windows(base):
    """On Linux: run this module under Wine."""
    wine = Path(__file__).parents[1] / "scripts/wine"
    done = subprocess.run([wine, "python", "-m", "benchmarks.windows"], input=b"", stdout=subprocess.PIPE, check=True)
    print(done.stdout.decode().replace("\r\n", "\n"), end="")


def _under_wine():
    project = Sandbox(Path(tempfile.mkdtemp()))
    project.hookline("init", "--host", "claude")
    payload = project.payload("claude", "PreToolUse", tool_name="PowerShell", tool_input={"command": "npm test"})

    def call(**options):
        reply = project.run("claude", "PreToolUse", json.dumps(payload).encode(), **options)
        assert reply.silent, reply

    def start(*argv, flags=0):
        subprocess.run(argv, input=b"", capture_output=True, check=True, creationflags=flags)

    cases = {
        "Python, doing nothing": lambda: start(sys.executable, "-c", ""),
        "PowerShell, doing nothing": lambda: start(*POWERSHELL, "-c", "exit 0", flags=subprocess.CREATE_NO_WINDOW),
        "`hookline launch` alone": call,
        "The whole entry, in PowerShell": lambda: call(shell=POWERSHELL),
    }
    times = {name: [] for name in cases}
    cpu_times = {name: [] for name in cases}
    for _ in range(1 + ROUNDS):  # the first round fills the caches
        for name, case in cases.items():
            cpu_before = _cpu_time()
            started = time.perf_counter()
            case()
            times[name].append((time.perf_counter() - started) * 1000)
            cpu_times[name].append(_cpu_time() - cpu_before)
    rows = [[name, *(round(statistics.median(each[name][1:])) for each in (times, cpu_times))] for name in cases]
    table(["Under Wine", "median ms", "median CPU ms"], rows)


def _cpu_time():
    """In ms, of every process that Linux has run in the seal, Wine's server included."""
    ticks = 0
    for name in filter(str.isdigit, os.listdir("Z:/proc")):
        with suppress(OSError), open(f"Z:/proc/{name}/stat", "rb", buffering=0) as file:
            ticks += sum(map(int, file.read(4096).rpartition(b")")[2].split()[11:15]))
    return ticks * 10


if __name__ == "__main__":
    _under_wine()
