"""Track what a project's hooks were loaded from, so that a worker can tell when it has to load them again."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from hookline.base import system, user_code
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from hookline.base.system.linux_watch import Watch

T = TypeVar("T")
Stamp = tuple[int, int, int, int]  # a plain tuple, since a warm call makes one for every file that it depends on

# A file system's times may be this coarse. Until a file's time is that old, a second edit could leave it the same.
_TIME_RESOLUTION_NS = 3 * 10**9

_MOST_UNWATCHED = 16  # up to this many files, to look at each is as good as a watch

_HOOKLINE_FOLDER = os.path.dirname(os.path.dirname(__file__))
_INSTALLED_PREFIXES = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.join(sys.base_prefix, "lib"),  # also lib64
    _HOOKLINE_FOLDER + os.sep,
)

_recorders: list[FileChanges] = []  # those whose `recording` block is running, innermost last
_listeners_installed = False


class FileChanges:
    """The files, folders and environment variables that were read, and how each looked at the time."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp | None] = {}
        self._unwatched: dict[str, Stamp | None] = {}  # those of them whose changes `_watch` does not report
        self._watch: Watch | None = None
        self._recent_contents: dict[str, object] = {}  # of the files that are too new for their stamp to be trusted
        self._results: dict[str, _Result] = {}
        self._variables: dict[str, str | None] = {}

    def note(self, path: str) -> None:
        """Start tracking a file or folder. Call this before reading it. It need not exist."""
        if path in self._stamps:
            return
        self._stamps[path] = self._unwatched[path] = stamp(path)
        if _is_recent(self._stamps[path]):
            self._recent_contents[path] = _content(path)

    def note_result(self, path: str, compute: Callable[[], T]) -> T:
        """Compute something from a file. A change to that file counts only if it changes the result."""
        if path not in self._results:
            self._results[path] = _Result(path, compute)
        value: T = self._results[path].value
        return value

    def listdir(self, folder: str) -> list[str]:
        """Track a folder, and return the names in it in alphabetical order. A missing folder is empty."""
        self.note(folder)
        try:
            return sorted(os.listdir(folder), key=lambda name: (name.lower(), name))
        except FileNotFoundError:
            if os.path.islink(folder):
                raise dangling_link_error(folder) from None
            return []
        except NotADirectoryError:
            return []
        except PermissionError:
            raise HooklineError(f"{folder} cannot be read. Give this user the right to read it.") from None

    def changed(self) -> bool:
        return self.stamps_changed() or self.changed_apart_from_stamps()

    def changed_apart_from_stamps(self) -> bool:
        return self._contents_changed() or any(os.environ.get(name) != old for name, old in self._variables.items())

    def has_recent_files(self) -> bool:
        return bool(self._recent_contents)

    def watch(self) -> None:
        """For a worker: where the system can report changes, keep the time of a check from growing with the files."""
        if len(self._stamps) <= _MOST_UNWATCHED:
            return
        try:
            from hookline.base.system.linux_watch import Watch  # it imports ctypes, which is slow to import

            watch = self._watch = Watch()
        except (ImportError, OSError):
            return
        names = [path for path in self._stamps if isinstance(path, str)]  # others stand for a path that can change
        watched = {path for path in names if self._stamps[path] and watch.add(path)}
        # A file that is missing can only appear by a change to its folder. A link's target can appear anywhere.
        watched |= {path for path in names if os.path.dirname(path) in watched and not os.path.lexists(path)}
        if not _any_differs(self._stamps):  # nothing has changed before the watch began
            self._unwatched = {path: old for path, old in self._stamps.items() if path not in watched}

    def files_changed(self) -> bool:
        return self.stamps_changed() or self._contents_changed()

    def stamps_changed(self) -> bool:
        """The part of `changed` that is always quick, and does not depend on this process's variables."""
        if self._watch and self._watch.has_events():
            self._unwatched = dict(self._stamps)
            if _any_differs(self._unwatched):
                return True
            self._watch.close()  # the event may have been about a folder on the way, which is now another one
            self._watch = None
            self.watch()
        return _any_differs(self._unwatched)

    def _contents_changed(self) -> bool:
        for path, old_content in list(self._recent_contents.items()):
            # The age is taken before the content, so that no edit can fall between the two.
            still_recent = _is_recent(stamp(path))
            if _content(path) != old_content:
                return True
            if not still_recent:
                del self._recent_contents[path]
        return any(map(_Result.changed, self._results.values()))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Track the modules, files and variables that the block reads, such as a handler's list of blocked hosts."""
        install_listeners()
        original_class: Any = type(os.environ)
        variables = self._variables

        class RecordingEnviron(original_class):  # type: ignore[misc]
            def __getitem__(self, name: str) -> str:
                variables[name] = None  # the value is filled in below
                return str(super().__getitem__(name))

        _recorders.append(self)
        os.environ.__class__ = RecordingEnviron
        try:
            yield
        finally:
            os.environ.__class__ = original_class
            _recorders.pop()
            for name in variables:  # as the block has left them, since it may have set some itself
                variables[name] = os.environ.get(name)


class _Result:
    def __init__(self, path: str, compute: Callable[[], Any]) -> None:
        self._path = path
        self._compute = compute
        self._stamp = stamp(path)
        self.value = compute()

    def changed(self) -> bool:
        new_stamp = stamp(self._path)
        if new_stamp == self._stamp:
            return False
        try:
            if self._compute() != self.value:
                return True
        except (HooklineError, OSError):  # loading again will report it
            return True
        self._stamp = new_stamp
        return False


def _any_differs(stamps: dict[str, Stamp | None]) -> bool:
    return list(map(stamp, stamps)) != list(stamps.values())


def stamp(path: str) -> Stamp | None:
    """A value that changes when the file does, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def dangling_link_error(path: str) -> HooklineError:
    return HooklineError(
        f"{path} is a link to {os.readlink(path)}, which does not exist. Restore that, or remove the link."
    )


def changed_at(file_stamp: Stamp) -> int:
    """When the file was last changed in any way, in nanoseconds: its ctime."""
    ctime, _mtime, _size, _inode = file_stamp
    return ctime


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python, to a package or to Hookline, and so is not edited along with the hooks."""
    in_site_packages = f"-packages{os.sep}" in path  # or in Debian's dist-packages
    return in_site_packages or path.startswith(_INSTALLED_PREFIXES)


def _is_recent(file_stamp: Stamp | None) -> bool:
    return file_stamp is not None and changed_at(file_stamp) > time.time_ns() - _TIME_RESOLUTION_NS


def _content(path: str) -> object:
    """A file's bytes or a folder's names, or None if it cannot be read."""
    with suppress(OSError):
        if not os.path.isfile(path):
            return set(os.listdir(path))
        with open(path, "rb", buffering=0) as file:
            return file.read()
    return None


def install_listeners() -> None:
    """Python cannot remove an audit hook, so these are added once, and do nothing while nobody is recording."""
    global _listeners_installed
    if not _listeners_installed:
        _listeners_installed = True
        sys.addaudithook(_on_audit_event)
        sys.meta_path.append(_MissingModuleFinder)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    """Track each file that is opened for reading, and note that one is opened for writing."""
    if event != "open":
        return
    file, _mode, flags = arguments
    if not system.is_read_only_open(flags):
        user_code.opened_for_writing = True
        return
    if not _recorders or not isinstance(file, str | os.PathLike):
        return
    path = os.path.abspath(file)
    if not path.endswith((".py", ".pyc")):
        _recorders[-1].note(path)
    elif not is_installed(path):
        _recorders[-1].note(_source_file(path))


def _source_file(path: str) -> str:
    """app/util.py for app/__pycache__/util.cpython-311.pyc. Any other path is returned as it is."""
    folder, cache_folder, name = path.rpartition(f"{os.sep}__pycache__{os.sep}")
    if not cache_folder:
        return path
    module, _, _ = name.partition(".")
    return f"{folder}{os.sep}{module}.py"


class _MissingModuleFinder:
    """Python asks this finder last. It tracks the places where a module was not found, since it may be created."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        if not _recorders:
            return
        _, _, module = name.rpartition(".")
        for search_folder in path or sys.path:
            folder = os.path.abspath(search_folder)
            if not is_installed(folder + os.sep):
                _recorders[-1].note(os.path.join(folder, f"{module}.py"))
                _recorders[-1].note(os.path.join(folder, module))
