"""Start, list and stop a project's workers. Each has a numbered slot, which is its own while it holds the lock."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from hookline import places, system
from hookline.runtime import PYTHON_FLAGS, channel

MOST = 8
LOCK_FD = 3  # in a worker


def folder(project_dir: str) -> str:
    return f"{places.project(project_dir)}/workers"


def lock_file(project_dir: str, slot: int) -> str:
    return f"{folder(project_dir)}/{slot}.lock"


def start(project_dir: str) -> None:
    """Start one more worker without waiting for it, unless one is free or already starting."""
    here = places.make(folder(project_dir))
    if any(channel.is_on_offer(f"{here}/{name}") for name in os.listdir(here) if name.endswith(".free")):
        return None
    for slot in range(MOST):
        if (lock := system.try_lock(lock_file(project_dir, slot))) is not None:
            _spawn(project_dir, slot, lock)
            return
        found = os.stat(lock_file(project_dir, slot))
        if not found.st_size and found.st_mtime > time.time() - 10:
            return None


def _spawn(project_dir: str, slot: int, lock: int) -> None:
    os.ftruncate(lock, 0)
    sweep(project_dir, slot)
    os.mkfifo(probe := f"{folder(project_dir)}/{slot}-probe")  # raises where the file system has no named pipes
    os.unlink(probe)
    argv = [sys.executable, *PYTHON_FLAGS, "-m", "hookline.runtime.worker", project_dir, str(slot)]
    os.posix_spawn(argv[0], argv, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, os.dup(lock), LOCK_FD)], setsid=True)


def sweep(project_dir: str, slot: int) -> None:
    """Remove what a slot's last worker left. A reply that a launcher may be about to read stays."""
    with suppress(FileNotFoundError):
        for entry in os.scandir(folder(project_dir)):
            unread = entry.name.endswith(".reply") and entry.stat().st_mtime > time.time() - 10
            if entry.name.startswith(f"{slot}-") and not unread:
                os.unlink(entry.path)


def report(**facts: int) -> None:
    """In a worker: say how it is doing."""
    os.pwrite(LOCK_FD, json.dumps(facts).ljust(128).encode(), 0)


def status(project_dir: str) -> list[dict[str, Any]]:
    found = []
    for slot in range(MOST):
        with suppress(OSError, ValueError), open(lock_file(project_dir, slot), "rb") as file:
            if not system.lock(file.fileno()):
                found.append({"slot": slot, **json.loads(file.read() or "{}")})
    return found


def stop(project_dir: str) -> int:
    """Stop all the workers, and return how many there were. One that is busy has a moment to finish."""
    import shutil
    from contextlib import ExitStack

    running = status(project_dir)
    with ExitStack() as stack:
        locks = [stack.enter_context(open(lock_file(project_dir, each["slot"]), "rb")) for each in running]
        for lock in locks:
            os.unlink(lock.name)  # which a worker takes as its notice
        give_up = time.monotonic() + 2
        for worker, lock in zip(running, locks, strict=True):
            while not (ended := system.lock(lock.fileno())) and time.monotonic() < give_up:
                channel.wake(folder(project_dir))
                time.sleep(0.01)
            if not ended:
                _kill(worker)
    shutil.rmtree(folder(project_dir), ignore_errors=True)
    return len(running)


def _kill(worker: dict[str, Any]) -> None:
    for pid in filter(None, (worker.get("pid"), worker.get("runner"))):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == worker["pid"]:  # or else the number is somebody else's by now
                system.kill_group(pid)
