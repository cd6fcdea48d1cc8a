r"""Bring the many spellings of a Windows path to one: `C:\Users\me\a.txt`, or `\\server\share\a.txt`.

The drive is in upper case, and the names keep their case. Compare such paths with `is_inside` or `Globs`.
"""

from __future__ import annotations

import ntpath
import os
import re
from contextlib import suppress

# The ways to write a drive: `/c` in Git Bash, `/mnt/c` in WSL, `/c:` in a URL, `\\?\C:`, and `\\localhost\C$`.
_DRIVE = r"(?i)(?:(?:/mnt|/cygdrive)?/([a-z])|/([a-z]):|[\\/]{2}(?:localhost|127\.0\.0\.1)[\\/]([a-z])\$)(?:[\\/]|\Z)"
_DEVICE_PREFIX = r"(?:[\\/]{2}[?.]|\\\?\?)[\\/]"
_VARIABLE = r"(?i)%([\w()]+)%|\$env:(\w+)"
_UP_TO_SHORT_NAME = r".*~\d[^\\]*"  # as in C:\PROGRA~1


def native_path(path: str) -> str:
    """The path with its start as Windows writes it. The rest is left as it is, and a relative path stays relative."""
    if path.startswith(("%", "$")):
        variable = re.match(_VARIABLE, path)
        if variable:
            return os.environ.get(variable[1] or variable[2], variable[0]) + path[variable.end() :]
    if path.startswith(("/", "\\")):
        path = re.sub(rf"(?i)^{_DEVICE_PREFIX}UNC[\\/]", r"\\\\", path)
        path = re.sub(rf"^{_DEVICE_PREFIX}(?=[A-Za-z]:)", "", path)
        drive = re.match(_DRIVE, path)
        if drive:
            path = "".join(drive.groups("")) + ":\\" + path[drive.end() :]
    if path[1:2] == ":":
        return path[0].upper() + path[1:]
    return path


def absolute_path(path: str, cwd: str) -> str:
    """The file that a program in `cwd` opens by this name. Each drive but that of `cwd` is taken to be at its root."""
    drive, rest = ntpath.splitdrive(ntpath.join(native_path(cwd), native_path(path)))
    if drive:
        rest = "\\" + rest.lstrip("\\/")
    names = map(_name_on_disk, rest.replace("/", "\\").split("\\"))
    return _with_long_names(ntpath.normpath(drive + "\\".join(names)))


def _name_on_disk(name: str) -> str:
    """Windows drops the dots and spaces at the end of a name, and `a.txt:stream` is a part of the file a.txt."""
    return name.partition(":")[0].rstrip(". ") or name


def _with_long_names(path: str) -> str:
    if "~" not in path:
        return path
    short = re.match(_UP_TO_SHORT_NAME, path)
    if short:
        with suppress(OSError, ValueError):
            return ntpath.realpath(short[0]) + path[short.end() :]
    return path


def path_in_shell(word: str, cwd: str | None) -> str | None:
    """The same for a word of a POSIX line, or None if it depends on a folder that is not known.

    There, `/etc` is on no drive. It is a folder of Git Bash, WSL or another machine, and keeps its forward slashes.
    """
    word = native_path(word)
    if re.match(r"[A-Z]:|[\\/]{2}[^\\/]+[\\/][^\\/]", word):
        return absolute_path(word, cwd or "")
    if not word or not (cwd or word.startswith(("/", "\\"))):
        return None
    folder = native_path(cwd or "/")
    if ntpath.splitdrive(folder)[0] and not word.startswith("/"):
        return absolute_path(re.sub(r"^\\[\\/]+", r"\\", word), folder)
    import posixpath  # most calls on Windows do not need it

    path = "/" + posixpath.normpath(posixpath.join(folder, word.replace("\\", "/"))).lstrip("/")
    if re.match(_DRIVE, path):  # as after `cd /mnt; cd c`
        return absolute_path(path, "")
    return path
