"""Describe the state that a process passes on to its children. Only the worker needs this.

Linux shows that of any process in /proc. On macOS, which has no /proc and no containers, the launcher's shell
describes itself with `umask` and `ulimit -a`.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import os
import re
import resource
import sys
from contextlib import suppress

HAS_PROC = sys.platform == "linux"

_STATUS_LINES = re.compile(rb"\n(?:Umask|Uid|Gid|Groups|CapEff|CapBnd|NoNewPrivs|Seccomp\w*|Cpus_allowed):.*")
_NAMESPACES = ("mnt", "net")  # another pid namespace fails `has_open`, and another user namespace has other rights
_LIMITS = [getattr(resource, name) for name in dir(resource) if name.startswith("RLIMIT_")]
_SIGNALS = sorted(signal.valid_signals())


# Another process


def describe(pid: int, shell_settings: str) -> list[object]:
    """A value that is the same for two processes only if a program that they start would meet the same conditions.

    It leaves out the variables and the current folder. Raises OSError if the process cannot be looked at.
    """
    priority = os.getpriority(os.PRIO_PROCESS, pid)
    if not HAS_PROC:
        return [priority, shell_settings.strip()]
    folder = f"/proc/{pid}"
    parts: list[object] = [priority, _read(f"{folder}/limits"), identity(f"{folder}/root")]
    parts += _STATUS_LINES.findall(_read(f"{folder}/status"))
    for name in _NAMESPACES:
        with suppress(FileNotFoundError):  # a kernel may be built without one
            parts.append(os.readlink(f"{folder}/ns/{name}"))
    with suppress(FileNotFoundError):
        parts.append(_read(f"{folder}/cgroup"))
    return parts


def has_open(pid: int, fd: int, path: str) -> bool:
    """Whether the process has this file open as `fd`. In another container, the same id is some other process."""
    return not HAS_PROC or identity(f"/proc/{pid}/fd/{fd}") == identity(path)


def is_working_in(pid: int, folder: str) -> bool:
    """Whether the current folder of the process is the very folder that this process sees at that path."""
    return not HAS_PROC or identity(f"/proc/{pid}/cwd") == identity(folder)


def identity(path: str | int) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def path_through_process(fd: int, path: str) -> str:
    """A path to a file that this process has open. It leads there only for those who know the process by its id."""
    if HAS_PROC:
        return f"/proc/{os.getpid()}/fd/{fd}"
    return path


def can_see_own_process() -> bool:
    """False on a Linux whose /proc is missing, or belongs to another container."""
    try:
        return not HAS_PROC or os.readlink("/proc/self") == str(os.getpid())
    except OSError:
        return False


def _read(path: str) -> bytes:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 1 << 14)
    finally:
        os.close(fd)


# This process


def own_settings() -> list[object]:
    """What code in this process can change about it through the operating system."""
    umask = os.umask(0o077)
    os.umask(umask)
    settings: list[object] = [
        umask,
        list(map(signal.getsignal, _SIGNALS)),
        signal.pthread_sigmask(signal.SIG_BLOCK, ()),
        signal.getitimer(signal.ITIMER_VIRTUAL),
        signal.getitimer(signal.ITIMER_PROF),
        list(map(resource.getrlimit, _LIMITS)),
        os.getpriority(os.PRIO_PROCESS, 0),
        (os.getuid(), os.geteuid(), os.getgid(), os.getegid(), os.getgroups(), os.getpgrp()),
        identity(os.sep),
    ]
    for stream in range(3):
        with suppress(OSError):
            settings.append(identity(stream))
    if sys.platform == "linux":
        settings.append(os.sched_getaffinity(0))
    cpu_limit, _ = resource.getrlimit(resource.RLIMIT_CPU)
    if cpu_limit != resource.RLIM_INFINITY:  # then each call leaves less time for the next
        settings.append(resource.getrusage(resource.RUSAGE_SELF).ru_utime)
    return settings


def count_descriptors() -> int:
    if HAS_PROC:
        # Since Linux 6.2 the size is the count, which saves listing them.
        return os.stat("/proc/self/fd").st_size or len(os.listdir("/proc/self/fd"))
    return len(os.listdir("/dev/fd"))


def peak_memory() -> int:
    """The most memory that this process has used, in bytes."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if sys.platform == "darwin":
        return peak
    return peak << 10
