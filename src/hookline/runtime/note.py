"""Note where Hookline is installed, so that the launcher finds it with no PATH."""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.runtime import PYTHON_FLAGS

HERE = os.path.dirname(os.path.abspath(__file__))


def path() -> str:
    return f"{paths.root()}/launch.sh"


def refresh() -> None:
    """Never fails: without the note, the launcher looks on the PATH."""
    with open(f"{HERE}/launch.sh", encoding="utf-8") as file:
        text = "".join(line.lstrip() for line in file if not line.lstrip().startswith("#"))  # less for sh to read
    text = text.replace("@FLAGS@", " ".join(PYTHON_FLAGS))
    values = {"PYTHON": sys.executable, "ENTRY": f"{HERE}/oneshot.py", "ROOT": paths.root()}
    values |= {name.upper(): _program(name) for name in ("cat", "env", "sleep")}
    for name, value in values.items():
        text = text.replace(f"@{name}@", shlex.quote(value))
    with suppress(OSError), open(path(), "rb") as old:
        if old.read() == os.fsencode(text):
            return
    with suppress(OSError, HooklineError):
        paths.make(paths.root())
        system.write_atomically(path(), os.fsencode(text))


def _program(name: str) -> str:
    return next((file for file in (f"/bin/{name}", f"/usr/bin/{name}") if os.access(file, os.X_OK)), name)
