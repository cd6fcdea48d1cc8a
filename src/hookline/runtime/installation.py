"""Tell a worker when the code that it is running has been upgraded or removed."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from hookline.base.file_changes import changed_at, stamp
from hookline.runtime import engines

if TYPE_CHECKING:
    from hookline.base.system.linux_watch import Watch

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Installation:
    """Hookline's files as they were when this object was made, which must be before the engine is imported.

    `changed` runs in every call, so it looks only at the modules that have been loaded. Where the system can watch
    their folders, it does even that only after a change.
    """

    def __init__(self, project_dir: str) -> None:
        records = [engines.project_record(project_dir)]
        if engines.is_own_engine(project_dir):
            records.append(engines.own_engine_record(project_dir))
        else:
            engines.announce()
        # Installing a pack changes site-packages, and `hookline init` may give the project another installation.
        site_packages = os.path.dirname(_PACKAGE_FOLDER)
        self._stamps = {path: stamp(path) for path in (site_packages, *records)}
        files = _source_files()
        self._watch = _watch_folders({os.path.dirname(path) for path in files})
        self._not_loaded = {path: stamp(path) for path in files}
        self._loaded_ctimes: dict[int, int] = {}  # by the descriptor of the module's file
        self._module_count = 0

    def count_descriptors(self) -> int:
        return len(self._loaded_ctimes)

    def changed(self, look_at_files: bool = False) -> bool:
        """`look_at_files` also finds what a watch misses, such as a change that another machine has made."""
        if any(stamp(path) != old for path, old in self._stamps.items()):
            return True
        if self._module_count != len(sys.modules):
            look_at_files = True
            try:
                self._open_loaded_modules()
            except OSError:
                return True
        if self._watch is None or self._watch.has_events() or look_at_files:
            # Writing, replacing, moving and deleting all change a file's ctime. A descriptor saves finding the path.
            return any(os.fstat(fd).st_ctime_ns != ctime for fd, ctime in self._loaded_ctimes.items())
        return False

    def _open_loaded_modules(self) -> None:
        self._module_count = len(sys.modules)
        for name, module in list(sys.modules.items()):
            if not name.startswith("hookline"):
                continue
            path = getattr(module, "__file__", "")
            original = self._not_loaded.pop(path, None)
            if original:
                self._loaded_ctimes[os.open(path, os.O_RDONLY)] = changed_at(original)


def _watch_folders(folders: set[str]) -> Watch | None:
    """None where the system cannot watch all of them."""
    try:
        from hookline.base.system.linux_watch import Watch  # some builds of Python lack the ctypes that it needs

        watch = Watch()
    except (ImportError, OSError):
        return None
    if all(map(watch.add_files_in, folders)):
        return watch
    watch.close()
    return None


def _source_files() -> list[str]:
    files = []
    for folder, _, names in os.walk(_PACKAGE_FOLDER):
        files += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    return files
