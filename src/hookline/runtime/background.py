"""Run the hooks that the agent does not wait for, but only so many at once.

A job holds the lock on a numbered file for as long as it runs. Removing the file tells the job to stop, so no
process id is needed, which in another container would be some other process.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from hookline.base import paths, system, user_code
from hookline.base.errors import HooklineError
from hookline.engine.deadlines import Deadlines
from hookline.model.verdict import Verdict
from hookline.runtime import supervisor

MAX_JOBS = 32  # in one project. The ends of sessions have as many again, so that slow hooks cannot crowd them out

Job = Callable[[Deadlines], None]

TOO_MANY = f"it was not run, because {MAX_JOBS} hooks are running in the background here, which is the limit"
STOPPED = "it was stopped by `hookline off`, `hookline worker stop` or `hookline uninstall`"


class Stopped(Exception):
    """The lock file of the job, or of the worker that runs it, says that it has to stop."""


class Refusal(Deadlines):
    """With these, a job runs no hook. It reports each one as failed, in the journal and at a later event."""

    def __init__(self, cause: str) -> None:
        self.cause = cause

    def once(self, step: str, timeout: float, work: Callable[[], Verdict]) -> Verdict:
        raise HooklineError(self.cause)


def folder(project_dir: str) -> str:
    return os.path.join(paths.project(project_dir), "background-workers")


def start(project_dir: str, jobs: Sequence[Job], wait: float = 0) -> None:
    """Start each job in a supervised process that outlives this one. Wait up to `wait` seconds for all to finish."""
    user_code.find_outputs()  # they are flushed before each fork, or both processes would write the same text
    group = "awaited" if wait else "background"
    reader, writer = os.pipe()  # each job holds the writing end, so the pipe ends when the last job does
    for job in jobs:
        lock = take_slot(project_dir, group)
        if lock is None:
            with suppress(OSError, HooklineError):
                job(Refusal(TOO_MANY))
            continue
        system.fork_detached(partial(_run, job, lock, writer))
        os.close(lock)
    os.close(writer)
    system.wait_readable(reader, wait)
    os.close(reader)


def take_slot(project_dir: str, group: str) -> int | None:
    """The locked file of a free slot, or None if all are taken."""
    try:
        slots = paths.make(folder(project_dir))
        for slot in range(MAX_JOBS):
            lock = system.try_lock(os.path.join(slots, f"{group}-{slot}.lock"))
            if lock is not None:
                return lock
    except (OSError, HooklineError):  # where no file can be made, the hook still has to run
        return os.open(os.devnull, os.O_RDONLY)
    return None


def _run(job: Job, lock: int, writer: int) -> None:
    def in_child(deadlines: Deadlines) -> None:
        system.keep_from_forks(lambda: [lock, writer])
        with system.stop_programs_on_request():
            job(deadlines)

    def check_slot() -> None:
        if system.is_deleted(lock):
            raise Stopped

    try:
        supervisor.run_once(in_child, check_slot, is_copy=True)
    except Stopped:
        job(Refusal(STOPPED))
    os.close(writer)  # the exit would close it too, but a millisecond later
