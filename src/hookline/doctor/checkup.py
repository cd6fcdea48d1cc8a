"""Run all of the checks of `hookline doctor`, and apply their repairs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hookline.base import paths
from hookline.doctor import agents, project_hooks
from hookline.doctor.agents import AgentStatus
from hookline.doctor.findings import Finding
from hookline.doctor.loading import has_user_install, is_untrusted, run_with_project, trusted_layers_only
from hookline.hosts.base import Host
from hookline.install.setup import Setup, every_host, in_use
from hookline.policy.discovery import is_set_up

REPAIR_ROUNDS = 3  # one repair can get in the way of another, or reveal a new fault


class Checkup(NamedTuple):
    agents: list[AgentStatus]
    findings: list[Finding]
    fixed: tuple[Finding, ...] = ()

    @property
    def ok(self) -> bool:
        return not any(finding.level == "fault" for finding in self.findings)


def check(folder: str) -> Checkup:
    loaded = run_with_project(folder, project_hooks.summarize, project_hooks.ProjectSummary, trusted_layers_only())
    untrusted = is_untrusted(loaded.trust_status)
    off = os.path.exists(paths.off_switch(folder))

    statuses, findings = _check_installs(folder, off, untrusted)
    registered_names = {status.agent for status in statuses if status.registered}
    registered = [host for host in every_host() if host.name in registered_names]
    unregistered = [host for host in in_use(Path(folder)) if host.name not in registered_names]
    findings += _check_registration(registered, unregistered)
    findings += _check_switches(off, untrusted)
    findings += project_hooks.check(loaded, folder, registered)

    unregistered_names = {host.name for host in unregistered}
    relevant = [status for status in statuses if status.registered or status.agent in unregistered_names]
    return Checkup(relevant, findings)


def check_and_fix(folder: str) -> Checkup:
    """Apply the safe repairs. A finding counts as fixed only if the next check no longer has it."""
    checkup = check(folder)
    tried: dict[tuple[str, str], Finding] = {}
    for _ in range(REPAIR_ROUNDS):
        if not any(finding.repair for finding in checkup.findings):
            break
        for finding in checkup.findings:
            if finding.repair:
                tried[finding.where, finding.text] = finding
                finding.repair()
        checkup = check(folder)
    remaining = {(finding.where, finding.text) for finding in checkup.findings}
    return checkup._replace(fixed=tuple(finding for key, finding in tried.items() if key not in remaining))


def _installs(folder: str) -> list[Setup]:
    installs = []
    if is_set_up(folder):
        installs.append(Setup(Path(folder)))
    if has_user_install():
        installs.append(Setup(Path.home(), user=True))
    return installs


def _check_installs(folder: str, off: bool, untrusted: bool) -> tuple[list[AgentStatus], list[Finding]]:
    statuses: list[AgentStatus] = []
    findings: list[Finding] = []
    last_calls = agents.last_calls(folder)
    for setup in _installs(folder):
        findings += agents.check_launcher(setup)
        may_probe = not off and (setup.user or not untrusted)  # the project's launcher is part of its code
        for host in every_host():
            status, found = agents.check(setup, host, folder, may_probe)
            statuses.append(status._replace(last_seen=last_calls.get(host.name)))
            findings += found
            if status.registered and not has_user_install():  # with one, the user's settings are checked in full
                findings += agents.check_user_settings(setup, host)
    return statuses, findings


def _check_registration(registered: list[Host], unregistered: list[Host]) -> Iterator[Finding]:
    for host in unregistered:
        text = f"Hookline is not registered with this agent. Run `hookline init --host {host.name}`."
        yield Finding("warning", host.title, text)
    if not registered:
        yield Finding("fault", "agents", "Hookline is not registered with any agent. Run `hookline init`.")


def _check_switches(off: bool, untrusted: bool) -> Iterator[Finding]:
    if off:
        yield Finding("fault", "Hookline", "it is off in this project. Run `hookline on`.")
    if os.environ.get("HOOKLINE") == "0":
        text = "HOOKLINE=0 turns it off for agents that are started from this shell. Unset that variable."
        yield Finding("fault", "Hookline", text)
    if untrusted:
        text = "its current hooks are not trusted, so they were not checked. Run `hookline trust`."
        yield Finding("fault", "this project", text)
