"""Start, list and stop a project's workers. Each has a numbered slot, which is its own while it holds the lock."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import ExitStack, suppress
from itertools import product
from typing import Any

from hookline.base import paths, system
from hookline.runtime import PYTHON_FLAGS, channel

MOST = 8
LOCK_FD = 3  # in a worker
ENTRIES = ("project", "user")  # an agent starts both at once, so each has workers of its own


def folder(project_dir: str, entry: str) -> str:
    return f"{paths.project(project_dir)}/{entry}-workers"


def start(project_dir: str, entry: str) -> None:
    """Start one more worker without waiting for it, unless one is free or already starting."""
    here = paths.make(folder(project_dir, entry))
    if any(channel.is_on_offer(f"{here}/{name}") for name in os.listdir(here) if name.endswith(".free")):
        return
    for slot in range(MOST):
        if (lock := system.try_lock(f"{here}/{slot}.lock")) is not None:
            os.ftruncate(lock, 0)
            sweep(here, slot)
            os.mkfifo(probe := f"{here}/{slot}-probe")  # raises where the file system has no named pipes
            os.unlink(probe)
            argv = [sys.executable, *PYTHON_FLAGS, "-m", "hookline.runtime.worker", project_dir, entry, str(slot)]
            handover = [(os.POSIX_SPAWN_DUP2, os.dup(lock), LOCK_FD)]
            os.posix_spawn(argv[0], argv, os.environ, file_actions=handover, setsid=True)
            return
        found = os.stat(f"{here}/{slot}.lock")
        if not found.st_size and found.st_mtime > time.time() - 10:
            return


def sweep(here: str, slot: int) -> None:
    """Remove what a slot's last worker left. A reply that a launcher may be about to read stays."""
    with suppress(FileNotFoundError):
        for each in os.scandir(here):
            found = each.stat()
            unread = each.name.endswith(".reply") and found.st_size and found.st_mtime > time.time() - 10
            if each.name.startswith(f"{slot}-") and not unread:
                os.unlink(each.path)


def report(**facts: int) -> None:
    """In a worker: say how it is doing."""
    os.pwrite(LOCK_FD, json.dumps(facts).ljust(128).encode(), 0)


def status(project_dir: str) -> list[dict[str, Any]]:
    found = []
    for entry, slot in product(ENTRIES, range(MOST)):
        with suppress(OSError, ValueError), open(f"{folder(project_dir, entry)}/{slot}.lock", "rb") as file:
            if not system.lock(file.fileno()):
                found.append({"entry": entry, "slot": slot, **json.loads(file.read() or "{}")})
    return found


def stop(project_dir: str) -> int:
    """Stop all the workers, and return how many there were. One that is busy has a moment to finish."""
    import shutil

    running = status(project_dir)
    with ExitStack() as stack:
        names = [f"{folder(project_dir, each['entry'])}/{each['slot']}.lock" for each in running]
        locks = [stack.enter_context(open(name, "rb")) for name in names]
        for name in names:
            os.unlink(name)  # which a worker takes as its notice
        give_up = time.monotonic() + 2
        for worker, lock in zip(running, locks, strict=True):
            while not (ended := system.lock(lock.fileno())) and time.monotonic() < give_up:
                channel.wake(os.path.dirname(lock.name))
                time.sleep(0.01)
            if not ended:
                _kill(worker)
    for entry in ENTRIES:
        shutil.rmtree(folder(project_dir, entry), ignore_errors=True)
    return len(running)


def _kill(worker: dict[str, Any]) -> None:
    for pid in filter(None, (worker.get("pid"), worker.get("runner"))):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == worker["pid"]:  # or else the number is somebody else's by now
                system.kill_group(pid)
