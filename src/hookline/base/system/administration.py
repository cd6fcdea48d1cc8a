"""What an install for all the users of a machine needs to know of the operating system."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NAMES = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


def system_name() -> str:
    return _NAMES.get(sys.platform, sys.platform)


def can_manage() -> bool:
    """Whether there is a managed install on this system."""
    return system_name() in ("Linux", "macOS")


@contextmanager
def files_for_everyone() -> Iterator[None]:
    """What is created in this block can be read by all, and changed only by its owner, whatever the umask was."""
    earlier = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(earlier)


def closed_to_users(path: str) -> str | None:
    """The file, or a folder above it, that keeps other users from reading it."""
    for part, status in _with_folders_above(path):
        needed = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
        if not status.st_mode & needed:
            return part
    return None


def open_to_changes(path: str) -> str | None:
    """The file, or a folder above it, that lets someone other than the administrator replace it."""
    for part, status in _with_folders_above(path):
        others_can_write = status.st_mode & stat.S_IWOTH and not status.st_mode & stat.S_ISVTX
        if status.st_uid != 0 or others_can_write:
            return part
    return None


def _with_folders_above(path: str) -> Iterator[tuple[str, os.stat_result]]:
    """Both as it is written and with its links followed, outermost first. What cannot be seen is left out."""
    for spelling in Path(path), Path(os.path.realpath(path)):
        for part in *reversed(spelling.parents), spelling:
            if os.path.exists(part):
                yield str(part), part.stat()
