"""Answer one call in a new process, and start a worker for the calls to come."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import NoReturn

from hookline.base.errors import HooklineError
from hookline.runtime import log, supervisor
from hookline.runtime.call_record import CallRecord
from hookline.runtime.payload import read_payload

DENIED_STATUS = 3  # not 2, which Python and click use for their own errors; find_engine.sh turns it into 2


def main(*arguments: str) -> NoReturn:
    """The first release's launch.sh, saved in users' state folders, calls this by name with these arguments."""
    host, native, entry = arguments or sys.argv[1:4]
    project_dir = os.getcwd()
    payload = read_payload(0)
    # A launcher from the first release takes every status but 0 for a crash.
    can_deny_by_status = bool(os.environ.pop("HOOKLINE_LAUNCHER", ""))
    reply_fd, denial_fd = os.dup(1), os.dup(2)  # from here on, both outputs go to the log
    log.capture(project_dir)

    def answer_call(record: CallRecord) -> None:
        # Imported in the child, since forking a process that has loaded less is quicker.
        from hookline.dispatch.call import Call, dispatch
        from hookline.policy.project import Project

        call = Call(project_dir, host, native, entry, payload.parse)
        answer = dispatch(call, lambda: Project(project_dir, record, entry), record)
        if answer.jobs:
            supervisor.run_in_background(answer.jobs, answer.wait)
        with open(reply_fd, "wb") as pipe:
            pipe.write(answer.reply.text.encode())
        with open(denial_fd, "wb") as pipe:
            if answer.reply.denial and can_deny_by_status:
                pipe.write(answer.reply.denial.encode())
                record.save("denied", True)
        record.finish()
        answer.tidy_up()

    record = supervisor.run_once(answer_call)
    if os.environ.get("HOOKLINE_WORKER") != "0":
        _start_worker(project_dir, entry)
    # A normal exit would tear the interpreter down, which takes a tenth of the call's time.
    if record.in_progress:
        os._exit(1)
    if record.load("denied"):
        os._exit(DENIED_STATUS)
    os._exit(0)


def _start_worker(project_dir: str, entry: str) -> None:
    from hookline.runtime import worker_pool  # not imported at all when workers are switched off

    with suppress(OSError, HooklineError):  # the worker is only a cache
        worker_pool.start(project_dir, entry)
