"""Handle each event once, although an agent may start Hookline several times for it.

Some agents also run the entries in another agent's settings, and a user-level install fires beside a project's.
Whichever entry comes first does the work, so that none relies on another that the agent may be skipping. It leaves
a marker file, which lists the entries that have come and holds the reply if that was a block.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from hookline.base import paths, system
from hookline.dispatch.answer import Answer
from hookline.dispatch.reply import Reply
from hookline.hosts.base import TIMEOUT, Host, Incoming
from hookline.model.event_types import EVENTS

MARKERS_FOLDER = "duplicates"
DUPLICATE_WITHIN = 10  # seconds from one entry's answer to the next one's arrival
LOCK_PATIENCE = TIMEOUT - 40
_FAILING_CLOSED = [name for name, event_type in EVENTS.items() if event_type.fails_closed]


def answer_once(incoming: Incoming, host: Host, layers: str, entry: str, answer: Callable[[], Answer]) -> Answer:
    """What `answer` gives, unless another entry has just run the same `layers` of hooks for the same event.

    If one `entry` comes twice with the same payload, those are two events. `entry` is empty when the call comes
    through another agent's settings, where one entry cannot be told from another.
    """
    folder = os.path.join(paths.project(incoming.project_dir), MARKERS_FOLDER)
    marker = os.path.join(folder, _marker_name(incoming, host, layers, reply=""))
    with ExitStack() as stack:
        try:
            if not os.path.isdir(folder):
                paths.make(folder)
            fd = stack.enter_context(system.locked(marker, LOCK_PATIENCE))
        except OSError:  # with the disk full, twice is better than not at all
            return answer()
        entries, block = _read_recent(fd)
        if entries and (not entry or entry not in entries):
            _write(fd, [*entries, entry], block)
            return Answer(Reply(*block or [host.silence]))
        answered = answer()
        # A block is repeated, so that a second call that only looks like a duplicate can never slip past it.
        block = []
        if answered.blocks and host.event_for(incoming.native) in _FAILING_CLOSED:
            block = [answered.reply.text, answered.reply.denial]
        _write(fd, [entry], block)

    if answered.reply.text:  # the agent may apply a rewrite before it calls the next entry, whose payload then differs
        next_marker = os.path.join(folder, _marker_name(incoming, host, layers, answered.reply.text))
        if next_marker != marker:
            with suppress(OSError):
                system.write_atomically(next_marker, _marker_content([entry], block))
    if marker.endswith("00"):  # one call in 256
        return answered._replace(after=(*answered.after, partial(_remove_old_markers, folder)))
    return answered


def _marker_name(incoming: Incoming, host: Host, layers: str, reply: str) -> str:
    identity = [layers, incoming.native, host.identity(incoming.payload, json.loads(reply or "{}"))]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]


def _marker_content(entries: list[str], block: list[str]) -> bytes:
    return json.dumps([entries, block]).encode()


def _read_recent(fd: int) -> tuple[list[str], list[str]]:
    """The entries that have come and the blocking reply. Both are empty if the marker is new or out of date."""
    status = os.fstat(fd)
    if not status.st_size or status.st_mtime <= time.time() - DUPLICATE_WITHIN:
        return [], []
    entries, block = json.loads(os.read(fd, status.st_size))
    return entries, block


def _write(fd: int, entries: list[str], block: list[str]) -> None:
    with suppress(OSError):  # the padding covers what is left of a longer, earlier content
        system.write_at_start(fd, _marker_content(entries, block).ljust(os.fstat(fd).st_size))


def _remove_old_markers(folder: str) -> None:
    with suppress(OSError):
        for marker in os.scandir(folder):
            if marker.stat().st_mtime < time.time() - TIMEOUT:
                os.unlink(marker.path)
