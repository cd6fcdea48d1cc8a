"""Import a project's own Python from source.

Python's byte-code cache goes by whole seconds, so it would miss a quick edit; it would also litter the work tree.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from types import CodeType, ModuleType

from hookline.base.file_changes import FileChanges, is_installed
from hookline.base.settled_read import read_settled

_active: list[Modules] = []  # the one whose folders are on sys.path, if any


class Modules:
    """Makes the modules in `folders` importable, in place of those of any project loaded before."""

    def __init__(self, folders: list[str], changes: FileChanges) -> None:
        self.folders = folders
        self.changes = changes
        self.names: set[str] = set()
        self.added: list[str] = []

    def execute(self, file: str) -> None:
        if self not in _active:
            self._activate()
        # Under a name of its own, so that a handler file may be called secrets.py or test.py.
        name = "hookline_handler_" + os.path.basename(file).removesuffix(".py")
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file
        self._loader(name, file).exec_module(module)

    def _activate(self) -> None:
        while _active:
            _active.pop()._deactivate()
        _active.append(self)
        self.added = [folder for folder in self.folders if folder not in sys.path]
        sys.path += self.added  # last, so that nothing in the project can hide a module that Hookline needs
        sys.path_hooks.insert(0, self._finder)
        self._forget_finders()

    def _deactivate(self) -> None:
        sys.path[:] = [folder for folder in sys.path if folder not in self.added]
        sys.path_hooks.remove(self._finder)
        self._forget_finders()
        for name in self.names:
            sys.modules.pop(name, None)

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
        self.names.add(name)
        return _FromSource(name, file, self.changes)


class _FromSource(SourceFileLoader):
    def __init__(self, name: str, file: str, changes: FileChanges) -> None:
        super().__init__(name, file)
        self.changes = changes

    def get_code(self, fullname: str) -> CodeType:
        self.changes.note(os.path.abspath(self.path))
        return compile(read_settled(self.path), self.path, "exec", dont_inherit=True)
