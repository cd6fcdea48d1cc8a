"""The calls that differ on Windows, as Linux and macOS make them. Other modules use them through the package.

Every hook call imports this module. What only the warm worker needs is in posix_worker.py. For the same reason this
uses `_signal`, which Python has loaded already: `signal` only adds enums to it, and building them takes 0.4 ms.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import mmap
import os
import select
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hookline.base.quick_typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from subprocess import Popen

IS_WINDOWS = False
CAN_FORK = True
HOME_VARIABLE = "HOME"
MANAGED_FOLDER = "/etc/hookline"

# Programs

DEFAULT_SHELL = "/bin/sh"
BARE_PATH = "/usr/local/bin:/usr/bin:/bin"  # the PATH of an agent that is started from the desktop
PROGRAM_EXTENSIONS: tuple[str, ...] = ("",)  # what the name of a program's file may add to the name of its command


def shell_argv(line: str, *arguments: str) -> list[str]:
    """The argv that runs a shell line. The first of the `arguments` becomes $0, the next $1, and so on."""
    return [DEFAULT_SHELL, "-c", line, *arguments]


def start_program(argv: Sequence[str], cwd: str, env: Mapping[str, str] | None, stdin: bytes) -> Popen[bytes]:
    """Start a program as the leader of a group, with pipes. If its `stdin` is not None, the caller has to feed it."""
    from subprocess import PIPE, Popen  # slow to import, and a usual call does not need it

    program = Popen(argv, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=cwd, env=env, start_new_session=True)
    assert program.stdin
    set_nonblocking(program.stdin.fileno())
    return program


def quote_program(path: str, shell: str) -> str:
    """The text that runs the program at `path`. On Windows, `shell` is "powershell", "cmd" or "bash"."""
    import shlex  # a usual call does not need it

    return shlex.quote(path)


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


# Paths


def native_path(path: str) -> str:
    """The path as this system writes it. Only Windows has other ways, such as Git Bash's /c/work."""
    return path


def absolute_path(path: str, cwd: str) -> str:
    """The normalised path of the file that a program in `cwd` opens by this name. Links are not followed."""
    return os.path.normpath(os.path.join(cwd, path))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute and normalised; links are not followed."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_path(path: str, folder: str) -> str:
    """`path` as seen from `folder`, if it lies under it. Any other path is returned as it is."""
    return path.removeprefix(folder.rstrip(os.sep) + os.sep)


# Files

IGNORES_CASE = sys.platform == "darwin"  # whether opening .ENV opens .env
READ_WITHOUT_BLOCKING = os.O_RDONLY | os.O_NONBLOCK  # flags for os.open, for a path that may be a named pipe
BINARY = 0  # the flag of os.open that keeps line ends as they are
SHARED_TEMP_FOLDER = "/tmp"

replace = os.replace
patient_opener = None  # for `open`, where another process may be replacing the file


def mirror_path(path: str, folder: str) -> str:
    """Repeat an absolute path under `folder`: /work/app becomes FOLDER/work/app."""
    return folder + path


def is_read_only_open(flags: int) -> bool:
    """Whether these flags of os.open ask only to read."""
    return flags & os.O_ACCMODE == os.O_RDONLY


def lock(fd: int) -> bool:
    """Lock a file for as long as it is open. Returns False if another process has the lock."""
    import fcntl  # a usual call locks nothing

    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def open_to_append(path: str) -> int:
    """Open or create a private file, so that each write goes to its end in one step."""
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def wait_for_truncation(fd: int) -> None:
    """Wait if another process is emptying this file. On Linux, the file's size changes before its time does."""
    with suppress(OSError):  # there is no data to find. Only the wait for the file's lock matters
        os.lseek(fd, 0, os.SEEK_DATA)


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


def wait_for_end(fd: int, timeout: float) -> None:
    """Wait up to `timeout` seconds until a pipe has no writer left. Data in the pipe does not end the wait."""
    poll = select.poll()
    poll.register(fd, 0)
    poll.poll(timeout * 1000)


def wait_for_pipes(readers: Sequence[int], writers: Sequence[int], timeout: float) -> tuple[list[int], list[int]]:
    """Wait up to `timeout` seconds until any pipe is ready. Returns the readers and the writers that are."""
    readable, writable, _ = select.select(readers, writers, [], timeout)
    return readable, writable


# Processes

_DESCRIPTOR_LIMIT = 1024
_STOP_PATIENCE = 0.3  # seconds between asking a child to stop and killing it

running_programs: set[int] = set()  # those that this process has started in groups of their own, and waits for
_detached: list[int] = []
_private_descriptors: list[Callable[[], Iterable[int]]] = []


def shared_memory(name: str, size: int) -> tuple[str, mmap.mmap]:
    """Memory that this process shares with its children. They inherit it, so it needs no name."""
    return name, mmap.mmap(-1, size)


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


def fork_detached(job: Callable[[], object]) -> None:
    """Run `job` in a copy of this process that has a session of its own. It may outlive this process."""

    def in_own_session() -> None:
        _detached.clear()
        os.setsid()
        job()

    _detached.append(fork(in_own_session))


def reap_detached() -> None:
    """Let the system forget each job of `fork_detached` that has ended. A process that lives long has to do this."""
    for pid in list(_detached):
        with suppress(ChildProcessError):
            if poll_child(pid) is None:
                continue
        _detached.remove(pid)


def exit_if_forked(pid: int, status: int) -> None:
    """End this process if it is a copy of the process `pid`, and not that process itself."""
    if os.getpid() != pid:
        os._exit(status)


def before_fork(work: Callable[[], None]) -> None:
    """Call `work` whenever this process is about to be copied, whoever asks for the copy."""
    os.register_at_fork(before=work)


def keep_from_forks(descriptors: Callable[[], Iterable[int]]) -> None:
    """Have these closed in each copy of this process. An agent waits for whoever holds its pipes, and so do locks."""
    _private_descriptors.append(descriptors)


def close_private_descriptors() -> None:
    """Close all that has been given to `keep_from_forks`."""
    while _private_descriptors:
        for fd in _private_descriptors.pop()():
            with suppress(OSError):  # a handler may have closed it
                os.close(fd)


os.register_at_fork(after_in_child=close_private_descriptors)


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


def poll_program(program: Popen[bytes]) -> int | None:
    """Raises ChildProcessError if the exit status has been lost, which `Popen.poll` would take for 0."""
    return poll_child(program.pid)


def wait_for_child(pid: int) -> int:
    """Wait for a forked child to end. Returns its exit code, as poll_child does."""
    _, status = os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)


def reap_children() -> None:
    """Let the system forget each child that has ended."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG) != (0, 0):
            pass


def stop_child(pid: int) -> None:
    """Kill a forked child and its group, after it has had a moment to act on `stop_programs_on_request`."""
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGTERM)
        give_up = time.monotonic() + _STOP_PATIENCE
        while poll_child(pid) is None and time.monotonic() < give_up:
            time.sleep(0.005)
    kill_group(pid)


@contextmanager
def stop_programs_on_request() -> Iterator[None]:
    """If this process is asked to stop while the block runs, have it kill the `running_programs` first."""

    def stop(number: int, frame: object) -> None:
        for leader in list(running_programs):
            kill_group(leader)
        os._exit(128 + number)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGTERM) is stop:  # or else the block has set a handler of its own
            signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


def kill_child(pid: int) -> None:
    """Kill a forked child and its process group, and wait until the child is gone."""
    kill_group(pid)
    os.kill(pid, signal.SIGKILL)  # it may not have started its group yet, or may have left it
    os.waitpid(pid, 0)


def kill_group(leader: int) -> None:
    """Kill a process that leads a group, and the programs that it has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


# Signals


def reset_signals() -> None:
    """Stop ignoring or blocking the signals that the agent ignores or blocks, since a process inherits that."""
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    for number in range(1, signal.NSIG):
        if signal.getsignal(number) == signal.SIG_IGN and number not in ignored_by_python:
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def reset_child_signal() -> None:
    """While SIGCHLD is ignored or handled, the exit status of a child can be lost. `subprocess` then reports 0."""
    if signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL:
        with suppress(ValueError):  # only the main thread can do it
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def set_last_kill_timer(seconds: int) -> None:
    """Like `set_kill_timer`, but it also undoes whatever a handler has done to the timer's signal."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    set_kill_timer(seconds)


def set_kill_timer(seconds: int) -> None:
    """Have the system end this process after so many seconds, even if Python is stuck."""
    signal.alarm(seconds)


def cancel_kill_timer() -> None:
    signal.alarm(0)
