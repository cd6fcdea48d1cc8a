"""What Hookline keeps between calls: owner-only files under the user's home, outside the work tree."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hookline.base import paths, system
from hookline.base.errors import HooklineError

VERSION = 1
SESSION_LIFETIME = 30 * 24 * 3600


class Store:
    """A JSON object in a file, safe to change from several processes at once."""

    def __init__(self, path: str) -> None:
        self.path = path

    def read(self) -> dict[str, Any]:
        if not os.access(self.path, os.F_OK):  # the usual case, and much quicker to find out this way
            return {}
        try:
            with open(self.path, "rb", buffering=0) as file:
                stored = json.loads(file.read())
            version, data = stored["version"], dict(stored["data"])
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (ValueError, LookupError, TypeError):
            with suppress(FileNotFoundError):
                os.replace(self.path, self.path + ".damaged")
            raise HooklineError(f"{self.path} was damaged. It is set aside as .damaged, so try again.") from None
        if version != VERSION:
            raise HooklineError(f"{self.path} has format {version}, from a newer Hookline. Upgrade Hookline.")
        return data

    @contextmanager
    def edit(self) -> Iterator[dict[str, Any]]:
        """Lock the object, and save what the block has made of it."""
        paths.make(os.path.dirname(self.path))
        with system.locked(self.path + ".lock"):
            data = self.read()
            before = json.dumps(data)
            yield data
            if (after := json.dumps(data)) != before:
                system.write_atomically(self.path, f'{{"version": {VERSION}, "data": {after}}}\n'.encode())


def project_state(project_dir: str | os.PathLike[str], name: str) -> Store:
    """State called `name` that lasts as long as the project does, on this machine."""
    return Store(f"{paths.project(os.path.realpath(project_dir))}/{name}.json")


def forget_old_sessions(project_dir: str) -> None:
    import shutil

    with suppress(OSError):
        for entry in os.scandir(f"{paths.project(project_dir)}/sessions"):
            if entry.stat().st_mtime < time.time() - SESSION_LIFETIME:
                shutil.rmtree(entry.path)
