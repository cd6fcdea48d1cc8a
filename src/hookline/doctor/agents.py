"""Check each agent: is Hookline registered, will the agent run it, and does the registered command work?"""

import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hookline import hosts
from hookline.doctor import probe, registration, switches
from hookline.doctor.findings import Finding, could_not_check, or_fault, shown
from hookline.hosts import shell_noise
from hookline.hosts.base import Host
from hookline.install.setup import Setup, every_host


class AgentStatus(NamedTuple):
    """One agent and one install. The fields are the keys in `hookline doctor --json`."""

    agent: str
    install: str
    registered: bool
    trusted: bool | None = None
    """None if that is not known, or if the agent does not ask for trust."""
    probe: bool | None = None
    """Whether the test calls were answered. None if none was sent."""
    last_seen: float | None = None


def check_install(setup: Setup, project_dir: str, may_probe: bool) -> tuple[list[AgentStatus], list[Finding]]:
    findings = or_fault(setup.shown(setup.launcher), registration.check_launcher(setup))
    statuses = []
    for host in every_host():
        try:
            status, found = _check_agent(setup, host, project_dir, may_probe)
        except Exception as error:  # an agent's files can hold anything
            findings.append(could_not_check(host.title, error))
            continue
        statuses.append(status)
        findings += found

    # The same workers answer for all the agents, so one agent's command is enough to try them.
    answering = [host for host in every_host() if any(each.probe and each.agent == host.name for each in statuses)]
    if answering:
        found = or_fault("worker", probe.through_worker(answering[0], setup.user, project_dir))
        findings += found
        if any(finding.level == "fault" for finding in found):
            statuses = [status._replace(probe=False) if status.probe else status for status in statuses]
    return statuses, findings


def _check_agent(setup: Setup, host: Host, project_dir: str, may_probe: bool) -> tuple[AgentStatus, list[Finding]]:
    owner = hosts.owner_of_entries(host)
    registered, findings = registration.check_settings(setup, owner)
    status = AgentStatus(host.name, "user" if setup.user else "project", registered)
    if setup.user:
        findings += switches.check_moved_install(host)
    if not registered:
        return status, findings

    root = project_dir if setup.user else str(setup.root)
    for start in dict.fromkeys([root, project_dir]):  # they differ for a .hookline/ in a subfolder
        findings += or_fault(host.title, switches.check(host, status.install, start, root, findings))
    findings += _check_shell(host, project_dir)
    if not setup.user:
        findings += _check_subfolder(host, root)
    status = status._replace(trusted=_is_trusted(setup, host))
    if status.trusted is False:
        steps = host.settings.user_steps if setup.user else host.settings.next_steps
        findings.append(Finding(_level(host), host.title, f"it does not trust these hooks yet: {steps}"))
    if may_probe:
        failures = list(probe.without_worker(owner, setup.user, project_dir))
        status = status._replace(probe=not failures)
        findings += failures
    return status, findings


def _is_trusted(setup: Setup, host: Host) -> bool | None:
    if setup.user:
        return host.settings.trusted(None, host.settings.user_path())
    return host.settings.trusted(str(setup.root), str(setup.root / host.settings.file))


def _check_subfolder(host: Host, root: str) -> Iterator[Finding]:
    """`doctor` is run where the user starts the agent."""
    if host.settings.finds_root or os.path.samefile(os.curdir, root) or os.path.exists(host.settings.user_path()):
        return
    text = (
        "if it is started in this subfolder, it runs no hooks. "
        f"Start it in the project's root, or run `hookline init --user --host {host.name}`."
    )
    yield Finding("warning", host.title, text)


def _check_shell(host: Host, project_dir: str) -> Iterator[Finding]:
    noise = shell_noise.noise(host)
    if not noise:
        return
    files = [shown(file, project_dir) for file in shell_noise.start_up_files(host)]
    text = (
        f'the shell that it runs hooks in prints "{noise.splitlines()[0][:60]}" as it starts. Denials still work, but '
        f"context and warnings from hooks are lost. In {' or '.join(files) or 'its start-up file'}, "
        "print only if the shell is interactive."
    )
    yield Finding(_level(host), host.title, text)


def _level(host: Host) -> Literal["fault", "warning"]:
    """A problem of this machine is only a warning if the agent is not on it. It may be registered for a teammate."""
    on_path = any(shutil.which(program) for program in host.settings.programs)
    if on_path or os.path.exists(os.path.dirname(host.settings.user_path())):
        return "fault"
    for mark in host.settings.marks:
        if os.path.isdir(host.settings.in_home(mark)):
            return "fault"
    return "warning"
