"""A bare git repository of Hookline's own, which holds the bytes of saved files as loose objects.

They are written without git, so that no attribute or filter can change them, and a small save starts no program.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.checkpoints.records import blob_header, blob_id

_BLOCK_SIZE = 4096
# This repository also stands in where a project has none. Such a project seldom has a .gitignore.
_IGNORED_WITHOUT_GIT = b"node_modules/\n.venv/\nvenv/\n__pycache__/\n"


class Objects:
    def __init__(self, git_dir: str) -> None:
        self.git_dir = git_dir
        self.added_bytes = 0

    def create(self) -> None:
        head = os.path.join(self.git_dir, "HEAD")
        if not os.path.exists(head):
            for name in "objects", "refs", "info":
                paths.make(os.path.join(self.git_dir, name))
            system.write_atomically(os.path.join(self.git_dir, "info", "exclude"), _IGNORED_WITHOUT_GIT)
            system.write_atomically(head, b"ref: refs/heads/main\n")

    def path(self, blob: str) -> str:
        return os.path.join(self.git_dir, "objects", blob[:2], blob[2:])

    def has(self, blob: str) -> bool:
        try:
            return os.path.getsize(self.path(blob)) > 0  # a loss of power can leave a new file empty
        except FileNotFoundError:
            return False

    def add(self, content: bytes) -> str:
        blob = blob_id(content)
        if not self.has(blob):
            packed = zlib.compress(blob_header(content) + content, level=1)
            os.makedirs(os.path.dirname(self.path(blob)), 0o700, exist_ok=True)
            system.write_atomically(self.path(blob), packed)
            self.added_bytes += size_on_disk(len(packed))
        return blob

    def read(self, blob: str) -> bytes:
        with suppress(FileNotFoundError, zlib.error), open(self.path(blob), "rb") as file:
            content = zlib.decompress(file.read()).partition(b"\0")[2]
            if blob_id(content) == blob:
                return content
        raise HooklineError("its saved copy is damaged or gone")

    def sizes(self) -> Iterator[tuple[str, int]]:
        """Each object's id and size. A draft that a killed process has left is among them, under an id of no save."""
        for folder, _, names in os.walk(os.path.join(self.git_dir, "objects")):
            for name in names:
                yield os.path.basename(folder) + name, size_on_disk(os.path.getsize(os.path.join(folder, name)))


def size_on_disk(size: int) -> int:
    return (size // _BLOCK_SIZE + 1) * _BLOCK_SIZE
