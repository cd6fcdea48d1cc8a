"""What a project's hooks were loaded from, so that a process that keeps them can tell when they are out of date."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

# A file's time stamps may be this coarse. Until they are that old, a second edit could leave them as they are.
_SETTLED_NS = 3 * 10**9

Stamp = tuple[int, int, int, int]  # a plain tuple, since a warm call makes one for every file that it depends on

_recording: list[FileChanges] = []
_auditing = False


class FileChanges:
    def __init__(self) -> None:
        self._stamps: dict[str, object] = {}
        self._recent: dict[str, object] = {}
        self._variables: dict[str, str | None] = {}

    def note(self, path: str) -> None:
        """Call this before reading a file or folder. It need not exist."""
        if path not in self._stamps:
            self._stamps[path] = found = stamp(path)
            if found and found[0] > time.time_ns() - _SETTLED_NS:
                self._recent[path] = _content(path)

    def listdir(self, folder: str) -> list[str]:
        self.note(folder)
        try:
            return sorted(os.listdir(folder), key=lambda name: (name.lower(), name))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def changed(self) -> bool:
        for path, old in self._stamps.items():
            if stamp(path) != old:
                return True
        for path, old in list(self._recent.items()):
            settled = (stamp(path) or (0,))[0] < time.time_ns() - _SETTLED_NS
            if _content(path) != old:
                return True
            if settled:
                del self._recent[path]
        return any(os.environ.get(name) != value for name, value in self._variables.items())

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Note the modules, files and variables that user code reads as it loads, such as a list of blocked hosts."""
        global _auditing
        if not _auditing:
            _auditing = True
            sys.addaudithook(_on_audit)
            sys.meta_path.append(_Missed)
        plain: Any = type(os.environ)
        variables = self._variables

        class Noting(plain):  # type: ignore[misc]
            def __getitem__(self, name: str) -> str:
                variables.setdefault(name, None)
                variables[name] = value = str(super().__getitem__(name))
                return value

        _recording.append(self)
        os.environ.__class__ = Noting
        try:
            yield
        finally:
            os.environ.__class__ = plain
            _recording.pop()


def stamp(path: str) -> Stamp | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino


def changed_at(file_stamp: Stamp) -> int:
    """When the file was last changed in any way, in nanoseconds: its ctime."""
    ctime, _mtime, _size, _inode = file_stamp
    return ctime


def _content(path: str) -> object:
    with suppress(OSError):
        if not os.path.isfile(path):
            return set(os.listdir(path))
        with open(path, "rb", buffering=0) as file:
            return file.read()
    return None


def _on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _recording and event == "open" and isinstance(arguments[0], str | os.PathLike):
        path = os.path.abspath(arguments[0])
        if arguments[2] & os.O_ACCMODE != os.O_RDONLY:
            return
        if not path.endswith((".py", ".pyc")):
            _recording[-1].note(path)
        elif not is_installed(path):
            folder, cache, name = path.rpartition("/__pycache__/")
            _recording[-1].note(f"{folder}/{name.partition('.')[0]}.py" if cache else path)


class _Missed:
    """The last of Python's finders. A module that was not found is an input too, since it may be created."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        for folder in map(os.path.abspath, path or sys.path) if _recording else ():
            for ending in () if is_installed(f"{folder}/") else (".py", ""):
                _recording[-1].note(f"{folder}/{name.rpartition('.')[2]}{ending}")


def is_installed(path: str) -> bool:
    """Whether it belongs to Python, to a package or to Hookline, and so is not edited along with the hooks."""
    python, own = os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__))
    return "-packages/" in path or path.startswith((f"{python}/", f"{sys.base_prefix}/lib", f"{own}/"))
