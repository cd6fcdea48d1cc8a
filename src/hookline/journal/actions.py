"""Record what a person did to the hooks, such as `hookline off`, among the agents' events."""

import getpass
import os
import time
from contextlib import suppress

from hookline.journal import store
from hookline.journal.store import Record

ACTIONS = ("off", "on", "disable", "enable", "approve")  # each is a command, and the `event` of its record
HOST = "hookline"  # in the place of an agent


def write(project_dir: str, action: str, *arguments: str) -> None:
    """A full disk must not keep anyone from switching a broken hook off, so a record may be lost."""
    record: Record = {
        "v": store.VERSION,
        "id": os.urandom(8).hex(),
        "time": round(time.time(), 3),
        "host": HOST,
        "session": _user(),
        "event": action,
        "verdict": "pass",
        "outcome": "manual",
        "command": " ".join(["hookline", action, *arguments]),
    }
    with suppress(OSError):
        store.append(project_dir, [record])


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # in a container, the user may have no account
        return "unknown"
