"""Hookline's one way to the operating system: locks, atomic writes, pipes, processes and paths.

This module is the interface, and holds the code that is the same on every system. The calls that differ are in
posix.py, and those that only the warm worker needs are in posix_worker.py and posix_state.py. A port replaces those.
"""

from __future__ import annotations

import _thread
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from hookline.base.errors import HooklineError
from hookline.base.system.posix import (
    BARE_PATH,
    DEFAULT_SHELL,
    FORK_START_METHOD,
    IGNORES_CASE,
    OWN_PROCESS_GROUP,
    READ_WITHOUT_BLOCKING,
    before_fork,
    cancel_kill_timer,
    close_descriptors_except,
    close_private_descriptors,
    copy_permissions,
    exit_if_forked,
    fork,
    fork_detached,
    is_executable,
    is_read_only_open,
    keep_from_forks,
    kill_child,
    kill_group,
    lock,
    login_shell,
    make_private,
    mirror_path,
    only_owner_can_write,
    poll_child,
    reap_children,
    reset_child_signal,
    reset_signals,
    running_programs,
    set_kill_timer,
    set_last_kill_timer,
    set_nonblocking,
    shell_argv,
    start_process_group,
    stop_child,
    stop_programs_on_request,
    user_id,
    wait_for_child,
    wait_for_end,
    wait_for_pipes,
    wait_readable,
    write_at_start,
)

__all__ = [
    "BARE_PATH",
    "DEFAULT_SHELL",
    "FORK_START_METHOD",
    "IGNORES_CASE",
    "OWN_PROCESS_GROUP",
    "READ_WITHOUT_BLOCKING",
    "before_fork",
    "cancel_kill_timer",
    "close_descriptors_except",
    "close_private_descriptors",
    "exit_if_forked",
    "fork",
    "fork_detached",
    "is_executable",
    "is_inside",
    "is_read_only_open",
    "keep_from_forks",
    "kill_child",
    "kill_group",
    "lock",
    "locked",
    "login_shell",
    "make_private",
    "mirror_path",
    "only_owner_can_write",
    "poll_child",
    "reap_children",
    "relative_path",
    "remove_drafts",
    "reset_child_signal",
    "reset_signals",
    "running_programs",
    "set_kill_timer",
    "set_last_kill_timer",
    "set_nonblocking",
    "shell_argv",
    "start_process_group",
    "stop_child",
    "stop_programs_on_request",
    "try_lock",
    "user_id",
    "variables",
    "wait_for_child",
    "wait_for_end",
    "wait_for_pipes",
    "wait_readable",
    "write_at_start",
    "write_atomically",
]  # fmt: skip


def try_lock(path: str) -> int | None:
    """Open and lock a file. Returns the descriptor that holds the lock, or None if another process has the lock."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    if lock(fd):
        return fd
    os.close(fd)
    return None


@contextmanager
def locked(path: str, patience: float = 20) -> Iterator[int]:
    """Hold the lock on a file while the block runs. Waits up to `patience` seconds to get it."""
    deadline = time.monotonic() + patience
    while (fd := try_lock(path)) is None:
        if time.monotonic() > deadline:
            raise HooklineError(f"another process has kept {path} locked for {patience:g} s. Try again.")
        time.sleep(0.002)
    try:
        yield fd
    finally:
        os.close(fd)


def write_atomically(path: str | os.PathLike[str], data: bytes, mode: int = 0o600) -> None:
    """Replace a file's content in one step. A symlink stays one; a file that exists keeps its mode and owner."""
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}-{_thread.get_ident()}.tmp"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(FileNotFoundError, PermissionError):
                copy_permissions(target, file.fileno())
            file.write(data)
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def remove_drafts(path: str) -> None:
    """Remove the temporary files that write_atomically left beside `path` when its process was killed.

    A write that is still in progress then fails, so use this only for a cache.
    """
    folder, name = os.path.split(os.path.realpath(path))
    for entry in os.listdir(folder):
        if entry.startswith(f"{name}.") and entry.endswith(".tmp"):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, entry))


@contextmanager
def variables(values: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables while the block runs."""
    before = {name: os.environ.get(name) for name in values}
    try:
        for name, text in values.items():
            os.environ[name] = text
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute and normalised; links are not followed."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_path(path: str, folder: str) -> str:
    """`path` as seen from `folder`, if it lies under it. Any other path is returned as it is."""
    return path.removeprefix(folder.rstrip(os.sep) + os.sep)
