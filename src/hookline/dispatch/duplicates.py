"""Handle each event once, although an agent may start Hookline several times for it.

Cursor and Copilot run both of Claude Code's settings files, and a user-level install fires beside a project's.
Whichever entry comes first does the work, so that none relies on another that the agent may be skipping.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from hookline.base import paths, system
from hookline.hosts.base import TIMEOUT, Host, Incoming

if TYPE_CHECKING:
    from hookline.dispatch.call import Answer

WITHIN = 10  # seconds from one twin's answer to the next one's arrival


def once(incoming: Incoming, host: Host, layers: str, entry: str, answer: Callable[[], Answer]) -> Answer | str:
    """The answer, or the reply to give if a twin has run the same `layers` of hooks already.

    An `entry` that comes twice with the same payload has two events. Those that are borrowed have no name.
    """
    folder = f"{paths.project(incoming.project_dir)}/twins"

    def marker(reply: str) -> str:
        identity = [layers, incoming.native, host.identity(incoming.payload, json.loads(reply or "{}"))]
        return f"{folder}/{hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]}"

    with ExitStack() as stack:
        try:
            if not os.path.isdir(folder):
                paths.make(folder)
            fd = stack.enter_context(system.locked(path := marker(""), TIMEOUT - 40))
        except OSError:  # with the disk full, twice is better than not at all
            return answer()
        if (found := os.fstat(fd)).st_size and found.st_mtime > time.time() - WITHIN:
            came, block = json.loads(os.read(fd, found.st_size))
            if not (entry and entry in came):
                _write(fd, [*came, entry], block)
                return str(block or host.silence)
        answered = answer()
        # A block is repeated, so that a second call that only looks like a twin can never slip past it.
        block = answered.reply if answered.blocks and host.events[incoming.native] == "pre-tool" else ""
        _write(fd, [entry], block)
    if answered.reply and (changed := marker(answered.reply)) != path:
        with suppress(OSError):
            system.write_atomically(changed, json.dumps([[entry], block]).encode())
    return answered._replace(after=(*answered.after, lambda: _tidy(folder))) if path.endswith("00") else answered


def has_own_entry(incoming: Incoming, host: Host, user: bool) -> bool:
    """Whether an agent that has borrowed an entry has one of its own too, which knows more of its events."""
    from hookline.hosts.registration import is_ours

    path = (
        os.path.expanduser(f"~/{host.settings.user_file}") if user else f"{incoming.project_dir}/{host.settings.file}"
    )
    # Strict JSON, since the agent may have dropped a file that is not.
    with suppress(OSError, ValueError, LookupError, TypeError), open(path, encoding="utf-8") as file:
        return any(map(is_ours, json.load(file)["hooks"][incoming.native]))
    return False


def _write(fd: int, came: list[str], block: str) -> None:
    with suppress(OSError):
        os.pwrite(fd, json.dumps([came, block]).encode().ljust(os.fstat(fd).st_size), 0)


def _tidy(folder: str) -> None:
    with suppress(OSError):
        for each in os.scandir(folder):
            if each.stat().st_mtime < time.time() - TIMEOUT:
                os.unlink(each.path)
