"""State that Hookline keeps between calls, in files under the home folder that only the user can read."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any

VERSION = 1
SESSION_LIFETIME = 30 * 24 * 3600  # seconds


class Store:
    """A JSON object in a file, safe to change from several processes at once."""

    def __init__(self, path: str) -> None:
        self.path = path

    def read(self) -> dict[str, Any]:
        path = paths.to_read(self.path)
        if path is None:
            return {}
        try:
            with open(path, "rb", buffering=0, opener=system.patient_opener) as file:
                stored = json.loads(file.read())
            version = stored["version"]
            data = dict(stored["data"])
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (ValueError, LookupError, TypeError):
            backup = self.path + ".damaged"
            with suppress(FileNotFoundError):
                os.replace(self.path, backup)
            raise HooklineError(
                f"{self.path} was damaged, and has been renamed to {os.path.basename(backup)}. Try again."
            ) from None
        if version != VERSION:
            raise HooklineError(f"{self.path} has format {version}, from a newer Hookline. Upgrade Hookline.")
        return data

    @contextmanager
    def edit(self) -> Iterator[dict[str, Any]]:
        """Lock the file and yield its object. If the block changes the object, it is saved afterwards."""
        paths.make(os.path.dirname(self.path))
        with system.locked(self.path + ".lock"):
            data = self.read()
            before = json.dumps(data)
            yield data
            if json.dumps(data) != before:
                system.write_atomically(self.path, as_text(data).encode())


def as_text(data: dict[str, Any]) -> str:
    """The content of a store's file."""
    return json.dumps({"version": VERSION, "data": data}) + "\n"


def project_state(project_dir: str | os.PathLike[str], name: str) -> Store:
    """One of Hookline's own stores. Its name must be reserved in hooks/state.py, so that no handler's collides."""
    return Store(os.path.join(paths.project(os.path.realpath(project_dir)), f"{name}.json"))


def forget_old_sessions(project_dir: str) -> None:
    import shutil  # slow to import, and most calls do not come here

    with suppress(OSError):
        for session in os.scandir(paths.sessions(project_dir)):
            if session.stat().st_mtime < time.time() - SESSION_LIFETIME:
                shutil.rmtree(session.path)
