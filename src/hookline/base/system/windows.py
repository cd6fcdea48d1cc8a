"""The calls that differ between systems, as Windows makes them. Other modules use them through the package.

Every hook call imports this module. What needs `ctypes` or `subprocess` is in windows_programs.py and windows_api.py.
"""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import _winapi
import faulthandler
import mmap
import msvcrt
import os
import time
from collections.abc import Callable, Mapping, Sequence

from hookline.base.quick_typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

T = TypeVar("T")

IS_WINDOWS = True
CAN_FORK = False
HOME_VARIABLE = "USERPROFILE"  # not HOME, which only Git Bash sets, and not always to the same folder
MANAGED_FOLDER = r"C:\Program Files\Hookline"  # any user could make a folder in C:\ or C:\ProgramData

# Programs

DEFAULT_SHELL = "sh"  # start_program takes it for Git Bash
BARE_PATH = os.environ.get("PATH", "")  # a program that is started from the desktop has the user's whole PATH
PROGRAM_EXTENSIONS: tuple[str, ...] = (".exe", ".com", ".cmd", ".bat")

# Or else Windows looks for a program such as git in the current folder first, and that is the project.
os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")


def shell_argv(line: str, *arguments: str) -> list[str]:
    """The argv that runs a POSIX shell line. Without Git Bash, only `start_program` can run it, if it is simple."""
    from hookline.base.system import windows_programs

    return [windows_programs.git_bash(os.environ.get("PATH", "")) or DEFAULT_SHELL, "-c", line, *arguments]


def start_program(argv: Sequence[str], cwd: str, env: Mapping[str, str] | None, stdin: bytes) -> Popen[bytes]:
    """Start a program as the leader of a group, with pipes for its output. A thread feeds it `stdin`."""
    from hookline.base.system import windows_programs

    return windows_programs.start(argv, cwd, env, stdin)


def quote_program(path: str, shell: str) -> str:
    """The text that runs the program at `path`. `shell` is "powershell", "cmd" or "bash", which may be missing."""
    from hookline.base.system import windows_programs

    return windows_programs.quote_program(path, shell)


def login_shell() -> str:
    return ""


def only_owner_can_write(folder: str, owned_path: str) -> bool:
    """Only the user's own profile counts. Any user can make a folder at the root of a drive, and write below it."""
    return is_inside(folder, os.path.expanduser("~"))


def is_executable(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(PROGRAM_EXTENSIONS) and os.path.isfile(path)


# Paths


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it, whatever their letter case and whichever slashes they have."""
    return _as_prefix(path).startswith(_as_prefix(folder))


def relative_path(path: str, folder: str) -> str:
    """`path` as seen from `folder`, if it lies under it. Any other path is returned as it is."""
    if os.path.normcase(path).startswith(_as_prefix(folder)):
        return path[len(_as_prefix(folder)) :]
    return path


def _as_prefix(folder: str) -> str:
    return os.path.normcase(folder).rstrip(os.sep) + os.sep


_LONGEST_MIRRORED = 50  # a whole path may have 260 characters, and the state folder and its files need the others


def mirror_path(path: str, folder: str) -> str:
    r"""Repeat an absolute path under `folder`, as Git Bash spells it: C:\work\app becomes FOLDER\c\work\app."""
    if len(path) > _LONGEST_MIRRORED:
        import hashlib  # slow to import, and few paths are so long

        return os.path.join(folder, hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:20])
    drive, rest = os.path.splitdrive(path)
    return os.path.join(folder, drive.lower().replace(":", "").lstrip("\\/?."), rest.lstrip("\\/"))


# Files

IGNORES_CASE = True
BINARY = os.O_BINARY  # without this flag of os.open, os.read and os.write change line ends
READ_WITHOUT_BLOCKING = os.O_RDONLY | os.O_BINARY
SHARED_TEMP_FOLDER = ""

_LOCKED_BYTE = 1 << 30  # a lock keeps others from reading, so it is on a byte far past the end of the file
_BUSY_FILE_PATIENCE = 5.0  # seconds


def is_read_only_open(flags: int) -> bool:
    return not flags & (os.O_WRONLY | os.O_RDWR)


def lock(fd: int) -> bool:
    """Lock a file for as long as it is open. Returns False if another process has the lock."""
    position = os.lseek(fd, 0, os.SEEK_CUR)
    os.lseek(fd, _LOCKED_BYTE, os.SEEK_SET)
    try:
        msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
    except OSError:
        return False
    finally:
        os.lseek(fd, position, os.SEEK_SET)
    return True


def open_to_append(path: str) -> int:
    """With O_APPEND, Windows first seeks and then writes, so that two processes can overwrite each other's lines."""
    from hookline.base.system import windows_api

    return msvcrt.open_osfhandle(windows_api.open_to_append(path), os.O_NOINHERIT)


def replace(source: str, target: str) -> None:
    """Windows refuses while any process has either file open, as a reader or a virus scanner may for a moment."""
    _try_for_a_while(lambda: os.replace(source, target))


def patient_opener(path: str, flags: int) -> int:
    """For `open`. Windows refuses to open a file in the moment when another process replaces it."""
    return _try_for_a_while(lambda: os.open(path, flags))


def _try_for_a_while(work: Callable[[], T]) -> T:
    give_up = time.monotonic() + _BUSY_FILE_PATIENCE
    while True:
        try:
            return work()
        except PermissionError:
            if time.monotonic() > give_up:
                raise
            time.sleep(0.005)


def wait_for_truncation(fd: int) -> None:
    """Only Linux needs this."""


def write_at_start(fd: int, data: bytes) -> None:
    os.lseek(fd, 0, os.SEEK_SET)
    os.write(fd, data)


def copy_permissions(source: str, fd: int) -> None:
    """A new file gets its access list from its folder."""


def user_id() -> int:
    return 0


def make_private(folder: str) -> bool:
    """The state folder is in the user's profile, whose access list keeps other users out."""
    return True


# Pipes

_PIPE_POLL = 0.001  # seconds; Windows cannot wait for a pipe to have data


def wait_readable(fd: int, timeout: float) -> bool:
    """Wait up to `timeout` seconds until a pipe has data, or has ended. Returns whether that happened."""
    readable, _ = wait_for_pipes([fd], [], timeout)
    return bool(readable)


def wait_for_pipes(readers: Sequence[int], writers: Sequence[int], timeout: float) -> tuple[list[int], list[int]]:
    """Wait up to `timeout` seconds until any reader is ready. There are no writers here: see `start_program`."""
    give_up = time.monotonic() + timeout
    while True:
        readable = list(filter(_is_readable, readers))
        if readable or time.monotonic() >= give_up:
            return readable, []
        time.sleep(_PIPE_POLL)


def _is_readable(fd: int) -> bool:
    try:
        waiting, _ = _winapi.PeekNamedPipe(msvcrt.get_osfhandle(fd))[-2:]
    except OSError:  # the pipe has ended, or it is a file
        return True
    return bool(waiting)


# Processes

running_programs: set[int] = set()


def shared_memory(name: str, size: int) -> tuple[str, mmap.mmap]:
    """The shared memory of this name. With no name it is new, and the name is for this process's children."""
    name = name or f"hookline-{os.urandom(16).hex()}"
    return name, mmap.mmap(-1, size, tagname=name)


def start_child(argv: Sequence[str]) -> Popen[bytes]:
    """Start a program as the leader of a group. It has this process's two outputs, and no other handle of its."""
    from hookline.base.system import windows_programs

    return windows_programs.start_child(argv)


def start_detached(argv: Sequence[str]) -> Popen[bytes]:
    """Start a program that outlives this process, its console and, if the agent permits that, the agent."""
    from hookline.base.system import windows_programs

    return windows_programs.start_detached(argv)


def run_in_place(argv: Sequence[str]) -> int:
    """Run a program in place of this one, and return its exit code. It gets Ctrl-C from the console by itself."""
    import signal
    import subprocess

    from hookline.base.system import windows_api

    signal.signal(signal.SIGINT, lambda number, frame: None)
    if os.isatty(0) and not windows_api.is_console(msvcrt.get_osfhandle(0)):
        # It is NUL, which `isatty` takes for a terminal. A command would ask a question, and get no answer.
        return subprocess.run(argv, input=b"", close_fds=False).returncode
    return subprocess.call(argv, close_fds=False)


def wait_for_program(program: Popen[bytes], timeout: float) -> int | None:
    """Its exit code, or None if it is still running after `timeout` seconds."""
    from subprocess import TimeoutExpired

    try:
        return program.wait(timeout)
    except TimeoutExpired:
        return None


def poll_program(program: Popen[bytes]) -> int | None:
    return program.poll()


def kill_group(leader: int) -> None:
    """Kill a process that leads a group, and the programs that it has started."""
    from hookline.base.system import windows_api

    windows_api.kill_group(leader)


def set_kill_timer(seconds: int) -> None:
    """Have this process ended after so many seconds, even if Python is stuck."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=os.open(os.devnull, os.O_WRONLY))


set_last_kill_timer = set_kill_timer


# Windows has no forked copies and no signals, so these have nothing to do.


def exit_if_forked(pid: int, status: int) -> None:
    pass


def close_private_descriptors() -> None:
    pass


def reset_child_signal() -> None:
    pass
