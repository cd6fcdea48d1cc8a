"""Hookline beside its peers. Each must pass every harmless line and deny every force push."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import chart
from benchmarks.timing import Case, race, table
from benchmarks.workload import FORBIDDEN, HARMLESS, Workload, is_denial, is_pass
from tests.sandbox import wait_for

BIN = Path(sys.executable).parent
# The peers that match text would block the commit message that mentions a force push.
LINES = [line.replace("git push --force", "do that") for line in HARMLESS]

CCHOOKS = """
from cchooks import create_context
c = create_context()
command = c.tool_input.get("command", "")
if "git push" in command and "--force" in command:
    c.output.deny(reason="No force push")
else:
    c.output.exit_success()
"""
AGENTSEAM = """
from agentseam import Decision, run
def handler(event):
    command = event.command or ""
    return Decision.deny("No force push") if "git push" in command and "--force" in command else Decision.allow()
run(handler)
"""
LEFTHOOK = """
output: false
guard:
  jobs:
    - run: "! grep -q 'git push.*--force'"
      use_stdin: true
"""


def sasy_guard(project):
    """With its default profile, and with the daemon started by its own session-start hook."""
    (folder := project.base / "sasy").mkdir()
    for arguments in ["install"], ["enable", folder]:
        subprocess.run([BIN / "sasy-guard", *arguments], env=project.env, check=True, capture_output=True)
    hooks = json.loads((folder / ".claude/settings.json").read_text())["hooks"]
    start = json.dumps(project.claude("SessionStart", source="startup")).encode()
    subprocess.run(hooks["SessionStart"][0]["hooks"][0]["command"], input=start, env=project.env, capture_output=True)
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    call = json.dumps(project.lines(LINES)(0)).encode()
    wait_for(
        lambda: b"not ready" not in subprocess.run(command, input=call, env=project.env, capture_output=True).stdout
    )
    return command


def compare(base):
    project = Workload(base).ready()
    with_cat = Workload(base, "with-cat")
    with_cat.env["HOOKLINE_WORKER_INPUT"] = "cat"
    with_cat.ready()
    rig = Path(os.environ["RIG"])
    project.write("lefthook.yml", LEFTHOOK)
    [lefthook] = BIN.parent.glob("lib/*/site-packages/lefthook/bin/*/lefthook")  # without its Python wrapper
    hookline = project.registered("claude", "PreToolUse")
    contenders = {
        "Hookline": (hookline, {}),
        "Hookline, one-shot": (hookline, {"HOOKLINE_WORKER": "0"}),
        "sasy-guard 0.5.2": (sasy_guard(project), {}),
        "lefthook 2.2.2": (f"{lefthook} run guard --no-auto-install || exit 2", {}),
        "cchooks 0.1.5": (f"{sys.executable} {project.write('../guard_cchooks.py', CCHOOKS)}", {}),
        "agentseam 0.3.5": (f"{sys.executable} {project.write('../guard_agentseam.py', AGENTSEAM)}", {}),
        "cc-safety-net 2.4.5": (
            f"{rig}/node/bin/node {rig}/peers/node_modules/.bin/cc-safety-net hook --coding-cli",
            {},
        ),
    }
    floor = project.floor()
    pairs = {
        name: [
            Case(name, command, project.env | env, project.root, project.lines(lines), check, every)
            for lines, check in ((LINES, is_pass), (FORBIDDEN, is_denial))
            for every in [1 if name in ("Hookline", "sasy-guard 0.5.2") else 7]
        ]
        for name, (command, env) in contenders.items()
    }
    pairs["Hookline, input through cat"] = [
        with_cat.case("", with_cat.lines(lines), check) for lines, check in ((LINES, is_pass), (FORBIDDEN, is_denial))
    ]
    race([floor, *(case for pair in pairs.values() for case in pair)], 700)
    pairs = dict(sorted({floor.name: [floor, floor], **pairs}.items(), key=lambda item: item[1][0].median))
    table(
        ["", "pass, median ms", "deny, median ms", "pass, times the floor", "deny, times the floor", "p99 ms"],
        [
            [name, a.median, b.median, a.median / floor.median, b.median / floor.median, max(a.p99, b.p99)]
            for name, (a, b) in pairs.items()
        ],
    )
    project.stop_workers()
    return chart.draw({name.replace("`", ""): (a.median, b.median) for name, (a, b) in pairs.items()})
