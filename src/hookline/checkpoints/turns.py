"""The checkpoint at a prompt.

The prompt only leaves a request, so the agent does not wait. Whoever gets the lock first takes the checkpoint: as a
rule a background job, or else the first tool call that could change files. If that process is killed, the request is
still there for the next one.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.lazy import lazy

if TYPE_CHECKING:
    from hookline.checkpoints.limits import Limits

PATIENCE = 30  # seconds that a call waits for the checkpoint

# A prompt does not need these.
_take = lazy("hookline.checkpoints.survey", "take_checkpoint")
_changed_since = lazy("hookline.checkpoints.survey", "changed_since")


class Turn:
    """The time since the last prompt of a session."""

    def __init__(self, project_dir: str, session_id: str) -> None:
        self.project_dir = project_dir
        self._folder = paths.session(project_dir, session_id)
        self._request = paths.checkpoint_request(project_dir, session_id)
        self._record = os.path.join(self._folder, "checkpoint.record")

    def begin(self, root: str, before: str = "", limits: Limits | None = None) -> None:
        """Ask for a checkpoint. Only with `limits` are the files saved too, for `hookline undo`."""
        with suppress(FileNotFoundError):
            os.unlink(self._record)
        paths.make(self._folder)
        request = {"root": root, "before": before, "limits": limits, "id": os.urandom(4).hex()}
        system.write_atomically(self._request, json.dumps(request).encode())

    def is_checkpoint_due(self) -> bool:
        return os.access(self._request, os.F_OK)

    def has_checkpoint(self) -> bool:
        return os.access(self._record, os.F_OK)

    def take_checkpoint(self) -> str:
        """Take the checkpoint that is due, or wait for the process that does. Returns what the user must be told."""
        request = self._read_request()
        try:
            with system.locked(os.path.join(self._folder, "checkpoint.lock"), PATIENCE):
                request = self._read_request()
                if not request:
                    return ""
                record, problem = _take(self.project_dir, request["root"], request["before"], request["limits"])
                if self._read_request() == request:  # otherwise a call has given up waiting, or a new prompt has come
                    system.write_atomically(self._record, record)
                    self.give_up()
                return str(problem)
        except (OSError, HooklineError) as error:
            if self._read_request() == request:
                self.give_up()
            return f"no checkpoint could be taken at this prompt: {str(error).rstrip('.')}."

    def give_up(self) -> None:
        """Files are about to change, and a checkpoint that came later would hide that."""
        with suppress(OSError):
            os.unlink(self._request)

    def changed_paths(self, root: str) -> tuple[str, ...]:
        """The files that differ since the checkpoint. Without one, it is all that is not committed under `root`."""
        record = self._record if self.has_checkpoint() else None
        try:
            return tuple(_changed_since(self.project_dir, root, record))
        except OSError as error:
            raise HooklineError(f"the changed files could not be found: {error}") from None

    def _read_request(self) -> dict[str, Any]:
        with suppress(OSError, ValueError), open(self._request, "rb") as file:
            return dict(json.load(file))
        return {}
