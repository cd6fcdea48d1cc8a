"""A project with an app, the real `cxas`, and a stand-in for the platform."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
RESOURCE = "projects/demo-proj/locations/us/apps/bike-123"
APP = "cxas_app/Bike_Desk"
PUSH = f"cxas push --app-dir {APP} --to {RESOURCE}"
INSTRUCTION = "agents/front_desk/instruction.txt"
AGENT = "agents/front_desk/front_desk.json"
TOOL = "tools/count_bikes/python_function/python_code.py"


class Platform:
    def __init__(self, project, venv):
        self.project, self.state, self.venv = project, project.base / "studio", venv
        self.remote, self.local = self.state / "demo-proj/us/bike-123", project.root / APP
        shutil.copytree(HERE / "bike-desk", project.root, dirs_exist_ok=True)
        shutil.copytree(self.local, self.remote)
        self.program(project.base / "bin/cxas", "cxas")
        project.env["PATH"] = f"{project.base}/bin:/usr/bin:/bin"
        # If a fault ever runs cxas without its seal, it still looks for no credentials and calls no other machine.
        project.env.update(NO_GCE_CHECK="True", CXAS_OAUTH_TOKEN="dummy", CES_TRANSPORT="rest")
        project.env["CES_API_ENDPOINT"] = "http://127.0.0.1:1"

    def program(self, path, name):
        """Each run of the real program gets a sealed network of its own, with the stand-in in it."""
        sealed = [HERE.parents[2] / "scripts/sealed", f"HOME={self.project.home}", sys.executable, HERE / "studio.py"]
        line = shlex.join(map(str, [*sealed, self.state, self.venv / "bin" / name]))
        self.project.write(path, f'#!/bin/sh\nexec {line} "$@"\n', 0o755)

    def run(self, line):
        """Run a line that the hooks have let through, and give the hooks its result."""
        done = subprocess.run(
            line, shell=True, cwd=self.project.root, env=self.project.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return self.project.shell(line, event="post-tool", tool_response={"stdout": done.stdout})

    def seen(self):
        """Take the first record, as a first sync does."""
        self.project.hookline("deploy", "sync")


def add(file, text, first=False):
    file.write_text(text + "\n" + file.read_text() if first else file.read_text() + text + "\n")


def swap(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
