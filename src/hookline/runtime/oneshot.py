"""Answer one call in a new process, and start a worker for the calls to come."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from hookline.base import system, user_code
from hookline.base.quick_typing import NoReturn
from hookline.runtime import DENIED_STATUS, log, supervisor
from hookline.runtime.call_record import CallRecord
from hookline.runtime.payload import read_payload


def main(*arguments: str) -> NoReturn:
    """The first release's launch.sh, saved in users' state folders, calls this by name with these arguments."""
    host, native, entry = arguments or sys.argv[1:4]
    # A launcher from the first release takes every status but 0 for a crash.
    can_deny_by_status = bool(os.environ.pop("HOOKLINE_LAUNCHER", ""))
    if not system.CAN_FORK:  # the launcher was run by Git Bash
        from hookline.runtime import spawned_call

        spawned_call.main(host, native, entry, can_deny_by_status)
    project_dir = os.getcwd()
    payload = read_payload(0)
    shell_settings = os.environ.pop("HOOKLINE_SHELL_SETTINGS", "")
    # A worker has none of the agent's other descriptors or signal settings, so hooks get none here either.
    system.close_descriptors_except(2)
    system.reset_signals()
    reply_fd, denial_fd = os.dup(1), os.dup(2)  # from here on, both outputs go to the log
    log.capture(project_dir)

    def answer_call(record: CallRecord) -> Callable[[], None]:
        # Imported in the child, since forking a process that has loaded less is quicker.
        from hookline.dispatch.call import Call, dispatch
        from hookline.policy.project import Project

        def load() -> Project:
            gc.freeze()  # so that there are few objects to search for the handlers' files
            project = Project(project_dir, record, entry)
            user_code.find_outputs()
            return project

        system.keep_from_forks(lambda: [reply_fd, denial_fd])
        answer = dispatch(Call(project_dir, host, native, entry, payload.parse), load, record)
        if answer.jobs:
            from hookline.runtime import background

            background.start(project_dir, answer.jobs, answer.wait)
        _write(reply_fd, answer.reply.text)
        if answer.reply.denial and can_deny_by_status:
            _write(denial_fd, answer.reply.denial)
            record.save("denied", True)
        return answer.tidy_up

    record = supervisor.run_once(answer_call)
    if os.environ.get("HOOKLINE_WORKER") != "0":
        _start_worker(project_dir, entry, shell_settings)
    # A normal exit would tear the interpreter down, which takes a tenth of the call's time.
    if record.in_progress:
        os._exit(1)
    if record.load("denied"):
        os._exit(DENIED_STATUS)
    os._exit(0)


def _write(fd: int, text: str) -> None:
    """Not through `open`, which would set off a search for files that a handler has left unflushed."""
    data = text.encode()
    while data:
        data = data[os.write(fd, data) :]


def _start_worker(project_dir: str, entry: str, shell_settings: str) -> None:
    from hookline.runtime import worker_pool  # not imported at all when workers are switched off

    with suppress(Exception):  # the worker is only a cache, and the call has been answered
        worker_pool.start(project_dir, entry, shell_settings)
