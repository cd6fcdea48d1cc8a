"""Locks, atomic writes, variables and process groups: the calls that differ between operating systems.

Apart from runtime/, this is the only module that a port to Windows has to replace.
"""

from __future__ import annotations

import _thread
import fcntl
import os
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from hookline.base.errors import HooklineError


def lock(fd: int) -> bool:
    """Lock a file for as long as it is open, unless somebody else has."""
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock, or None if somebody else has it."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    if lock(fd):
        return fd
    os.close(fd)
    return None


@contextmanager
def locked(path: str, patience: float = 20) -> Iterator[int]:
    give_up = time.monotonic() + patience
    while (fd := try_lock(path)) is None:
        if time.monotonic() > give_up:
            raise HooklineError(f"another process has held {path} for {patience:g} s. Try again.")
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
                old = os.stat(target)
                os.fchmod(file.fileno(), old.st_mode & 0o7777)
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            file.write(data)
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def remove_drafts(path: str) -> None:
    """What killed writers of a file have left. One that is still at work then fails, so this is only for a cache."""
    folder, name = os.path.split(os.path.realpath(path))
    for entry in os.listdir(folder):
        if entry.startswith(f"{name}.") and entry.endswith(".tmp"):
            with suppress(FileNotFoundError):
                os.unlink(f"{folder}/{entry}")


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


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute and normalised; links are not followed."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def relative_path(path: str, folder: str) -> str:
    """`path` as seen from `folder`, if it lies under it. Any other path is returned as it is."""
    return path.removeprefix(folder.rstrip("/") + "/")
