"""Send whatever hooks print to the project's log, at the level of descriptors: a stray line would void a reply."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from typing import Any

from hookline.base import paths
from hookline.base.errors import HooklineError

LIMIT = 1 << 20


class _Log(io.FileIO):
    line = ""  # what has been written of this line: `print` sends a secret's name and its value apart

    def write(self, data: Any, /) -> int:
        from hookline.base import redact

        text = self.line + bytes(data).decode(errors="surrogateescape")
        before, masked = redact.secrets(self.line, len(text)), redact.secrets(text, len(text))
        new = masked[len(os.path.commonprefix([before, masked])) :]  # noqa: RUF071
        self.line = text.rpartition("\n")[2][-200:]
        with suppress(OSError):  # on a full disk, a handler that prints must not fail for it
            super().write(new.encode(errors="surrogateescape"))
        return len(data)


def capture(project_dir: str) -> None:
    nothing = log = os.open(os.devnull, os.O_RDWR)
    with suppress(OSError, HooklineError):  # a read-only home is no reason to fail a call
        path = paths.log(project_dir)
        paths.make(os.path.dirname(path))
        if os.path.exists(path) and os.path.getsize(path) > LIMIT:
            os.replace(path, path + ".1")
        log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    for fd, target in enumerate((nothing, log, log)):
        os.dup2(target, fd)
    sys.stdout = sys.stderr = io.TextIOWrapper(_Log(2, "w", False), "utf-8", "backslashreplace", write_through=True)
    for fd in {nothing, log} - {0, 1, 2}:
        os.close(fd)


def is_full() -> bool:
    return os.fstat(2).st_size > LIMIT
