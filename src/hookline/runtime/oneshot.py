"""Answer one call in a new process, and start a worker for the calls to come."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import NoReturn

from hookline.base.errors import HooklineError
from hookline.runtime import keeper, log, payload
from hookline.runtime.trail import Trail


def main(*arguments: str) -> NoReturn:
    """An installation's note calls this by name, so an upgrade must keep it and its arguments as they are."""
    host, native, entry = arguments or sys.argv[1:4]
    project_dir = os.getcwd()
    given = payload.read(0)
    agent = os.dup(1)
    log.capture(project_dir)

    def work(trail: Trail) -> None:
        from hookline.dispatch.call import Call, dispatch
        from hookline.policy.project import Project

        call = Call(project_dir, host, native, entry, given)
        answer = dispatch(call, lambda: Project(project_dir, trail, entry), trail)
        if answer.jobs:
            keeper.detach(answer.jobs, answer.wait)
        with open(agent, "wb") as pipe:
            pipe.write(answer.reply.encode())
        trail.finish()
        answer.tidy_up()

    failed = keeper.supervise(work).busy
    if os.environ.get("HOOKLINE_WORKER") != "0":
        from hookline.runtime import slots

        with suppress(OSError, HooklineError):  # the worker is only a cache
            slots.start(project_dir, entry)
    os._exit(failed)  # tearing the interpreter down would take a tenth of the call
