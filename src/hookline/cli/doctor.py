"""`hookline doctor`."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

import click

from hookline.base import paths
from hookline.cli.common import cautious_entry, inspect, json_option, project_dir, say, say_json, say_table
from hookline.doctor import agents, hooks
from hookline.doctor.findings import Finding
from hookline.install.setup import Setup, every_host, in_use


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that are safe.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Find out whether the hooks will run, and why not. Exits with 1 if there is a fault."""
    folder = project_dir()
    rows, findings = _examine(folder)
    tried: dict[tuple[str, str], Finding] = {}
    for _ in range(3 if fix else 0):  # one repair can get in the way of another, or bring a new fault to light
        repairs = [(finding, finding.repair) for finding in findings if finding.repair]
        if not repairs:
            break
        for finding, repair in repairs:
            tried[finding.where, finding.text] = finding
            repair()
        rows, findings = _examine(folder)
    left = {(finding.where, finding.text) for finding in findings}
    fixed = [finding for key, finding in tried.items() if key not in left]
    faults = sum(finding.level == "fault" for finding in findings)
    if as_json:
        plain = [[{**each._asdict(), "repair": bool(each.repair)} for each in group] for group in (findings, fixed)]
        say_json({"ok": not faults, "agents": rows, "findings": plain[0], "fixed": plain[1]})
    else:
        _show(rows, findings, fixed)
    raise SystemExit(1 if faults else 0)


def _examine(folder: str) -> tuple[list[dict[str, Any]], list[Finding]]:
    found = inspect(folder, hooks.survey, cautious_entry())
    untrusted, off = found["standing"] in ("unknown", "changed"), os.path.exists(paths.off_switch(folder))
    setups = [Setup(Path(folder))] * os.path.isdir(f"{folder}/.hookline")
    setups += [Setup(Path.home(), user=True)] if cautious_entry() else []
    findings: list[Finding] = []
    rows, seen = [], agents.last_seen(folder)
    for setup in setups:
        findings += agents.check_launcher(setup)
        for host in every_host():
            row, more = agents.check(setup, host, folder, may_run=not off and (setup.user or not untrusted))
            findings += more
            if row["registered"] and not any(each.user for each in setups):
                findings += agents.check_user_settings(setup, host)
            install = "user" if setup.user else "project"
            rows.append({"agent": host.name, "install": install, **row, "last_seen": seen.get(host.name)})
    registered = [host for host in every_host() if any(row["registered"] for row in rows if row["agent"] == host.name)]
    unguarded = [host for host in in_use(Path(folder)) if host not in registered]
    for host in unguarded:
        findings.append(
            Finding("warning", host.title, f"it runs no hooks here. Run `hookline init --host {host.name}`.")
        )
    if not registered:
        findings.append(Finding("fault", "agents", "Hookline is registered with none. Run `hookline init`."))
    if off:
        findings.append(Finding("fault", "Hookline", "it is off in this project. Run `hookline on`."))
    if os.environ.get("HOOKLINE") == "0":
        findings.append(Finding("fault", "Hookline", "HOOKLINE=0 turns it off for agents started here. Unset that."))
    if untrusted:
        text = "its hooks are not trusted as they are, so they were not checked. Run `hookline trust`."
        findings.append(Finding("fault", "this project", text))
    findings += hooks.check(found, folder, registered)
    names = {host.name for host in unguarded}
    return [row for row in rows if row["registered"] or row["agent"] in names], findings


def _show(rows: list[dict[str, Any]], findings: list[Finding], fixed: list[Finding]) -> None:
    words = {True: "yes", False: "no", None: "-"}
    table = [
        [
            *(row["agent"], row["install"], words[row["registered"]], words[row["trusted"]]),
            {True: "answers", False: "fails", None: "-"}[row["probe"]],
            time.strftime("%Y-%m-%d %H:%M", time.localtime(row["last_seen"])) if row["last_seen"] else "never",
        ]
        for row in rows
    ]
    say_table([["AGENT", "INSTALL", "REGISTERED", "TRUSTED", "PROBE", "LAST SEEN FIRING"], *table])
    say()
    listed = [["fixed", f"{each.where}: {each.text}"] for each in fixed]
    listed += [[each.level, f"{each.where}: {each.text}"] for each in sorted(findings, key=lambda each: each.level)]
    say_table(listed or [["Nothing is amiss."]])
    if count := sum(bool(each.repair) for each in findings):
        say(f"\n`hookline doctor --fix` mends {count} of these.")
