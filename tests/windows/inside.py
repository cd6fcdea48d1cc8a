"""Runs under Windows Python: starts the model, points one real agent at it, and saves what happened.

It is given job.json in the shared folder, whose clone/ it copies to C:.
"""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

from tests.agents import inside
from tests.agents.model import Model

SHARED = Path("Z:/shared")
PROGRAMS = {
    "claude": ["Z:/rig/claude/claude.exe"],
    "gemini": ["Z:/rig/tools/node.exe", "Z:/rig/gemini/node_modules/@google/gemini-cli/bundle/gemini.js"],
}


def main():
    assert len(socket.if_nameindex()) == 1, "the agents call out unless the network is sealed"
    job = json.loads((SHARED / "job.json").read_text())
    project = shutil.copytree(SHARED / "clone", Path(job["project"]))
    model = Model(job["main"], [])
    argv, before_prompt, env = getattr(inside, job["host"])(model.url, Path.home(), project)
    argv = [word.replace("Bash,", "PowerShell,") for word in argv]
    with open(SHARED / "output", "w+", encoding="utf-8", errors="replace") as output:
        done = subprocess.run(
            [*PROGRAMS[job["host"]], *argv, *before_prompt, job["prompt"]],
            cwd=project,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            creationflags=subprocess.CREATE_NO_WINDOW,  # under Wine, a PowerShell with no console does nothing
            timeout=600,
        )
        output.seek(0)
        run = {"code": done.returncode, "output": output.read(), **model.requests}
    files = [file.relative_to(project).as_posix() for file in project.rglob("*")]
    (SHARED / "result.json").write_text(json.dumps([run, files]))


if __name__ == "__main__":
    main()
