"""Run all of the checks of `hookline doctor`, and apply their repairs."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hookline.base import git, paths
from hookline.base.errors import HooklineError
from hookline.doctor import agents, machine, managed, project_hooks
from hookline.doctor.agents import AgentStatus
from hookline.doctor.findings import Finding, could_not_check, or_fault, shown
from hookline.doctor.loading import has_user_install, is_untrusted, run_with_project, trusted_layers_only
from hookline.doctor.project_hooks import ProjectSummary
from hookline.engine.sources import PROJECT, enclosing_folders
from hookline.hosts.base import Host
from hookline.hosts.settings_file import upwards
from hookline.install import transaction
from hookline.install.setup import Setup, every_host, in_use
from hookline.journal import store
from hookline.policy.discovery import is_set_up

REPAIR_ROUNDS = 3  # one repair can get in the way of another, or reveal a new fault
RECENT_RECORDS = 10_000  # how far back in the journal an agent's last call is looked for


class Checkup(NamedTuple):
    agents: list[AgentStatus]
    findings: list[Finding]
    fixed: tuple[Finding, ...] = ()
    has_older_calls: bool = False
    """An agent that has not been seen may have called before the part of the journal that was read."""

    @property
    def ok(self) -> bool:
        return not any(finding.level == "fault" for finding in self.findings)


def check_hooks_folders(start: str) -> list[Finding]:
    """The search for the project would pass over a .hookline that is not a folder, so this check comes before it."""
    findings = []
    repository = git.top(start)
    for folder in upwards(start):
        path = PROJECT.folder(folder)
        if os.path.islink(path) and not os.path.exists(path):
            text = f"it is a link to {os.readlink(path)}, which is missing. Restore that, or remove the link."
            findings.append(Finding("fault", shown(path, start), text))
        elif os.path.lexists(path) and not os.path.isdir(path):
            findings.append(Finding("fault", shown(path, start), "it is not a folder. Restore it, or remove it."))
        if folder == repository:
            break
    return findings


def check(folder: str) -> Checkup:
    findings = or_fault("the state folder", machine.check_state_folder(folder))
    findings += machine.check_installation(folder)
    for root in filter(is_set_up, [*enclosing_folders(folder), folder]):
        hooks_folder = PROJECT.folder(root)
        findings += or_fault(shown(hooks_folder, folder), machine.check_readers(hooks_folder, folder))

    loaded: ProjectSummary | None = None
    try:
        loaded = run_with_project(folder, project_hooks.summarize, ProjectSummary, trusted_layers_only())
    except (HooklineError, OSError) as error:
        findings.append(could_not_check("this project", error))
    # The project's launcher is part of its code, so it is not run unless that is known to be trusted.
    untrusted = is_untrusted(loaded.trust_status) if loaded else has_user_install()
    off = paths.is_off(folder)

    statuses, install_findings = _check_installs(folder, off, untrusted)
    managed_statuses, managed_findings = managed.check(folder)
    if not statuses:  # beside another install, they do not make up for an agent that it lacks
        statuses, managed_statuses = managed_statuses, []
    findings += install_findings + managed_findings
    registered_names = {status.agent for status in statuses if status.registered}
    registered = [host for host in every_host() if host.name in registered_names]
    unregistered = [host for host in in_use(Path(_install_root(folder))) if host.name not in registered_names]
    if statuses or not install_findings:  # otherwise it could not be found out
        findings += _check_registration(registered, unregistered)
    findings += _check_switches(off, untrusted)
    if loaded:
        findings += or_fault("hooks", project_hooks.check(loaded, registered))

    unregistered_names = {host.name for host in unregistered}
    relevant = [status for status in statuses if status.registered or status.agent in unregistered_names]
    relevant += managed_statuses
    last_calls, has_older_calls = _last_calls(folder, {status.agent for status in relevant})
    relevant = [status._replace(last_seen=last_calls.get(status.agent)) for status in relevant]
    unique = {(finding.where, finding.text): finding for finding in findings}  # both installs may find the same
    return Checkup(relevant, list(unique.values()), has_older_calls=has_older_calls)


def check_and_fix(folder: str) -> Checkup:
    """Apply the safe repairs, while no other command changes the files that they are based on."""
    with ExitStack() as stack:
        for root in dict.fromkeys(root for root, _ in _installs(folder)):
            stack.enter_context(transaction.exclusive(Path(root)))
        return _check_and_fix(folder)


def _check_and_fix(folder: str) -> Checkup:
    """A finding counts as fixed only if the next check no longer has it."""
    checkup = check(folder)
    tried: dict[tuple[str, str], Finding] = {}
    errors: dict[tuple[str, str], Exception] = {}
    for _ in range(REPAIR_ROUNDS):
        if not any(finding.repair for finding in checkup.findings):
            break
        for finding in checkup.findings:
            if finding.repair:
                tried[finding.where, finding.text] = finding
                try:
                    finding.repair()
                except (HooklineError, OSError) as error:
                    errors[finding.where, finding.text] = error
        checkup = check(folder)
    remaining = {(finding.where, finding.text) for finding in checkup.findings}
    failed = [Finding("warning", key[0], f"the fix failed: {errors[key]}") for key in errors if key in remaining]
    fixed = tuple(finding for key, finding in tried.items() if key not in remaining)
    return checkup._replace(findings=checkup.findings + failed, fixed=fixed)


def _install_root(folder: str) -> str:
    """Where `hookline init` was run. A .hookline/ in a subfolder is served by the launcher above it."""
    for root in folder, *reversed(enclosing_folders(folder)):
        if any(os.path.lexists(os.path.join(PROJECT.folder(root), name)) for name in ("run", "installed.json")):
            return root
    return folder


def _installs(folder: str) -> list[tuple[str, bool]]:
    """The root of each install that applies here, and whether it is the user-level one."""
    installs = []
    if is_set_up(folder):
        installs.append((_install_root(folder), False))
    if has_user_install():
        installs.append((paths.home(), True))
    return installs


def _check_installs(folder: str, off: bool, untrusted: bool) -> tuple[list[AgentStatus], list[Finding]]:
    statuses: list[AgentStatus] = []
    findings: list[Finding] = []
    for root, user in _installs(folder):
        try:
            setup = Setup(Path(root), user)
        except (HooklineError, OSError) as error:
            findings.append(could_not_check("the registration", error))
            continue
        checked, found = agents.check_install(setup, folder, may_probe=not off and (user or not untrusted))
        statuses += checked
        findings += found
    return statuses, findings


def _last_calls(folder: str, agent_names: set[str]) -> tuple[dict[str, float], bool]:
    """The time of each agent's latest call, and whether the journal goes back further than was read."""
    times: dict[str, float] = {}
    with suppress(HooklineError, OSError):  # `hookline log` explains a journal that cannot be read
        lines = store.lines_newest_first(folder)
        recent = list(islice(lines, RECENT_RECORDS))
        for name in agent_names:
            record = store.first_from_host(recent, name)
            if record:
                times[name] = record["time"]
        return times, next(lines, None) is not None
    return times, False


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
