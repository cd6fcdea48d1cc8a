"""What background.py does, on a system that cannot fork. Each job's supervisor is a new Python.

Windows does not remove a file that is open, so a job is told to stop by a byte in the file whose lock it holds.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.runtime import PYTHON_FLAGS, background, log, supervisor

_SUPERVISOR = "from hookline.runtime.spawned_jobs import supervise; supervise()"
_STOP_PATIENCE = 5  # seconds


def start(project_dir: str, files: Sequence[str], wait: float) -> None:
    """Start the job in each file. Wait up to `wait` seconds for all to finish."""
    group = "awaited" if wait else "background"
    argv = [sys.executable, *PYTHON_FLAGS, "-c", _SUPERVISOR, project_dir, group]
    started = [system.start_detached([*argv, file]) for file in files]
    give_up = time.monotonic() + wait
    for program in started:
        system.wait_for_program(program, max(0, give_up - time.monotonic()))


def supervise() -> None:
    from hookline.runtime import saved_jobs  # it imports the engine, which the process that calls `start` does not need

    project_dir, group, file = sys.argv[1:]
    log.capture(project_dir)
    with open(file, "rb") as saved:
        job = partial(saved_jobs.run, project_dir, saved.read())
    os.unlink(file)
    lock = background.take_slot(project_dir, group)
    if lock is None:
        job(background.Refusal(background.TOO_MANY))
        return
    with suppress(OSError):
        os.ftruncate(lock, 0)

    def check_slot() -> None:
        if os.fstat(lock).st_size:
            raise background.Stopped

    try:
        supervisor.run_once(job, check_slot)
    except background.Stopped:
        job(background.Refusal(background.STOPPED))


def stop(project_dir: str) -> None:
    folder = background.folder(project_dir)
    slots = [entry.path for entry in os.scandir(folder)] if os.path.isdir(folder) else []
    for slot in slots:
        with open(slot, "ab") as file:
            file.write(b"!")
    for slot in slots:
        with suppress(HooklineError), system.locked(slot, _STOP_PATIENCE):
            pass
