"""Install launch.sh in the state folder, with this installation's paths filled in.

A project's launcher sources that copy, and so finds Hookline without a PATH.
"""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.runtime import PYTHON_FLAGS

_RUNTIME_FOLDER = os.path.dirname(os.path.abspath(__file__))


def path() -> str:
    return os.path.join(paths.root(), "launch.sh")


def refresh() -> None:
    """Bring the installed copy up to date. This never fails: without the copy, the launcher searches the PATH."""
    script = os.fsencode(_render())
    with suppress(OSError), open(path(), "rb") as installed:
        if installed.read() == script:
            return
    with suppress(OSError, HooklineError):
        paths.make(paths.root())
        system.write_atomically(path(), script)


def _render() -> str:
    with open(os.path.join(_RUNTIME_FOLDER, "launch.sh"), encoding="utf-8") as template:
        lines = [line.lstrip() for line in template]
    # The shell reads the script on every call, so comments and indentation are left out.
    text = "".join(line for line in lines if not line.startswith("#"))
    text = text.replace("@FLAGS@", " ".join(PYTHON_FLAGS))
    values = {
        "@PYTHON@": sys.executable,
        "@ENTRY@": os.path.join(_RUNTIME_FOLDER, "oneshot.py"),
        "@ROOT@": paths.root(),
        "@CAT@": system.standard_program("cat"),
        "@ENV@": system.standard_program("env"),
        "@SLEEP@": system.standard_program("sleep"),
    }
    for placeholder, value in values.items():
        text = text.replace(placeholder, shlex.quote(value))
    return text
