"""Read an agent's transcript from its end, so that the cost does not grow with the session."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from hookline.base.quick_typing import Any, TypeVar
from hookline.hosts import memory
from hookline.hosts.base import Incoming
from hookline.model.event import Event, LazyFields

T = TypeVar("T")
PATIENCE = 1.0  # seconds


class Turn:
    """What a transcript says about the turn that has just ended."""

    def __init__(self, tokens: int | None = None, started: str = "", complete: bool = True, response: str = "") -> None:
        self.tokens = tokens
        self.started = started  # an ISO time stamp
        self.complete = complete  # the transcript has caught up with the turn's end
        self.response = response  # for an agent whose payload lacks it

    def progress(self) -> list[object]:
        """A value that changes when the turn goes on."""
        return [self.tokens, self.started]


def backwards(path: str, *needles: str) -> Iterator[dict[str, Any]]:
    """The rows of a JSON Lines file that hold one of `needles`, last first."""
    import mmap  # most one-shot calls read no transcript

    wanted = [needle.encode() for needle in needles]
    with suppress(OSError, ValueError), open(path, "rb") as file:  # an empty file cannot be mapped
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = len(text)
        while end > 0:
            start = text.rfind(b"\n", 0, end) + 1
            if any(text.find(needle, start, end) >= 0 for needle in wanted):
                with suppress(ValueError):  # the agent may be half-way through the last row
                    row = json.loads(text[start:end])
                    if isinstance(row, dict):
                        yield row
            end = start - 1


def first_row(path: str) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        row = json.loads(file.readline())
        if isinstance(row, dict):
            return row
    return {}


def wait_for(path: str, look: Callable[[], T], ready: Callable[[T], bool]) -> T:
    """What `look` finds, once it is `ready`: agents write the transcript in the background, and Hookline is quicker."""
    give_up = time.monotonic() + PATIENCE
    found = look()
    while path and not ready(found) and time.monotonic() < give_up:
        time.sleep(0.01)
        found = look()
    return found


def turn_fields(read: Callable[[Incoming], Turn], incoming: Incoming) -> LazyFields:
    """The lazy values of a post-response event."""
    ended = time.time()

    @cache
    def turn() -> Turn:
        # After a denied stop the transcript may still end where it did then, and so look complete.
        at_last_stop = incoming.memory.read().get("turn")

        def is_up_to_date(found: Turn) -> bool:
            return found.complete and found.progress() != at_last_stop

        found = wait_for(incoming.text("transcript_path"), lambda: read(incoming), is_up_to_date)
        if found.started:
            memory.save(incoming.memory, "turn", found.progress())
        return found

    def duration(event: Event) -> int | None:
        from datetime import datetime  # slow to import

        if not turn().started:
            return None
        return max(0, round((ended - datetime.fromisoformat(turn().started).timestamp()) * 1000))

    return {
        "response_tokens": lambda event: turn().tokens,
        "duration_ms": duration,
        "response": lambda event: turn().response,
    }
