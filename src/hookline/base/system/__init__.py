"""Hookline's one way to the operating system: locks, atomic writes, pipes, processes and paths.

This module is the interface, and holds the code that is the same on every system. The calls that differ are in
posix.py and windows.py, under the same names. The calls for forks are only in posix.py, and those that stand in for
them only in windows.py: see CAN_FORK. The warm worker needs forks. Its calls are in posix_worker.py and posix_state.py.
"""

from __future__ import annotations

import _thread
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from hookline.base.errors import HooklineError

if sys.platform == "win32":
    from hookline.base.system.windows import *
    from hookline.base.system.windows_paths import absolute_path as absolute_path
    from hookline.base.system.windows_paths import native_path as native_path
else:
    from hookline.base.system.posix import *


def with_slashes(path: str) -> str:
    """The path with `/` between its parts, as globs, git and POSIX shells write it on every system."""
    return path.replace(os.sep, "/")


def own_program() -> str | None:
    """The `hookline` program of this installation, if it is beside Python, or in the Scripts folder there."""
    folder = os.path.dirname(sys.executable)
    name = "hookline" + PROGRAM_EXTENSIONS[0]
    return next(filter(is_executable, (os.path.join(folder, name), os.path.join(folder, "Scripts", name))), None)


def try_lock(path: str) -> int | None:
    """Open and lock a file. Returns the descriptor that holds the lock, or None if another process has the lock."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT | BINARY, 0o600)
    if lock(fd):
        return fd
    os.close(fd)
    return None


@contextmanager
def locked(path: str, patience: float = 20) -> Iterator[int]:
    """Hold the lock on a file while the block runs. Waits up to `patience` seconds to get it."""
    deadline = time.monotonic() + patience
    pause = 0.00005  # most locks are held for less than a millisecond
    while (fd := try_lock(path)) is None:
        if time.monotonic() > deadline:
            raise HooklineError(f"another process has kept {path} locked for {patience:g} s. Try again.")
        time.sleep(pause)
        pause = min(pause * 1.2, 0.01)
    try:
        yield fd
    finally:
        os.close(fd)


def write_atomically(path: str | os.PathLike[str], data: bytes, mode: int = 0o600) -> None:
    """Replace a file's content in one step. A symlink stays one; a file that exists keeps its mode and owner."""
    target = os.fspath(path)
    if os.path.islink(target):
        target = os.path.realpath(target)
    draft = f"{target}.{os.getpid()}-{_thread.get_ident()}.tmp"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(FileNotFoundError, PermissionError):
                copy_permissions(target, file.fileno())
            file.write(data)
        replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def is_deleted(fd: int) -> bool:
    """Whether an open file has been removed from its folder."""
    return os.fstat(fd).st_nlink == 0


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
