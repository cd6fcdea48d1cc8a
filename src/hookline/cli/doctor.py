"""`hookline doctor`."""

import os
import time
from typing import Any

import click

from hookline.cli.options import json_option
from hookline.cli.output import say, say_json, say_table
from hookline.cli.project import project_dir
from hookline.doctor.agents import AgentStatus
from hookline.doctor.checkup import Checkup, check, check_and_fix, check_hooks_folders
from hookline.doctor.findings import Finding

_YES_NO = {True: "yes", False: "no", None: "-"}
_PROBE_RESULTS = {True: "answers", False: "fails", None: "-"}


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that are safe.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Check that the hooks will run, and explain any problems. Exits with 1 if there is a fault."""
    unusable = check_hooks_folders(os.getcwd())
    if unusable:
        checkup = Checkup([], unusable)
    elif fix:
        checkup = check_and_fix(project_dir())
    else:
        checkup = check(project_dir())
    if as_json:
        say_json(_checkup_json(checkup))
    else:
        _show(checkup)
    if not checkup.ok:
        raise SystemExit(1)


def _checkup_json(checkup: Checkup) -> dict[str, Any]:
    return {
        "ok": checkup.ok,
        "agents": [status._asdict() for status in checkup.agents],
        "findings": [_finding_json(finding) for finding in checkup.findings],
        "fixed": [_finding_json(finding) for finding in checkup.fixed],
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return {**finding._asdict(), "repair": bool(finding.repair)}


def _show(checkup: Checkup) -> None:
    if checkup.agents:
        agent_rows = [_agent_row(status, checkup.has_older_calls) for status in checkup.agents]
        say_table([["AGENT", "INSTALL", "REGISTERED", "TRUSTED", "PROBE", "LAST CALL"], *agent_rows])
        say()
    rows = [["fixed", f"{finding.where}: {finding.text}"] for finding in checkup.fixed]
    for finding in sorted(checkup.findings, key=lambda finding: finding.level):  # faults come first
        rows.append([finding.level, f"{finding.where}: {finding.text}"])
    if not rows:
        say("No problems found.")
    say_table(rows)
    fixable = [finding for finding in checkup.findings if finding.repair]
    if fixable:
        say(f"\n`hookline doctor --fix` can fix {len(fixable)} of these.")


def _agent_row(status: AgentStatus, has_older_calls: bool) -> list[str]:
    last_call = "not lately" if has_older_calls else "never"
    if status.last_seen:
        last_call = time.strftime("%Y-%m-%d %H:%M", time.localtime(status.last_seen))
    probe = _PROBE_RESULTS[status.probe]
    return [status.agent, status.install, _YES_NO[status.registered], _YES_NO[status.trusted], probe, last_call]
