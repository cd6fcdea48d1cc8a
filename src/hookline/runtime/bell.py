"""A named pipe into which a launcher writes its process id as it starts, before it has found a worker.

The shell then needs about as long to reach the worker as the worker needs to check the caller and the files. The bell
lets the two work at the same time. It is only a hint: a call that has not rung, or was not heard, is checked when it
arrives.

All the workers in a folder share one bell, and have it open only while they are idle. A launcher would block on a full
pipe, which a frozen worker could leave it with. So each call ends with a read of the bell, by a worker or by `empty`.
"""

from __future__ import annotations

import os
from contextlib import suppress

from hookline.base import system
from hookline.base.system import posix_worker

_NAME = "bell"  # run.sh builds the same path
_PIPE_SIZE = 1 << 16


class Bell:
    def __init__(self, pool_folder: str, is_wanted: bool = True) -> None:
        self._fd: int | None = None
        if is_wanted:
            with suppress(OSError):
                self._fd = posix_worker.open_shared_pipe(os.path.join(pool_folder, _NAME))
        else:
            empty(pool_folder)

    def wait(self, input_fd: int, timeout: float) -> int | None:
        """Wait for a ring, or for data in `input_fd`. If there is only a ring, returns the id of that process."""
        if self._fd is None:
            system.wait_readable(input_fd, timeout)
            return None
        readable, _ = system.wait_for_pipes([input_fd, self._fd], [], timeout)
        pid = _read_last_id(self._fd)
        if input_fd in readable:
            return None
        return pid

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)


def remove(pool_folder: str) -> None:
    """The other workers make a new one after their next call."""
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(pool_folder, _NAME))


def empty(pool_folder: str) -> None:
    with suppress(OSError):
        fd = posix_worker.open_reader(os.path.join(pool_folder, _NAME))
        _read_last_id(fd)
        os.close(fd)


def _read_last_id(fd: int) -> int | None:
    try:
        return int(os.read(fd, _PIPE_SIZE).split()[-1])
    except (OSError, IndexError, ValueError):  # for example, another worker has read it first
        return None
