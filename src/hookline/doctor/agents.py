"""For each agent: is Hookline registered, is that trusted, does the command work, and has it ever fired?"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hookline.base import jsonc, process
from hookline.base.errors import HooklineError
from hookline.doctor import foreign
from hookline.doctor.findings import Finding, rewriting
from hookline.hosts.base import PROBE, Host
from hookline.hosts.registration import command, launcher_text, mentions_us
from hookline.install import entries
from hookline.install.setup import Setup
from hookline.journal import store

BARE_PATH = "/usr/local/bin:/usr/bin:/bin"  # what an agent that is started from the desktop gets


def last_seen(project_dir: str) -> dict[str, float]:
    seen: dict[str, float] = {}
    for record in store.newest_first(project_dir):
        seen.setdefault(record["host"], record["time"])
    return seen


def check_launcher(setup: Setup) -> Iterator[Finding]:
    if setup.plan.read(setup.launcher) != launcher_text(setup.user):
        text = f"it is missing, edited or from another release. Run `hookline init{' --user' * setup.user}`."
        repair = _reinstalling(setup, []) if setup.registered() else None
        yield Finding(
            "warning" if setup.plan.read(setup.launcher) else "fault", setup.shown(setup.launcher), text, repair
        )


def check(setup: Setup, host: Host, project_dir: str, may_run: bool) -> tuple[dict[str, Any], list[Finding]]:
    """How things stand between one install and one agent."""
    row: dict[str, Any] = {"registered": False, "trusted": None, "probe": None}
    findings: list[Finding] = []
    readable = True
    for _, name, _ in setup.settings_files([host]):
        try:
            text = setup.plan.read(name) or ""
            row["registered"] |= mentions_us(text)
            findings += _in_file(setup, host, name, text, row["registered"])
        except HooklineError as error:
            problem = f"{str(error).removeprefix(f'{name}: ')}. {host.title} will ignore the file until that is mended."
            findings.append(Finding("fault", setup.shown(name), problem))
            readable = False
    if readable:
        findings += foreign.check(setup, host)
    if not row["registered"]:
        return row, findings
    file = setup.root / (host.settings.user_file if setup.user else host.settings.file)
    row["trusted"] = host.settings.trusted(None if setup.user else project_dir, str(file))
    if row["trusted"] is False:
        here = any(map(shutil.which, host.settings.programs)) or (Path.home() / host.settings.user_file).parent.exists()
        steps = host.settings.user_steps if setup.user else host.settings.next_steps
        findings.append(
            Finding("fault" if here else "warning", host.title, f"it does not trust these hooks yet: {steps}")
        )
    if may_run:
        problem = _probe(host, setup.user, project_dir)
        row["probe"] = not problem
        findings += [Finding("fault", host.title, f"the probe did not come back. {problem}")] if problem else []
    return row, findings


def check_user_settings(project: Setup, host: Host) -> Iterator[Finding]:
    """The user's own settings can switch off a project's hooks, unless the project's say otherwise."""
    key, user = '"disableAllHooks"', Setup(Path.home(), user=True)
    with suppress(HooklineError):  # the agent ignores a file that it cannot read
        text = user.plan.read(host.settings.user_file) or ""
        own = [project.plan.read(name) or "" for _, name, _ in project.settings_files([host])]
        if key in text and not any(key in each for each in own):
            where = user.shown(host.settings.user_file)
            yield from (Finding("fault", where, fault) for fault in entries.faults(text, host) if key in fault)


def _in_file(setup: Setup, host: Host, name: str, text: str, registered: bool) -> Iterator[Finding]:
    where, again = setup.shown(name), f"Run `hookline init{' --user' * setup.user} --host {host.name}`."
    if registered and entries.add(text, host, {}, setup.user) != text:
        if name == host.settings.local_file and not mentions_us(text):
            problem = f"started in a subfolder, {host.title} will run no hooks. {again}"
            yield Finding("warning", where, problem, _reinstalling(setup, [host]))
        else:
            problem = f"some of Hookline's entries are missing, changed or doubled. {again}"
            yield Finding("fault", where, problem, _reinstalling(setup, [host]))
    for fault in entries.faults(text, host) if text.strip() else ():
        safe = " a BOM " in fault or " a trailing comma " in fault
        yield Finding("fault", where, fault, rewriting(setup.root / name, jsonc.tidied) if safe else None)


def _reinstalling(setup: Setup, chosen: list[Host]) -> Callable[[], None]:
    def repair() -> None:
        fresh = Setup(setup.root, setup.user)
        fresh.register(chosen)
        fresh.apply()

    return repair


def _probe(host: Host, user: bool, project_dir: str) -> str:
    """Send a call that runs no hook through the registered command. Returns what went wrong, if anything."""
    native = next(native for native, event in host.events.items() if event == "pre-tool")
    token = os.urandom(8).hex()
    env = dict.fromkeys(re.findall(r"\w+", host.settings.start + host.settings.user_start), project_dir)
    env |= {"HOME": str(Path.home()), "PATH": BARE_PATH, "HOOKLINE_WORKER": "0"}
    stdin = json.dumps({"hook_event_name": native, PROBE: token}).encode()
    try:
        done = process.run(
            ["/bin/sh", "-c", command(host, native, user)], cwd=project_dir, env=env, stdin=stdin, timeout=30
        )
    except HooklineError as error:
        return f"Run `hookline init` again: {error}."
    if token in done.stdout and done.stdout.startswith("{"):
        return ""
    return (done.stderr or done.stdout).strip()[-400:] or "Run `hookline init` again."
