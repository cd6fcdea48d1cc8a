"""Answer one call in a new process, and start a worker for the calls to come."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import NoReturn

from hookline.errors import HooklineError
from hookline.runtime import keeper, log, payload
from hookline.runtime.trail import Trail


def main(*arguments: str) -> NoReturn:
    """An installation's note calls this by name, with the agent and its event, so an upgrade must keep both."""
    host, native = arguments or sys.argv[1:3]
    project_dir = os.getcwd()
    given = payload.read(0)
    agent = os.dup(1)
    log.capture(project_dir)

    def work(trail: Trail) -> None:
        from hookline.dispatch import Call, dispatch
        from hookline.project import Project

        answer = dispatch(Call(project_dir, host, native, given), lambda: Project(project_dir, trail), trail)
        if answer.jobs:
            keeper.detach(answer.jobs, answer.wait)
        with open(agent, "wb") as pipe:
            pipe.write(answer.reply.encode())

    failed = keeper.supervise(work).busy
    if os.environ.get("HOOKLINE_WORKER") != "0":
        from hookline.runtime import slots

        with suppress(OSError, HooklineError):  # the worker is only a cache
            slots.start(project_dir)
    os._exit(failed)  # tearing the interpreter down would take a tenth of the call
