"""Write to the deployed folder during a sync, with a backup of each file that is replaced."""

from __future__ import annotations

import glob
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from hookline import write_atomically
from hookline.packs.deploy.merge import Conflict
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.trees import Content

MAX_BACKUPS = 30  # the backups of this many earlier syncs are kept


class LocalFolder:
    def __init__(self, site: Site) -> None:
        self._root = Path(site.folder)
        self._all_backups = site.state_folder / "replaced"
        # This holds the start of the latest temporary file's path, so that a later sync can clean up after a kill.
        self._write_marker = site.state_folder / "writing"
        self._remove_leftover_temporary_files()
        self.tree = site.read_local()
        self.updated: set[str] = set()
        self.backup_folder: Path | None = None

    def write(self, path: str, content: Content) -> None:
        """Replace the file, or delete it if `content` is None. Raises Conflict if that could lose something."""
        old = self.tree.get(path)
        if content == old:
            return
        file = self._root / path
        if _is_blocked(file) or _read(file) != old:  # in the second case, it was edited while the sync was running
            raise Conflict
        if old is not None:
            save(self._ensure_backup_folder() / path, old)
        if content is None:
            file.unlink()
            del self.tree[path]
            self._remove_empty_parents(path)
        else:
            self._write_marker.write_bytes(os.fsencode(f"{os.path.realpath(file)}.{os.getpid()}-"))
            save(file, content, 0o666)
            self.tree[path] = content
        self.updated.add(path)

    def _remove_leftover_temporary_files(self) -> None:
        with suppress(FileNotFoundError):
            prefix = os.fsdecode(self._write_marker.read_bytes())
            if prefix:
                for leftover in glob.glob(f"{glob.escape(prefix)}*.tmp"):
                    os.unlink(leftover)
            self._write_marker.unlink()

    def _remove_empty_parents(self, path: str) -> None:
        parent = os.path.dirname(path)
        with suppress(OSError):  # raised at the first folder that is not empty
            while parent:
                os.rmdir(self._root / parent)
                parent = os.path.dirname(parent)

    def _ensure_backup_folder(self) -> Path:
        if self.backup_folder is None:
            for expired in sorted(self._all_backups.glob("*"))[:-MAX_BACKUPS]:
                shutil.rmtree(expired)
            self.backup_folder = self._all_backups / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        return self.backup_folder


def save(file: Path, data: bytes, mode: int = 0o600) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, data, mode)


def _is_blocked(file: Path) -> bool:
    """Whether there is a folder where the file should be, or a file where one of its folders should be."""
    return file.is_dir() or any(parent.is_file() for parent in file.parents)


def _read(file: Path) -> Content:
    if file.exists():
        return file.read_bytes()
    return None
