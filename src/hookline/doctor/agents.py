"""Check each agent: is Hookline registered, does the agent trust it, and does the registered command work?"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hookline.base import jsonc, process, system
from hookline.base.errors import HooklineError
from hookline.doctor import foreign_hooks
from hookline.doctor.findings import Finding, Repair, edit_file
from hookline.hosts.base import PROBE, Host
from hookline.hosts.registration import command, launcher_text, mentions_us
from hookline.install import entries
from hookline.install.setup import Setup
from hookline.journal import store

_DISABLE_KEY = '"disableAllHooks"'


class AgentStatus(NamedTuple):
    """One agent and one install. The fields are the keys in `hookline doctor --json`."""

    agent: str
    install: str
    registered: bool
    trusted: bool | None = None
    """None if that is not known, or if the agent does not ask for trust."""
    probe: bool | None = None
    """Whether a test call was answered. None if none was sent."""
    last_seen: float | None = None


def last_calls(project_dir: str) -> dict[str, float]:
    """The time of each agent's latest call in the journal."""
    times: dict[str, float] = {}
    for record in store.newest_first(project_dir):
        times.setdefault(record["host"], record["time"])
    return times


def check_launcher(setup: Setup) -> Iterator[Finding]:
    launcher = setup.plan.read(setup.launcher)
    if launcher == launcher_text(setup.user):
        return
    where = setup.shown(setup.launcher)
    repair = _reinstall(setup, []) if setup.registered() else None
    advice = f"Run `{_init_command(setup)}`."
    if launcher:
        yield Finding("warning", where, f"this file was edited, or is from another release. {advice}", repair)
    else:
        yield Finding("fault", where, f"this file is missing or empty. {advice}", repair)


def check(setup: Setup, host: Host, project_dir: str, may_probe: bool) -> tuple[AgentStatus, list[Finding]]:
    registered, findings = _check_settings(setup, host)
    status = AgentStatus(host.name, "user" if setup.user else "project", registered)
    if not registered:
        return status, findings

    status = status._replace(trusted=_is_trusted(setup, host, project_dir))
    if status.trusted is False:
        findings.append(_not_trusted(setup, host))
    if may_probe:
        failure = _probe(host, setup.user, project_dir)
        status = status._replace(probe=not failure)
        if failure:
            findings.append(Finding("fault", host.title, f"the probe (a test call) got no answer. {failure}"))
    return status, findings


def check_user_settings(project: Setup, host: Host) -> Iterator[Finding]:
    """The user's own settings can turn off a project's hooks, unless the project's settings have the same key."""
    user = Setup(Path.home(), user=True)
    with suppress(HooklineError):  # the agent ignores a file that it cannot read
        text = user.plan.read(host.settings.user_file) or ""
        project_texts = [project.plan.read(name) or "" for _, name, _ in project.settings_files([host])]
        if _DISABLE_KEY not in text or any(_DISABLE_KEY in each for each in project_texts):
            return
        for problem in entries.problems(text, host):
            if problem.code == "hooks-disabled":
                yield Finding("fault", user.shown(host.settings.user_file), problem.text)


def _check_settings(setup: Setup, host: Host) -> tuple[bool, list[Finding]]:
    """Whether Hookline is registered in the agent's settings files, and what is wrong in them."""
    registered = False
    all_readable = True
    findings: list[Finding] = []
    for _, name, _ in setup.settings_files([host]):
        try:
            text = setup.plan.read(name) or ""
            registered = registered or mentions_us(text)
            if registered:
                findings += _check_entries(setup, host, name, text)
            findings += _check_file(setup, host, name, text)
        except HooklineError as error:
            all_readable = False
            cause = str(error).removeprefix(f"{name}: ")
            message = f"{cause}. {host.title} will ignore the file until you fix that."
            findings.append(Finding("fault", setup.shown(name), message))
    if all_readable:
        findings += foreign_hooks.check(setup, host)
    return registered, findings


def _check_entries(setup: Setup, host: Host, name: str, text: str) -> Iterator[Finding]:
    """Hookline's entries are right if `init` would leave the file as it is."""
    if entries.add(text, host, {}, setup.user) == text:
        return
    advice = f"Run `{_init_command(setup)} --host {host.name}`."
    repair = _reinstall(setup, [host])
    if name == host.settings.local_file and not mentions_us(text):
        message = f"if it is started in a subfolder, {host.title} will run no hooks. {advice}"
        yield Finding("warning", setup.shown(name), message, repair)
    else:
        message = f"some of Hookline's entries are missing, changed or duplicated. {advice}"
        yield Finding("fault", setup.shown(name), message, repair)


def _check_file(setup: Setup, host: Host, name: str, text: str) -> Iterator[Finding]:
    if not text.strip():
        return
    for problem in entries.problems(text, host):
        repair = None
        if problem.code == "settings-syntax":
            repair = edit_file(setup.root / name, jsonc.tidied)
        yield Finding("fault", setup.shown(name), problem.text, repair)


def _is_trusted(setup: Setup, host: Host, project_dir: str) -> bool | None:
    if setup.user:
        return host.settings.trusted(None, str(setup.root / host.settings.user_file))
    return host.settings.trusted(project_dir, str(setup.root / host.settings.file))


def _not_trusted(setup: Setup, host: Host) -> Finding:
    """This is only a warning if the agent is not on this machine. It may be registered for a teammate."""
    steps = host.settings.user_steps if setup.user else host.settings.next_steps
    on_path = any(shutil.which(program) for program in host.settings.programs)
    installed = on_path or (Path.home() / host.settings.user_file).parent.exists()
    return Finding("fault" if installed else "warning", host.title, f"it does not trust these hooks yet: {steps}")


def _init_command(setup: Setup) -> str:
    if setup.user:
        return "hookline init --user"
    return "hookline init"


def _reinstall(setup: Setup, hosts: list[Host]) -> Repair:
    """A repair that writes the launcher again, and the entries for these agents."""

    def repair() -> None:
        fresh = Setup(setup.root, setup.user)
        fresh.register(hosts)
        fresh.apply()

    return repair


def _probe(host: Host, user: bool, project_dir: str) -> str | None:
    """Send a call that runs no hook through the registered command. Returns what went wrong, if anything."""
    native_event = next(native for native, event in host.events.items() if event == "pre-tool")
    token = os.urandom(8).hex()
    payload = json.dumps({"hook_event_name": native_event, PROBE: token}).encode()
    project_variables = re.findall(r"\w+", host.settings.start + host.settings.user_start)
    env = dict.fromkeys(project_variables, project_dir)
    env |= {"HOME": str(Path.home()), "PATH": system.BARE_PATH, "HOOKLINE_WORKER": "0"}
    argv = system.shell_argv(command(host, native_event, user))
    try:
        done = process.run(argv, cwd=project_dir, env=env, stdin=payload, timeout=30)
    except HooklineError as error:
        return f"Run `hookline init` again: {error}."
    if token in done.stdout and done.stdout.startswith("{"):
        return None
    output = (done.stderr or done.stdout).strip()
    return output[-400:] or "Run `hookline init` again."
