"""Find out whether a project is a SCRAPI project, which turns the cxas pack on without a table in the config.

Every call in every project pays for this, so it looks only at file names and does not import the pack.
"""

import os
from contextlib import suppress

from hookline.base.file_changes import FileChanges

CONFIG = "gecx-config.json"
SKILL = os.path.join(".agents", "skills", "cxas-agent-foundry")  # `cxas init` writes it before there is a config
MAX_FOLDERS = 100


class ScrapiMarker(os.PathLike[str]):
    """The file that makes a project a SCRAPI project. It is looked for again each time that it is used as a path.

    So a worker that tracks it notices a new config in a new folder, and does not reload for other new files.
    """

    def __init__(self, project_dir: str) -> None:
        self._project_dir = project_dir
        self._list_places()

    def __fspath__(self) -> str:
        """Empty if there is no such file."""
        if self._root.files_changed():
            self._list_places()
        for path in self._places:
            if os.access(path, os.F_OK):  # faster than os.path.exists, which raises an exception inside
                return path
        return ""

    def _list_places(self) -> None:
        self._root = FileChanges()
        self._root.note(self._project_dir)
        folders = []
        with suppress(OSError), os.scandir(self._project_dir) as entries:
            folders = [entry.path for entry in entries if not entry.name.startswith(".") and entry.is_dir()]
        self._places = [os.path.join(self._project_dir, SKILL)]
        self._places += [os.path.join(folder, CONFIG) for folder in (self._project_dir, *sorted(folders)[:MAX_FOLDERS])]
