"""Check the managed install. Only an administrator can repair it, so `doctor --fix` leaves it alone."""

import os
from collections.abc import Iterator
from pathlib import Path

from hookline.base import paths
from hookline.base.system import administration
from hookline.doctor import probe, switches
from hookline.doctor.agents import AgentStatus
from hookline.doctor.findings import Finding, could_not_check, or_fault
from hookline.hosts.base import Host
from hookline.hosts.registration import has_managed_entries, managed_launcher_text
from hookline.install.agents import every_host, in_use
from hookline.install.managed import ENGINE, FOLDER, LAUNCHER, ManagedSetup
from hookline.install.plan import read_text
from hookline.runtime import engines

_ADVICE = "Ask your administrator to run `hookline init --managed`."
_ROOT = Path(os.sep)


def check(project_dir: str) -> tuple[list[AgentStatus], list[Finding]]:
    registered = [host for host in every_host() if has_managed_entries(host)]
    if not registered and not os.path.lexists(paths.MANAGED):
        return [], []
    findings = or_fault(paths.MANAGED, _check_folder())
    statuses = []
    for host in registered:
        try:
            findings += _check_entries(host)
        except Exception as error:  # an agent's files can hold anything
            findings.append(could_not_check(host.title, error))
        findings += or_fault(host.title, switches.check(host, "managed", project_dir, project_dir, findings))
        failures = list(probe.managed_entry(host, project_dir))
        findings += failures
        statuses.append(AgentStatus(host.name, "managed", registered=True, probe=not failures))
    for host in in_use(Path(project_dir)):
        if host not in registered:
            advice = _ADVICE if host.settings.managed.path() else "It has no system settings for Hookline."
            findings.append(Finding("warning", host.title, f"the managed hooks do not run in this agent. {advice}"))
    return statuses, findings


def check_engine(record: bytes) -> Iterator[Finding]:
    """Every user must be able to run the installation that a record names, and none of them to change it."""
    advice = "Install Hookline as root in /opt/hookline, and run `hookline init --managed` from there."
    for path in engines.files_in(record):
        findings = list(_check_rights(path, "the Hookline that runs the managed hooks", advice))
        if findings:
            yield from findings
            return


def _check_folder() -> Iterator[Finding]:
    launcher = read_text(_ROOT, LAUNCHER)
    if not launcher:
        yield Finding("fault", paths.managed_launcher(), f"it is missing, so no managed hook runs. {_ADVICE}")
        return
    if launcher != managed_launcher_text():
        yield Finding("warning", paths.managed_launcher(), f"it was edited, or is from another release. {_ADVICE}")
    for path in sorted((_ROOT / FOLDER).rglob("*")):
        if "__pycache__" not in path.parts:
            yield from _check_rights(str(path), "the managed hooks", "Give it to root, and run `chmod a+rX,go-w`.")
    yield from check_engine((read_text(_ROOT, ENGINE) or "").encode())


def _check_entries(host: Host) -> Iterator[Finding]:
    """They are right if `init --managed` would leave the files as they are."""
    setup = ManagedSetup(_ROOT)
    setup.register(host)
    for change in setup.changes():
        text = f"some of what Hookline needs here is missing, changed or duplicated. {_ADVICE}"
        yield Finding("fault", str(_ROOT / change.name), text)
    for fault in setup.faults:
        yield Finding("fault", host.title, fault)
    for path in host.settings.managed.all_files():
        yield from _check_rights(path, "the managed entries", "Give it to root, and run `chmod a+rX,go-w`.")


def _check_rights(path: str, what: str, advice: str) -> Iterator[Finding]:
    closed = administration.closed_to_users(path)
    if closed:
        yield Finding("warning", closed, f"it is closed to other users, so {what} cannot work for them. {advice}")
    changeable = administration.open_to_changes(path)
    if changeable:
        yield Finding("warning", changeable, f"it lets a user who is not root change {what}. {advice}")
