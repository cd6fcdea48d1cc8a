"""Give a worker the environment variables of the agent that is calling, as a one-shot process would inherit them."""

from __future__ import annotations

import marshal
import os
import sys

from hookline.base.system import posix_worker

Variables = dict[str, str]

_MAX_CACHED = 32


class Environments:
    """Asking the launcher for its variables starts a program, so the answers are cached.

    The key is the output of `export -p`, which the launcher sends with every call. It is not parsed, because each
    shell prints it in a format of its own.
    """

    def __init__(self) -> None:
        self._by_exports: dict[bytes, Variables] = {}
        self.applied: Variables | None = None
        self.serialized = b""  # the variables that were last applied, ready for the call record

    def find(self, exports: bytes) -> Variables | None:
        return self._by_exports.get(exports)

    def add(self, exports: bytes, variables: Variables) -> None:
        if len(self._by_exports) >= _MAX_CACHED:
            self._by_exports.clear()
        self._by_exports[exports] = variables

    def apply(self, variables: Variables) -> None:
        """Replace this process's environment."""
        os.environ.clear()
        os.environ.update(variables)
        posix_worker.reload_time_zone()
        if "tempfile" in sys.modules:
            vars(sys.modules["tempfile"])["tempdir"] = None  # it remembers what TMPDIR was
        self.applied = variables
        self.serialized = serialize(variables)


def serialize(variables: Variables) -> bytes:
    return marshal.dumps(variables)


def deserialize(data: bytes) -> Variables:
    variables: Variables = marshal.loads(data)
    return variables
