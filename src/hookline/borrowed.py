"""Handle each event once, when an agent runs entries that were written for another."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hookline import places, system
from hookline.hosts.base import TIMEOUT, Host, Incoming
from hookline.install.command import is_ours
from hookline.session import Session

if TYPE_CHECKING:
    from hookline.dispatch import Answer

TWINS_WITHIN = 10  # seconds


def once(incoming: Incoming, host: Host, session: Session, answer: Callable[[], Answer]) -> Answer | None:
    """The answer, or None if another entry has it in hand: the agent's own, or the twin in the local settings file."""
    if _has_own_entry(incoming, host):
        return None
    digest = hashlib.sha256(json.dumps(incoming.payload, sort_keys=True).encode()).hexdigest()[:32]
    marker = f"{places.make(session.folder)}/{digest}.seen"
    with system.locked(marker, TIMEOUT - 30) as fd:
        if os.read(fd, 1) and os.fstat(fd).st_mtime > time.time() - TWINS_WITHIN:
            os.unlink(marker)
            return None
        answered = answer()
        # A second call that only looks like a twin must never slip past a block, so a blocked call is judged again.
        if not (answered.blocks and host.events[incoming.native] == "pre-tool"):
            os.write(fd, b"1")
        return answered


def _has_own_entry(incoming: Incoming, host: Host) -> bool:
    if host.settings is None:
        return False
    # Strict JSON, since the agent may have dropped a file that is not.
    path = f"{incoming.project_dir}/{host.settings.file}"
    with suppress(OSError, ValueError, LookupError, TypeError), open(path, encoding="utf-8") as file:
        return any(map(is_ours, json.load(file)["hooks"][incoming.native]))
    return False
