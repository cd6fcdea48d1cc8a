"""Import a project's own Python, without Python's byte-code cache.

That goes by whole seconds, so it would miss a quick edit; it would also litter the work tree.
"""

from __future__ import annotations

import _thread
import os
import sys
from collections.abc import Callable
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from types import CodeType, ModuleType

from hookline.base.file_changes import FileChanges, is_installed
from hookline.base.settled_read import read_settled
from hookline.hooks.compiling import compile_source
from hookline.model.event import HookEvent
from hookline.model.verdict import Verdict

_active: list[Modules] = []  # the one whose folders are on sys.path, if any
_turn = _thread.allocate_lock()  # held for the one whose handlers are running


class Modules:
    """Makes the modules in `folders` importable, in place of those of any source or project loaded before."""

    def __init__(self, folders: list[str], changes: FileChanges) -> None:
        self.folders = folders
        self.changes = changes
        self.names: set[str] = set()
        self.added: list[str] = []  # to sys.path, here or by the handler files
        self._saved_path: list[str] = []  # these two are what it had when another one became active
        self._saved_modules: dict[str, ModuleType] = {}
        self._running = 0  # how many of its handlers are; with `together` there can be several
        self._running_lock = _thread.allocate_lock()
        self._interrupted = self

    def execute(self, file: str) -> None:
        if self not in _active:
            self._activate()
        # Under a name of its own, so that a handler file may be called secrets.py or test.py.
        name = "hookline_handler_" + os.path.basename(file).removesuffix(".py")
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file
        path_before = list(sys.path)
        try:
            self._loader(name, file).exec_module(module)
        finally:
            self.added += [folder for folder in sys.path if folder not in path_before]

    def call(self, handler: Callable[[HookEvent], Verdict], event: HookEvent) -> Verdict:
        """Run a handler with the modules that it was loaded with, so that a late import cannot get another source's.

        Python has one set of modules for all threads. So the handlers of different sources take turns.
        """
        with self._running_lock:
            if not self._running:
                _turn.acquire()
                self._interrupted = _active[0]
                self._resume()
            self._running += 1
        try:
            return handler(event)
        finally:
            with self._running_lock:
                self._running -= 1
                if not self._running:
                    self._interrupted._resume()
                    _turn.release()

    def _resume(self) -> None:
        if self not in _active:
            _active.pop()._save()
            _active.append(self)
            sys.path[:] = self._saved_path
            sys.modules.update(self._saved_modules)

    def _save(self) -> None:
        self._saved_path = list(sys.path)
        self._saved_modules = {name: sys.modules.pop(name) for name in self.names if name in sys.modules}

    def _activate(self) -> None:
        while _active:
            _active.pop()._deactivate()
        _active.append(self)
        self.added = [folder for folder in self.folders if folder not in sys.path]
        sys.path += self.added  # last, so that nothing in the project can hide a module that Hookline needs
        sys.path_hooks.insert(0, self._finder)
        self._forget_finders()

    def _deactivate(self) -> None:
        self._save()
        sys.path[:] = [folder for folder in sys.path if folder not in self.added]
        sys.path_hooks.remove(self._finder)
        self._forget_finders()

    def _forget_finders(self) -> None:
        for folder in list(filter(self._is_users_code, sys.path_importer_cache)):
            del sys.path_importer_cache[folder]

    def _is_users_code(self, folder: str) -> bool:
        """Any folder that user code may put on the path, which is all but those of Python and its packages."""
        return not is_installed(os.path.join(os.path.abspath(folder), ""))

    def _finder(self, folder: str) -> FileFinder:
        if not (self._is_users_code(folder) and os.path.isdir(folder)):
            raise ImportError(folder)
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (self._loader, [".py"]))  # type: ignore[arg-type]

    def _loader(self, name: str, file: str) -> SourceFileLoader:
        owner = _active[0] if _active else self  # the finders of the last one to be loaded serve them all
        owner.names.add(name)
        # A package with no __init__.py has no loader of its own.
        package = name.rpartition(".")[0]
        while package:
            module = sys.modules.get(package)
            if module and not getattr(module, "__file__", None) and all(map(self._is_users_code, module.__path__)):
                owner.names.add(package)
            package = package.rpartition(".")[0]
        return _FromSource(name, file, owner.changes)


class _FromSource(SourceFileLoader):
    def __init__(self, name: str, file: str, changes: FileChanges) -> None:
        super().__init__(name, file)
        self.changes = changes

    def get_code(self, fullname: str) -> CodeType:
        self.changes.note(os.path.abspath(self.path))
        return compile_source(read_settled(self.path), self.path)
