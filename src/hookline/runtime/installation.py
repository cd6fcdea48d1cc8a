"""Tell a worker when the code that it is running has been upgraded or removed."""

from __future__ import annotations

import os
import sys

from hookline.base.file_changes import stamp
from hookline.runtime import note


class Installation:
    """Make it before importing the code. It is asked on every call, so it looks only at the modules that are loaded."""

    def __init__(self) -> None:
        package = os.path.dirname(note.HERE)
        note.refresh()
        # A pack that is installed changes the folder that holds the packages.
        self._places = {path: stamp(path) for path in (os.path.dirname(package), note.path())}
        files = (f"{folder}/{name}" for folder, _, names in os.walk(package) for name in names if name.endswith(".py"))
        self._unopened = {file: stamp(file) for file in files}
        self._opened: list[tuple[int, int]] = []
        self._modules = 0

    def changed(self) -> bool:
        try:
            if self._modules != len(sys.modules):
                self._open_loaded()
        except OSError:
            return True
        # Writing, replacing, moving and deleting a file all change its ctime, and a descriptor saves the path walk.
        for fd, ctime in self._opened:
            if os.fstat(fd).st_ctime_ns != ctime:
                return True
        return any(stamp(path) != old for path, old in self._places.items())

    def _open_loaded(self) -> None:
        self._modules = len(sys.modules)
        for name, module in list(sys.modules.items()):
            if name.startswith("hookline") and (old := self._unopened.pop(file := str(module.__file__), None)):
                self._opened.append((os.open(file, os.O_RDONLY), old[0]))
