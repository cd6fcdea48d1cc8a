"""Tell a worker when the code that it is running has been upgraded or removed."""

from __future__ import annotations

import os
import sys

from hookline.base.file_changes import Stamp, changed_at, stamp
from hookline.runtime import engines

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Installation:
    """Hookline's files as they were when this object was made, which must be before the engine is imported.

    `changed` runs in every call, so it looks only at the modules that have been loaded.
    """

    def __init__(self, project_dir: str) -> None:
        engines.announce()
        # Installing a pack changes site-packages, and `hookline init` may give the project another installation.
        site_packages = os.path.dirname(_PACKAGE_FOLDER)
        self._stamps = {path: stamp(path) for path in (site_packages, engines.project_record(project_dir))}
        self._not_loaded = _stamp_source_files()
        self._loaded_ctimes: dict[int, int] = {}  # by the descriptor of the module's file
        self._module_count = 0

    def count_descriptors(self) -> int:
        return len(self._loaded_ctimes)

    def changed(self) -> bool:
        if self._module_count != len(sys.modules):
            try:
                self._open_loaded_modules()
            except OSError:
                return True
        # Writing, replacing, moving and deleting a file all change its ctime. A descriptor saves looking up the path.
        for fd, ctime in self._loaded_ctimes.items():
            if os.fstat(fd).st_ctime_ns != ctime:
                return True
        return any(stamp(path) != old for path, old in self._stamps.items())

    def _open_loaded_modules(self) -> None:
        self._module_count = len(sys.modules)
        for name, module in list(sys.modules.items()):
            if not name.startswith("hookline"):
                continue
            path = getattr(module, "__file__", "")
            original = self._not_loaded.pop(path, None)
            if original:
                self._loaded_ctimes[os.open(path, os.O_RDONLY)] = changed_at(original)


def _stamp_source_files() -> dict[str, Stamp | None]:
    stamps = {}
    for folder, _, names in os.walk(_PACKAGE_FOLDER):
        for name in names:
            if name.endswith(".py"):
                path = os.path.join(folder, name)
                stamps[path] = stamp(path)
    return stamps
