"""The calls that differ on Windows, as Linux and macOS make them. Other modules use them through the package.

Every hook call imports this module. What only the warm worker needs is in posix_worker.py. For the same reason this
uses `_signal`, which Python has loaded already: `signal` only adds enums to it, and building them takes 0.4 ms.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import fcntl
import os
import select
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

# Programs

DEFAULT_SHELL = "/bin/sh"
BARE_PATH = "/usr/local/bin:/usr/bin:/bin"  # the PATH of an agent that is started from the desktop
OWN_PROCESS_GROUP: dict[str, Any] = {"start_new_session": True}  # options for subprocess.Popen; see kill_group


def shell_argv(line: str, *arguments: str) -> list[str]:
    """The argv that runs a shell line. The first of the `arguments` becomes $0, the next $1, and so on."""
    return [DEFAULT_SHELL, "-c", line, *arguments]


def login_shell() -> str:
    """The shell of the user's account, or "" if the user has no account."""
    import pwd  # a usual call does not need it

    try:
        return pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        return ""


def only_owner_can_write(folder: str, owned_path: str) -> bool:
    """Whether `folder` belongs to the owner of `owned_path`, and is not open to everybody as /tmp is."""
    status = os.stat(folder)
    return status.st_uid == os.stat(owned_path).st_uid and not status.st_mode & 0o002


def is_executable(path: str | os.PathLike[str]) -> bool:
    return os.access(path, os.X_OK)


# Files

IGNORES_CASE = sys.platform == "darwin"  # whether opening .ENV opens .env
READ_WITHOUT_BLOCKING = os.O_RDONLY | os.O_NONBLOCK  # flags for os.open, for a path that may be a named pipe


def mirror_path(path: str, folder: str) -> str:
    """Repeat an absolute path under `folder`: /work/app becomes FOLDER/work/app."""
    return folder + path


def is_read_only_open(flags: int) -> bool:
    """Whether these flags of os.open ask only to read."""
    return flags & os.O_ACCMODE == os.O_RDONLY


def lock(fd: int) -> bool:
    """Lock a file for as long as it is open. Returns False if another process has the lock."""
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def write_at_start(fd: int, data: bytes) -> None:
    """Overwrite the first bytes of an open file."""
    os.pwrite(fd, data, 0)


def copy_permissions(source: str, fd: int) -> None:
    """Give an open file the mode and the owner of the file at `source`."""
    status = os.stat(source)
    os.fchmod(fd, status.st_mode & 0o7777)
    os.fchown(fd, status.st_uid, status.st_gid)


def user_id() -> int:
    return os.geteuid()


def make_private(folder: str) -> bool:
    """Keep other users out of a folder. Returns False, and changes nothing, if it belongs to another user."""
    status = os.stat(folder)
    if status.st_uid != os.geteuid():
        return False
    if status.st_mode & 0o077:
        os.chmod(folder, 0o700)
    return True


# Pipes


def set_nonblocking(fd: int) -> None:
    os.set_blocking(fd, False)


def wait_readable(fd: int, timeout: float) -> bool:
    """Wait up to `timeout` seconds until a pipe has data, or has ended. Returns whether that happened."""
    readable, _, _ = select.select([fd], [], [], timeout)
    return bool(readable)


def wait_for_pipes(readers: Sequence[int], writers: Sequence[int], timeout: float) -> tuple[list[int], list[int]]:
    """Wait up to `timeout` seconds until any pipe is ready. Returns the readers and the writers that are."""
    readable, writable, _ = select.select(readers, writers, [], timeout)
    return readable, writable


# Processes

FORK_START_METHOD = "fork"  # for multiprocessing, where the children need objects that cannot be pickled
_DESCRIPTOR_LIMIT = 1024


def fork(work: Callable[[], None]) -> int:
    """Run `work` in a copy of this process, and return the copy's process id."""
    pid = os.fork()
    if pid == 0:
        _run_and_exit(work)
    return pid


def _run_and_exit(work: Callable[[], None]) -> NoReturn:
    """A forked process must never return into its parent's code, whatever `work` raises."""
    status = 1
    try:
        work()
        status = 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        with suppress(Exception):
            sys.stdout.flush()
        os._exit(status)


def fork_detached(jobs: Sequence[Callable[[], object]], keep_open: int) -> None:
    """Run each job in a copy of this process that has a session of its own, and that nobody has to wait for.

    The copies keep only the standard streams and the descriptor `keep_open`.
    """

    def in_own_session(job: Callable[[], object]) -> None:
        os.setsid()
        close_descriptors_except(keep_open)
        job()

    # The process in between exits at once, so the system adopts the jobs and they leave no zombies.
    between = os.fork()
    if between == 0:
        for job in jobs:
            fork(partial(in_own_session, job))
        os._exit(0)
    os.waitpid(between, 0)


def close_descriptors_except(fd: int) -> None:
    """Close everything but the standard streams and `fd`."""
    os.closerange(3, fd)
    os.closerange(fd + 1, _DESCRIPTOR_LIMIT)


def start_process_group() -> None:
    """Make this process the leader of a new group, which the programs that it starts will join."""
    os.setpgid(0, 0)


def poll_child(pid: int) -> int | None:
    """A forked child's exit code, or None while it runs. A negative code is the signal that killed it."""
    ended, status = os.waitpid(pid, os.WNOHANG)
    if not ended:
        return None
    return os.waitstatus_to_exitcode(status)


def wait_for_child(pid: int) -> int:
    """Wait for a forked child to end. Returns its exit code, as poll_child does."""
    _, status = os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)


def kill_child(pid: int) -> None:
    """Kill a forked child and its process group, and wait until the child is gone."""
    kill_group(pid)
    os.kill(pid, signal.SIGKILL)  # it may not have started its group yet, or may have left it
    os.waitpid(pid, 0)


def kill_group(leader: int) -> None:
    """Kill a process that leads a group, and the programs that it has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def set_kill_timer(seconds: int) -> None:
    """Have the system end this process after so many seconds, even if Python is stuck."""
    signal.alarm(seconds)


def cancel_kill_timer() -> None:
    signal.alarm(0)
