"""Send a test call through the registered command. It is answered by Hookline itself, and runs no hook."""

import json
import os
import re
import time
from collections.abc import Iterator

from hookline.base import paths, process, system
from hookline.base.errors import HooklineError
from hookline.doctor.findings import Finding
from hookline.hosts import windows_commands
from hookline.hosts.base import PROBE, Host
from hookline.hosts.registration import command, managed_command
from hookline.runtime import running

# In seconds.
_CALL_TIMEOUT = 30
_WORKER_START_TIMEOUT = 15
_PAUSE_BETWEEN_CALLS = 0.1


def without_worker(host: Host, user: bool, project_dir: str) -> Iterator[Finding]:
    failure = _call(host, user, project_dir, use_worker=False)
    if failure:
        yield Finding("fault", host.title, f"the probe (a test call) got no answer from a new process. {failure}")


def managed_entry(host: Host, project_dir: str) -> Iterator[Finding]:
    failure = _call(host, False, project_dir, use_worker=False, managed=True)
    if failure:
        yield Finding("fault", host.title, f"the probe (a test call) got no answer from the managed install. {failure}")


def through_worker(host: Host, user: bool, project_dir: str) -> Iterator[Finding]:
    """A call starts a worker if there is none. In that case it is stopped again."""
    if os.environ.get("HOOKLINE_WORKER") == "0" or paths.is_spare() or not system.CAN_FORK:  # then calls do not use one
        return
    had_workers = bool(running.workers(project_dir))
    try:
        finding = _call_until_a_worker_answers(host, user, project_dir)
    finally:
        if not had_workers:
            running.stop_workers(project_dir)
    if finding:
        yield finding


def _call_until_a_worker_answers(host: Host, user: bool, project_dir: str) -> Finding | None:
    before = _calls_answered(project_dir)
    give_up = time.monotonic() + _WORKER_START_TIMEOUT
    while time.monotonic() < give_up:
        failure = _call(host, user, project_dir, use_worker=True)
        if failure:
            text = (
                "the probe (a test call) got no answer through the worker, though a new process answers it. "
                f"Run `hookline worker stop`. If it still fails, start your agents with HOOKLINE_WORKER=0. {failure}"
            )
            return Finding("fault", "worker", text)
        time.sleep(_PAUSE_BETWEEN_CALLS)
        if _calls_answered(project_dir) - before:
            return None
    text = "no worker starts, so each call starts a new process, which is slower. See `hookline log --prints`."
    return Finding("warning", "worker", text)


def _calls_answered(project_dir: str) -> set[tuple[int, int]]:
    """Each worker that has answered a call, with its count of them."""
    return {(worker["pid"], worker["calls"]) for worker in running.workers(project_dir) if worker.get("calls")}


def _call(host: Host, user: bool, project_dir: str, use_worker: bool, managed: bool = False) -> str | None:
    """Returns what went wrong, if anything."""
    native_event = next(native for native, event in host.events.items() if event == "pre-tool")
    token = os.urandom(8).hex()
    payload = json.dumps({"hook_event_name": native_event, PROBE: token}).encode()
    project_variables = re.findall(r"\w+", host.settings.start + host.settings.user_start)
    env = dict.fromkeys(project_variables, project_dir)
    env |= {system.HOME_VARIABLE: paths.home(), "PATH": system.BARE_PATH}
    if not use_worker:
        env["HOOKLINE_WORKER"] = "0"
    if managed:
        argv = system.shell_argv(managed_command(host, native_event))
    elif system.IS_WINDOWS:
        env = {**os.environ, **env, "HOOKLINE": ""}
        argv = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", windows_commands.alone(host, native_event, user)]
    else:
        argv = system.shell_argv(command(host, native_event, user))
    try:
        done = process.run(argv, cwd=project_dir, env=env, stdin=payload, timeout=_CALL_TIMEOUT)
    except HooklineError as error:
        return f"Run `hookline init` again: {error}."
    if token in done.stdout and done.stdout.startswith("{"):
        return None
    output = (done.stderr or done.stdout).strip()
    return output[-400:] or "Run `hookline init` again."
