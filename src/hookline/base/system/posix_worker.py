"""The calls that only the warm worker needs, as Linux and macOS make them: named pipes and a background process."""

from __future__ import annotations

import fcntl
import os
import stat
import termios
import time
from collections.abc import Sequence
from contextlib import suppress

# Named pipes. Opening one never blocks here, and neither does reading or writing it, unless a function says so.


def make_pipe(path: str) -> None:
    """Create a named pipe for this user only. Raises OSError on a file system that has none."""
    os.mkfifo(path, 0o600)


def open_reader(path: str) -> int:
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def open_writer(path: str) -> int:
    """Raises OSError if nobody has the pipe open for reading."""
    return os.open(path, os.O_WRONLY | os.O_NONBLOCK)


def open_both_ends(path: str) -> int:
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


def open_shared_pipe(path: str) -> int:
    """Open both ends of a pipe that any of several processes may create. Another file of that name is replaced."""
    with suppress(FileNotFoundError):
        fd = open_both_ends(path)
        if stat.S_ISFIFO(os.fstat(fd).st_mode):
            return fd
        os.close(fd)
        os.unlink(path)
    with suppress(FileExistsError):
        make_pipe(path)
    return open_both_ends(path)


def set_blocking(fd: int) -> None:
    """Make each write to a pipe wait until the reader has made room for it."""
    os.set_blocking(fd, True)


def enlarge_pipe(fd: int) -> None:
    """Let a pipe hold 1 MiB, so that a large payload takes fewer reads. Only Linux can do that."""
    with suppress(OSError, AttributeError):
        fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, 1 << 20)


def mark_executable(fd: int) -> None:
    os.fchmod(fd, 0o700)


def has_data(fd: int) -> bool:
    """Whether there are bytes in a pipe. They stay there."""
    count = fcntl.ioctl(fd, termios.FIONREAD, bytes(4))
    return count != bytes(4)


# The worker's process


def spawn_in_new_session(argv: Sequence[str], fd: int, fd_in_child: int) -> None:
    """Start a program that outlives this process and its terminal. It gets the open file `fd` as `fd_in_child`."""
    # The copy matters when the two numbers are equal: some systems would then close the file at the exec.
    copy = os.dup(fd)
    pass_file = (os.POSIX_SPAWN_DUP2, copy, fd_in_child)
    try:
        os.posix_spawn(argv[0], list(argv), os.environ, file_actions=[pass_file], setsid=True)
    except NotImplementedError:  # this Python was built for an old C library, as conda's is
        if os.fork() == 0:
            try:
                os.setsid()
                os.dup2(copy, fd_in_child)
                os.execv(argv[0], list(argv))
            finally:
                os._exit(1)


def is_in_session(pid: int, leader: int) -> bool:
    """Whether a process exists, and is in the session that `leader` started."""
    try:
        return os.getsid(pid) == leader
    except ProcessLookupError:
        return False


def parent_pid() -> int:
    """The parent's process id, which changes when the parent ends."""
    return os.getppid()


def reload_time_zone() -> None:
    """Make local time follow the TZ variable, after it may have changed."""
    time.tzset()
