"""Run hooks in a child process, and keep their deadlines from outside it."""

from __future__ import annotations

import os
import select
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn

from hookline.base import system
from hookline.engine.deadlines import Deadlines
from hookline.runtime.trail import Trail

TICK = 0.05  # seconds between looks at a busy child
LAST_RESORT = 590  # seconds after which the kernel ends a call whose keeper has been killed


def keep(trail: Trail, work: Callable[[int], None], while_slow: Callable[[], None] = lambda: None) -> bool:
    """Run `work` in a child, and again each time that it dies in a call. False if the call cannot be finished.

    `while_slow` is called once a call has lasted a tick, and then every second.
    `work` is given a descriptor, to which it writes a byte if it begins a call after having been idle.
    """
    while True:
        bell, ring = os.pipe()
        if not (child := os.fork()):
            os.close(bell)
            _live(partial(_lead, work, ring))
        os.close(ring)
        try:
            ending = _watch(child, bell, trail, while_slow)
        except BaseException:
            system.kill_group(child)
            raise
        finally:
            os.close(bell)
        if not trail.busy:
            return True
        if not trail.bury(ending):
            return False


def supervise(work: Callable[[Trail], None]) -> Trail:
    """Keep one piece of work. If the trail is still busy afterwards, the work could not be finished."""
    trail = Trail()
    trail.begin()

    def once(ring: int) -> None:
        signal.alarm(LAST_RESORT)
        work(trail)
        trail.finish()

    keep(trail, once)
    return trail


def detach(jobs: Sequence[Callable[[Deadlines], None]], wait: float = 0) -> None:
    """Start each job in a session of its own, and give them all up to `wait` seconds to finish."""
    done, running = os.pipe()
    if not (child := os.fork()):
        for job in jobs:
            if not os.fork():
                _live(partial(_detached, job, running))
        os._exit(0)
    os.close(running)
    os.waitpid(child, 0)
    select.select([done], [], [], wait)
    os.close(done)


def _detached(job: Callable[[Deadlines], None], running: int) -> None:
    os.setsid()
    # An agent waits for whoever holds its pipes, and a worker's slot is taken while anybody holds its lock.
    os.closerange(3, running)
    os.closerange(running + 1, 1024)
    supervise(job)


def _lead(work: Callable[[int], None], ring: int) -> None:
    os.setpgid(0, 0)  # so that what a hung handler has started is stopped along with it
    os.set_blocking(ring, False)
    work(ring)


def _live(work: Callable[[], None]) -> NoReturn:
    """The whole life of a forked process, which must never return into its parent's code."""
    status = 1
    try:
        work()
        status = 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        with suppress(Exception):
            sys.stdout.flush()
        os._exit(status)


def _watch(child: int, bell: int, trail: Trail, while_slow: Callable[[], None]) -> str | None:
    """Wait for the child to end, and say how it did; None if it had to be stopped."""
    bells, beat = [bell], 0.0
    while True:
        ended, status = os.waitpid(child, os.WNOHANG if bells or trail.busy else 0)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            return f"it ended Python with status {code}" if code >= 0 else f"Python was killed by signal {-code}"
        now = time.monotonic()
        if now > trail.deadline:
            system.kill_group(child)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            return None
        if trail.busy and now > (beat + 1 if beat > trail.started() else trail.started() + TICK):
            beat = now
            while_slow()
        if select.select(bells, [], [], TICK if trail.busy else max(TICK, trail.deadline - now))[0]:
            if os.read(bell, 4096):
                time.sleep(TICK)  # most calls are over by then, and need not wake this process one by one
            else:
                bells = []
