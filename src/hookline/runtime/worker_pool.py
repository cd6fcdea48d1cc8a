"""Start, list and stop a project's workers.

Each worker has a numbered slot, which is its own for as long as it holds the lock on the file SLOT.lock. That file
is empty while the worker starts, and then holds its status as JSON. Removing the file tells the worker to exit.
"""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

from hookline.base import paths, system
from hookline.base.system import posix_worker
from hookline.runtime import PYTHON_FLAGS, channel

MAX_WORKERS = 8
LOCK_FD = 3  # the descriptor under which a worker gets its locked file
ENTRIES = ("project", "user")  # an agent calls both installs at once, so each has workers of its own

_STARTUP_TIME = 10  # seconds for which a worker with no status yet counts as starting
_UNREAD_REPLY_TIME = 10  # seconds for which a launcher may still come to read a reply file
_STOP_TIMEOUT = 2  # seconds that busy workers get to finish, before they are killed
_STATUS_SIZE = 128  # a status is padded to this size, so that it covers the one before it


def folder(project_dir: str, entry: str) -> str:
    """Where the workers' locks and pipes are. launch.sh builds the same path."""
    return os.path.join(paths.project(project_dir), f"{entry}-workers")


def start(project_dir: str, entry: str) -> None:
    """Start one more worker without waiting for it, unless one is free or already starting."""
    pool_folder = paths.make(folder(project_dir, entry))
    if channel.any_on_offer(pool_folder):
        return
    for slot in range(MAX_WORKERS):
        lock_path = _lock_path(project_dir, entry, slot)
        lock = system.try_lock(lock_path)
        if lock is not None:
            _spawn(project_dir, entry, slot, lock)
            return
        lock_file = os.stat(lock_path)
        is_starting = lock_file.st_size == 0 and _age(lock_file) < _STARTUP_TIME
        if is_starting:
            return


def _spawn(project_dir: str, entry: str, slot: int, lock: int) -> None:
    pool_folder = folder(project_dir, entry)
    os.ftruncate(lock, 0)
    clean_slot(pool_folder, slot)
    # On a file system without named pipes this raises, so that no call starts a worker that could only fail.
    probe = os.path.join(pool_folder, f"{slot}-probe")
    posix_worker.make_pipe(probe)
    os.unlink(probe)
    argv = [sys.executable, *PYTHON_FLAGS, "-m", "hookline.runtime.worker", project_dir, entry, str(slot)]
    posix_worker.spawn_in_new_session(argv, lock, LOCK_FD)


def clean_slot(pool_folder: str, slot: int) -> None:
    """Remove the channels that a slot's last process left. A reply that a launcher may be about to read stays."""
    with suppress(FileNotFoundError):
        for file in os.scandir(pool_folder):
            if file.name.startswith(f"{slot}-") and not _may_be_unread_reply(file):
                os.unlink(file.path)


def _may_be_unread_reply(file: os.DirEntry[str]) -> bool:
    if not file.name.endswith(".reply"):
        return False
    reply = file.stat()
    return reply.st_size > 0 and _age(reply) < _UNREAD_REPLY_TIME


def holds_slot() -> bool:
    """In a worker: whether its slot is still its own. If not, it has been told to exit."""
    return not posix_worker.is_deleted(LOCK_FD)


def write_status(supervisor_pid: int, runner_pid: int, calls: int) -> None:
    """In a worker: publish what `status` shows."""
    text = json.dumps({"pid": supervisor_pid, "runner": runner_pid, "calls": calls})
    system.write_at_start(LOCK_FD, text.ljust(_STATUS_SIZE).encode())


def status(project_dir: str) -> list[dict[str, Any]]:
    """A JSON object for each running worker: `entry`, `slot` and, once it has started, `pid`, `runner` and `calls`."""
    workers = []
    for entry in ENTRIES:
        for slot in range(MAX_WORKERS):
            with suppress(OSError, ValueError), open(_lock_path(project_dir, entry, slot), "rb") as lock:
                is_running = not system.lock(lock.fileno())
                if is_running:
                    workers.append({"entry": entry, "slot": slot, **json.loads(lock.read() or "{}")})
    return workers


def stop(project_dir: str) -> int:
    """Stop all the workers, and return how many there were. One that is busy has a moment to finish."""
    import shutil  # slow to import, and the one-shot path uses this module

    workers = status(project_dir)
    lock_paths = [_lock_path(project_dir, worker["entry"], worker["slot"]) for worker in workers]
    with ExitStack() as stack:
        locks = [stack.enter_context(open(path, "rb")) for path in lock_paths]
        for path in lock_paths:
            os.unlink(path)
        deadline = time.monotonic() + _STOP_TIMEOUT
        for worker, lock in zip(workers, locks, strict=True):
            if not _wait_for_exit(lock.fileno(), folder(project_dir, worker["entry"]), deadline):
                _kill(worker)
    for entry in ENTRIES:
        shutil.rmtree(folder(project_dir, entry), ignore_errors=True)
    return len(workers)


def _wait_for_exit(lock: int, pool_folder: str, deadline: float) -> bool:
    """Returns whether the worker let go of its lock before the deadline."""
    while not system.lock(lock):
        if time.monotonic() >= deadline:
            return False
        channel.wake_all(pool_folder)
        time.sleep(0.01)
    return True


def _kill(worker: dict[str, Any]) -> None:
    for key in "pid", "runner":
        pid = worker.get(key)
        # A process outside the worker's session is some other program that has been given the same id since.
        if pid and posix_worker.is_in_session(pid, leader=worker["pid"]):
            system.kill_group(pid)


def _lock_path(project_dir: str, entry: str, slot: int) -> str:
    return os.path.join(folder(project_dir, entry), f"{slot}.lock")


def _age(file: os.stat_result) -> float:
    return time.time() - file.st_mtime
