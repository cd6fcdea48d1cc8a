"""Notice what handlers leave behind in a worker, which a one-shot call would not find there.

Nothing is undone, because the handler may remember having done it: one that reads a .env file only on its first
call would then run without those variables. The runner is replaced instead.
"""

from __future__ import annotations

import _locale
import _thread
import os
import sys
from collections.abc import Callable
from typing import Any

from hookline.base.system import posix_state

MEMORY_LIMIT = 256 << 20  # by how many bytes a runner may grow once its hooks are loaded


class Leftovers:
    """Make this once the hooks are loaded: what they did as they loaded is there in a one-shot call too."""

    def __init__(self, count_own_descriptors: Callable[[], int]) -> None:
        self._count_own_descriptors = count_own_descriptors
        self._memory_at_start = posix_state.peak_memory()
        # `os.putenv` goes past `os.environ`, so this copy follows the audit events, which both of them raise.
        self._variables = {os.fsencode(name): os.fsencode(value) for name, value in os.environ.items()}
        sys.addaudithook(self._on_audit_event)
        self.accept()

    def accept(self) -> None:
        """Take the process as it is now for the one that each call should find."""
        self._expected = self._state()
        self._modules = dict(sys.modules)

    def found(self) -> bool:
        modules_are_intact = self._modules.items() <= sys.modules.items()
        return not modules_are_intact or self._state() != self._expected

    def uses_too_much_memory(self) -> bool:
        return posix_state.peak_memory() > self._memory_at_start + MEMORY_LIMIT

    def _state(self) -> list[object]:
        streams = [(stream, getattr(stream, "closed", False)) for stream in (sys.stdin, sys.stdout, sys.stderr)]
        socket = sys.modules.get("_socket")
        return [
            posix_state.own_settings(),
            posix_state.count_descriptors() - self._count_own_descriptors(),
            dict(self._variables),
            id(os.environ),
            streams,
            list(sys.path),
            (sys.getrecursionlimit(), sys.gettrace(), sys.getprofile()),
            _thread._count(),
            _locale.setlocale(_locale.LC_ALL),
            socket and socket.getdefaulttimeout(),
        ]

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.putenv":
            name, value = arguments
            self._variables[name] = value
        elif event == "os.unsetenv":
            self._variables.pop(arguments[0], None)
