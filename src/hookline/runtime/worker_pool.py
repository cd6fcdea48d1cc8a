"""Start, list and stop a project's workers.

Each worker has a numbered slot, which is its own for as long as it holds the lock on the file SLOT.lock. That file
holds its status as JSON. Removing the file tells the worker to exit.

Containers may share a home folder, and so these files. SLOT.proof is a link that leads to SLOT.lock by way of the
worker's process id. For a process in another container it leads elsewhere, and that one leaves the worker alone.
"""

from __future__ import annotations

import json
import os
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from hookline.base import paths, system
from hookline.base.quick_typing import Any
from hookline.base.system import posix_state, posix_worker
from hookline.runtime import PYTHON_FLAGS, background, bell, channel

MAX_WORKERS = 12
MAX_ALIKE = 8  # for callers with the same conditions, so that there is room for the others
FIRST, EXTRA = "first", "extra"  # a worker is extra if it was started because those like it were busy
LOCK_FD = 3  # the descriptor under which a worker gets its locked file
ENTRIES = ("project", "user", "managed")  # an agent calls all the installs at once, so each has workers of its own

_STARTUP_TIME = 10  # seconds for which a worker with no process id yet counts as starting
_UNREAD_REPLY_TIME = 10  # seconds for which a launcher may still come to read a reply file
_STOP_TIMEOUT = 2  # seconds that busy workers get to finish, before they are killed
_JOB_STOP_TIMEOUT = 5  # seconds to wait for background hooks, which check each second whether to stop
_STATUS_SIZE = 128  # a status is padded to this size, so that it covers the one before it


def folder(project_dir: str, entry: str) -> str:
    """Where the workers' locks and pipes are. launch.sh builds the same path."""
    return os.path.join(paths.project(project_dir), f"{entry}-workers")


def kind_of(conditions: list[object]) -> int:
    """A short name for what `posix_state.describe` gave. It only decides whether another worker is started."""
    return zlib.crc32(ascii(conditions).encode())


def start(project_dir: str, entry: str, shell_settings: str) -> None:
    """Start one more worker without waiting for it, unless one that fits this caller is free or already starting."""
    bell.empty(os.path.join(paths.root_in_home(), system.relative_path(folder(project_dir, entry), paths.root())))
    if not posix_state.can_see_own_process():  # then a worker could not tell who is calling
        return
    if paths.is_spare():  # launchers look for workers only in the home folder
        return
    pool_folder = paths.make(folder(project_dir, entry))
    kind = kind_of(posix_state.describe(os.getpid(), shell_settings))
    alike = [worker for worker in _running(project_dir, entry) if _is_alike(worker, kind)]
    if len(alike) >= MAX_ALIKE or any(_is_free_or_starting(pool_folder, worker) for worker in alike):
        return
    for slot in range(MAX_WORKERS):
        lock = system.try_lock(_lock_path(pool_folder, slot))
        if lock is not None:
            _write_status(lock, {"kind": kind})
            role = EXTRA if any("pid" in worker for worker in alike) else FIRST
            _spawn(project_dir, entry, slot, lock, [role, shell_settings])
            return
        other = _read_status(pool_folder, slot)
        if "pid" not in other and _is_alike(other, kind) and _is_new(pool_folder, slot):
            return  # another call has just started one


def _is_alike(worker: dict[str, Any], kind: int) -> bool:
    if "kind" in worker:
        return bool(worker["kind"] == kind)
    return "pid" not in worker  # it is just starting. One that runs with no kind is from 0.1.0, and gets no calls


def _is_free_or_starting(pool_folder: str, worker: dict[str, Any]) -> bool:
    if "pid" in worker:
        return channel.any_on_offer(pool_folder, worker["slot"])
    return _is_new(pool_folder, worker["slot"])


def _is_new(pool_folder: str, slot: int) -> bool:
    return _age(os.stat(_lock_path(pool_folder, slot))) < _STARTUP_TIME


def _spawn(project_dir: str, entry: str, slot: int, lock: int, arguments: list[str]) -> None:
    pool_folder = folder(project_dir, entry)
    leave_slot(pool_folder, slot)
    # On a file system without named pipes this raises, so that no call starts a worker that could only fail.
    probe = os.path.join(pool_folder, f"{slot}-probe")
    posix_worker.make_pipe(probe)
    os.unlink(probe)
    argv = [sys.executable, *PYTHON_FLAGS, "-m", "hookline.runtime.worker", project_dir, entry, str(slot), *arguments]
    posix_worker.spawn_in_new_session(argv, lock, LOCK_FD)


def show_presence(pool_folder: str, slot: int) -> None:
    """In a worker's supervisor: make SLOT.proof."""
    target = posix_state.path_through_process(LOCK_FD, _lock_path(pool_folder, slot))
    os.symlink(target, _proof_path(pool_folder, slot))


def leave_slot(pool_folder: str, slot: int) -> None:
    clean_slot(pool_folder, slot)
    bell.remove(pool_folder)
    with suppress(FileNotFoundError):
        os.unlink(_proof_path(pool_folder, slot))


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
    return not system.is_deleted(LOCK_FD)


def write_status(kind: int, supervisor_pid: int, calls: int) -> None:
    """In a runner: publish what `status` shows."""
    _write_status(LOCK_FD, {"kind": kind, "pid": supervisor_pid, "runner": os.getpid(), "calls": calls})


def count_calls(pool_folder: str, slot: int) -> int:
    """How many calls the slot's worker has answered."""
    return int(_read_status(pool_folder, slot).get("calls", 0))


def _write_status(lock: int, fields: dict[str, int]) -> None:
    system.write_at_start(lock, json.dumps(fields).ljust(_STATUS_SIZE).encode())


def _read_status(pool_folder: str, slot: int) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(_lock_path(pool_folder, slot), "rb") as lock:
        return dict(json.load(lock))
    return {}


def _running(project_dir: str, entry: str) -> list[dict[str, Any]]:
    pool_folder = folder(project_dir, entry)
    workers = []
    for slot in range(MAX_WORKERS):
        with suppress(OSError), open(_lock_path(pool_folder, slot), "rb") as lock:
            if system.lock(lock.fileno()):
                continue
            workers.append({"entry": entry, "slot": slot, **_read_status(pool_folder, slot)})
    return workers


def status(project_dir: str) -> list[dict[str, Any]]:
    """A JSON object for each running worker: `entry`, `slot` and, once it has started, `pid`, `runner` and `calls`.

    A worker in another container has `elsewhere`, and None for the two ids, which would mean nothing here.
    """
    workers = [worker for entry in ENTRIES for worker in _running(project_dir, entry)]
    for worker in workers:
        worker.pop("kind", None)
        if "pid" in worker and _is_elsewhere(folder(project_dir, worker["entry"]), worker):
            worker.update(pid=None, runner=None, elsewhere=True)
    return workers


def _is_elsewhere(pool_folder: str, worker: dict[str, Any]) -> bool:
    """Either of the worker's processes will do to show that it is here, since the other may have been killed."""
    if not posix_state.can_see_own_process():
        return True
    for key in "pid", "runner":
        with suppress(OSError):
            if posix_state.has_open(worker[key], LOCK_FD, _lock_path(pool_folder, worker["slot"])):
                return False
    return True


def stop(project_dir: str) -> int:
    """Stop the workers and the background hooks, and return how many workers there were."""
    count = stop_workers(project_dir)  # first, since a worker may be about to start a background hook
    _stop_jobs(background.folder(project_dir))
    return count


def stop_workers(project_dir: str) -> int:
    """Stop only the workers, and return how many there were.

    A worker that is busy has a moment to finish. One in another container is left running.
    """
    import shutil  # slow to import, and the one-shot path uses this module

    everywhere = status(project_dir)
    workers = [worker for worker in everywhere if not worker.get("elsewhere")]
    with ExitStack() as stack:
        locks = [_remove_lock(_lock_path(folder(project_dir, each["entry"]), each["slot"]), stack) for each in workers]
        deadline = time.monotonic() + _STOP_TIMEOUT
        for worker, lock in zip(workers, locks, strict=True):
            wake = partial(channel.wake, folder(project_dir, worker["entry"]), worker["slot"])
            if not _wait_for_exit(lock, deadline, wake):
                _kill(worker)
    if workers == everywhere:
        for entry in ENTRIES:
            shutil.rmtree(folder(project_dir, entry), ignore_errors=True)
    return len(workers)


def _stop_jobs(jobs_folder: str) -> None:
    with suppress(OSError), ExitStack() as stack:
        locks = [_remove_lock(os.path.join(jobs_folder, name), stack) for name in os.listdir(jobs_folder)]
        deadline = time.monotonic() + _JOB_STOP_TIMEOUT
        for lock in locks:
            _wait_for_exit(lock, deadline, lambda: None)
        os.rmdir(jobs_folder)


def _remove_lock(path: str, stack: ExitStack) -> int | None:
    """Remove a lock file, and return a descriptor of it that `stack` will close. None if it was gone already."""
    with suppress(FileNotFoundError):
        fd = os.open(path, os.O_RDONLY)
        stack.callback(os.close, fd)
        os.unlink(path)
        return fd
    return None


def _wait_for_exit(lock: int | None, deadline: float, wake: Callable[[], None]) -> bool:
    """Returns whether the process let go of its lock before the deadline."""
    while lock is not None and not system.lock(lock):
        if time.monotonic() >= deadline:
            return False
        wake()
        time.sleep(0.01)
    return True


def _kill(worker: dict[str, Any]) -> None:
    for key in "pid", "runner":
        pid = worker.get(key)
        # A process outside the worker's session is some other program that has been given the same id since.
        if pid and posix_worker.is_in_session(pid, leader=worker["pid"]):
            system.kill_group(pid)


def _lock_path(pool_folder: str, slot: int) -> str:
    return os.path.join(pool_folder, f"{slot}.lock")


def _proof_path(pool_folder: str, slot: int) -> str:
    return os.path.join(pool_folder, f"{slot}.proof")


def _age(file: os.stat_result) -> float:
    return time.time() - file.st_mtime
