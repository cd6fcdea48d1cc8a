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


def main(*arguments: str) -> NoReturn:
    """An installed launch.sh calls this by name, so an upgrade must keep the name and the arguments as they are."""
    host, native, entry = arguments or sys.argv[1:4]
    project_dir = os.getcwd()
    payload = read_payload(0)
    reply_fd = os.dup(1)  # from here on, standard output is the log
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
            pipe.write(answer.reply.encode())
        record.finish()
        answer.tidy_up()

    record = supervisor.run_once(answer_call)
    if os.environ.get("HOOKLINE_WORKER") != "0":
        _start_worker(project_dir, entry)
    # A normal exit would tear the interpreter down, which takes a tenth of the call's time.
    if record.in_progress:
        os._exit(1)
    os._exit(0)


def _start_worker(project_dir: str, entry: str) -> None:
    from hookline.runtime import worker_pool  # not imported at all when workers are switched off

    with suppress(OSError, HooklineError):  # the worker is only a cache
        worker_pool.start(project_dir, entry)
