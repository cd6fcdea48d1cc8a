"""Read from another process's descriptor. The worker reads a launcher's input so, which saves starting `cat`.

Only Linux allows it. A pipe can be opened through /proc. A socket, which agents on Node.js or Bun use, takes
pidfd_getfd, and that needs the right to debug the process. Ubuntu and most containers do not give that right.
"""

from __future__ import annotations

import errno
import os
import stat
import sys
from typing import Literal

from hookline.base.system import posix_worker

Reach = Literal["any", "pipe", "none"]

_PIDFD_GETFD = 438  # the number of the system call, which Python does not wrap
_DEBUGGING_RULE = "/proc/sys/kernel/yama/ptrace_scope"


class Inputs:
    def __init__(self) -> None:
        self.reach: Reach = "none"
        """Which kinds of input can be opened, as far as is known."""
        if sys.platform == "linux" and os.environ.get("HOOKLINE_WORKER_INPUT") != "cat":
            self.reach = "pipe"
            if self._may_copy_descriptors():
                self.reach = "any"

    def open(self, pid: int, fd: int) -> int | None:
        """A descriptor that reads what the process has open as `fd`, or None if there is no way to it."""
        path = f"/proc/{pid}/fd/{fd}"
        try:
            mode = os.stat(path).st_mode
            if stat.S_ISFIFO(mode):
                reader = posix_worker.open_reader(path)
                posix_worker.enlarge_pipe(reader)
                return reader
            if stat.S_ISSOCK(mode) and self.reach == "any":
                return self._copy(pid, fd)
        except PermissionError:  # the next callers are probably like this one, and asking for the input takes longer
            self.reach = "none"
        except OSError:
            pass
        return None

    def _may_copy_descriptors(self) -> bool:
        try:
            import ctypes  # some builds of Python lack it

            self._system_call = ctypes.CDLL(None).syscall
            if _is_debugging_restricted():  # then a try would leave a line in the system's log
                return False
            os.close(self._copy(os.getppid(), 0))
        except (ImportError, AttributeError, OSError):
            return False
        return True

    def _copy(self, pid: int, fd: int) -> int:
        assert sys.platform == "linux"
        process = os.pidfd_open(pid)
        try:
            copy: int = self._system_call(_PIDFD_GETFD, process, fd, 0)
        finally:
            os.close(process)
        if copy < 0:
            raise PermissionError(errno.EPERM, "cannot copy the descriptor")
        return copy


def _is_debugging_restricted() -> bool:
    try:
        with open(_DEBUGGING_RULE, "rb") as rule:
            return rule.read().strip() != b"0"
    except FileNotFoundError:
        return False
