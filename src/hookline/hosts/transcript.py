"""Read an agent's transcript from its end, so that the cost does not grow with the session."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

from hookline.hosts.base import Incoming
from hookline.model.event import Event

T = TypeVar("T")
PATIENCE = 1.0  # seconds


class Turn(NamedTuple):
    tokens: int | None = None
    started: str = ""  # an ISO time stamp
    complete: bool = True  # the transcript has caught up with the turn's end
    response: str = ""  # for an agent whose payload lacks it


def backwards(path: str, *needles: str) -> Iterator[dict[str, Any]]:
    """The rows of a JSON Lines file that hold one of `needles`, last first."""
    import mmap

    wanted = [needle.encode() for needle in needles]
    with suppress(OSError, ValueError), open(path, "rb") as file:  # an empty file cannot be mapped
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = len(text)
        while end > 0:
            start = text.rfind(b"\n", 0, end) + 1
            if any(text.find(needle, start, end) >= 0 for needle in wanted):
                with suppress(ValueError):  # the agent may be half-way through the last row
                    if isinstance(row := json.loads(text[start:end]), dict):
                        yield row
            end = start - 1


def caught_up(path: str, look: Callable[[], T], ready: Callable[[T], bool]) -> T:
    """What `look` finds, once it is `ready`: agents write the transcript in the background, and Hookline is quicker."""
    give_up = time.monotonic() + PATIENCE
    while not ready(found := look()) and path and time.monotonic() < give_up:
        time.sleep(0.01)
    return found


def turn_facts(read: Callable[[Incoming], Turn], incoming: Incoming) -> dict[str, Callable[[Event], object]]:
    """The lazy values of a post-response event."""
    ended = time.time()

    @cache
    def turn() -> Turn:
        # After a denied stop the transcript may still end where it did then, and so look complete.
        stale, path = incoming.memory.read().get("turn"), incoming.text("transcript_path")
        found = caught_up(path, lambda: read(incoming), lambda now: now.complete and list(now[:2]) != stale)
        if found.started:
            incoming.remember("turn", found[:2])
        return found

    def duration(event: Event) -> int | None:
        from datetime import datetime

        if not turn().started:
            return None
        return max(0, round((ended - datetime.fromisoformat(turn().started).timestamp()) * 1000))

    return {
        "response_tokens": lambda event: turn().tokens,
        "duration_ms": duration,
        "response": lambda _: turn().response,
    }


def dig(value: Any, *keys: str) -> Any:
    """`value[a][b]`, or None: the agents do not promise that their formats stay as they are."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
