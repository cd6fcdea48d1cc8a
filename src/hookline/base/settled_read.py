"""Read a file that an editor or git may be replacing at this very moment.

Both leave the file missing or empty for an instant. An empty config or script is valid and objects to nothing,
so a call that read it in that instant would pass unguarded.
"""

import os
import time

from hookline.base import system
from hookline.base.errors import HooklineError

SETTLE_SECONDS = 0.5  # a file that has been empty or missing for this long is meant to be
_GIVE_UP_SECONDS = 5.0
_POLL_SECONDS = 0.005


def read_settled(path: str, limit: int = -1) -> bytes:
    """The file's bytes, or the first `limit` of them. Raises FileNotFoundError if it stays missing."""
    give_up = time.monotonic() + _GIVE_UP_SECONDS
    while time.monotonic() < give_up:
        try:
            with open(path, "rb") as file:
                data = file.read(limit)
                if data or _has_stayed_empty(file.fileno()):
                    return data
        except FileNotFoundError:
            if not _is_recent(os.stat(os.path.dirname(path))):
                raise
        time.sleep(_POLL_SECONDS)
    raise HooklineError(f"{path} has been changing for {_GIVE_UP_SECONDS:g} s, and could not be read. Try again.")


def _has_stayed_empty(fd: int) -> bool:
    system.wait_for_truncation(fd)
    status = os.fstat(fd)
    return status.st_size == 0 and not _is_recent(status)


def _is_recent(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) < SETTLE_SECONDS  # a file server's clock may be ahead
