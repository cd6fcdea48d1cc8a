"""The few Windows calls that Python has no function for, such as those for job objects."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
from ctypes import c_void_p

from hookline.base.quick_typing import Any

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = _kernel.CreateJobObjectW.restype = c_void_p

CREATE_SUSPENDED = 0x4
_INVALID_HANDLE = c_void_p(-1).value
_READ_AND_APPEND = 0x80000004  # GENERIC_READ, which a lock needs, and FILE_APPEND_DATA
_SHARE_ALL = 0x7  # others may read, write and rename the file
_OPEN_OR_CREATE = 4

_groups: dict[int, int] = {}  # the handle of a job object, by the id of the first process in it


def open_to_append(path: str) -> int:
    """A handle through which each write goes to the end of the file, in one step."""
    handle: int = _kernel.CreateFileW(path, ctypes.c_uint(_READ_AND_APPEND), _SHARE_ALL, None, _OPEN_OR_CREATE, 0, None)
    if handle == _INVALID_HANDLE:
        error = ctypes.get_last_error()
        raise OSError(None, ctypes.FormatError(error), path, error)
    return handle


def is_console(handle: int) -> bool:
    return bool(_kernel.GetConsoleMode(c_void_p(handle), ctypes.byref(ctypes.c_ulong())))


def resume_in_own_group(pid: int) -> None:
    """Put a process that was started with CREATE_SUSPENDED into a new job object, and let it run.

    Whatever it starts is in the job too, even after the process in between has ended.
    """
    process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
    try:
        job = _check(_kernel.CreateJobObjectW(None, None))
        _check(_kernel.AssignProcessToJobObject(c_void_p(job), c_void_p(process)))
        _groups[pid] = job
        ctypes.WinDLL("ntdll").NtResumeProcess(c_void_p(process))
    except OSError:
        _winapi.TerminateProcess(process, 1)
        raise
    finally:
        _winapi.CloseHandle(process)


def kill_group(leader: int) -> None:
    if leader in _groups:
        _kernel.TerminateJobObject(c_void_p(_groups[leader]), 1)


def _check(result: Any) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return int(result)
