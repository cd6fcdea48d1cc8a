"""Send whatever hooks print to the project's log. A stray line on standard output would make the reply invalid.

This replaces the file descriptors, so it also catches the output of C code and of programs that a hook starts.
"""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any

SIZE_LIMIT = 1 << 20  # a larger log is renamed to hooks.log.1
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_CONTEXT_LENGTH = 200


class _RedactingFile(io.FileIO):
    """Masks secrets in what Python code prints."""

    # The end of the line so far. `print` writes a secret's name and its value separately, and masking needs both.
    _line = ""
    # The first line of a private key whose end has not been printed yet. Nothing else marks its short last line.
    _key_header = ""

    def write(self, data: Any, /) -> int:
        from hookline.base import redact  # most calls print nothing, and need not compile its patterns

        text = self._line + bytes(data).decode(errors="surrogateescape")
        masked_before = redact.whole(self._key_header + self._line)
        masked = redact.whole(self._key_header + text)
        already_written = os.path.commonprefix([masked_before, masked])  # noqa: RUF071 - these are not paths
        new_text = masked.removeprefix(already_written)
        _, _, last_line = text.rpartition("\n")
        self._line = last_line[-_CONTEXT_LENGTH:]
        self._key_header = redact.open_private_key(self._key_header + text)
        with suppress(OSError):  # a full disk must not make a handler fail
            super().write(new_text.encode(errors="surrogateescape"))
        return len(data)


def capture(project_dir: str) -> None:
    """Point standard output and standard error at the log, and make standard input empty."""
    null_fd = os.open(os.devnull, os.O_RDWR)
    try:
        log_fd = _open_log(project_dir)
    except (OSError, HooklineError):  # a read-only home folder is no reason to fail a call
        log_fd = null_fd
    os.dup2(null_fd, _STDIN)
    os.dup2(log_fd, _STDOUT)
    os.dup2(log_fd, _STDERR)
    file = _RedactingFile(_STDERR, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(file, "utf-8", "backslashreplace", write_through=True)
    for fd in {null_fd, log_fd}:
        if fd > _STDERR:  # a standard stream that was closed has given its number to one of these
            os.close(fd)


def is_full() -> bool:
    return os.fstat(_STDERR).st_size > SIZE_LIMIT


def _open_log(project_dir: str) -> int:
    path = paths.log(project_dir)
    paths.make(os.path.dirname(path))
    if os.path.exists(path) and os.path.getsize(path) > SIZE_LIMIT:
        os.replace(path, path + ".1")
    return system.open_to_append(path)
