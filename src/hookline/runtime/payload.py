"""Read an agent's payload without waiting for the end of the input: some agents leave standard input open."""

from __future__ import annotations

import codecs
import io
import json
import os
import time

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any

SIZE_LIMIT = 64 << 20
SILENCE_TIMEOUT = 20.0  # seconds; on a machine that is swapping, an agent can stall for a long time
_PAUSE = 0.05  # seconds without input after which the payload is probably complete
_DISCARD_TIME = 2.0  # seconds for reading the rest of a payload that is too large
_FIRST_READ_SIZE = 1 << 16  # most payloads are small, and a smaller buffer is quicker to allocate
_READ_SIZE = 1 << 20
_LARGE = 1 << 19  # bytes from which the quicker JSON parser is worth importing


class Payload:
    """The bytes that the agent sent, or the error that came of reading them."""

    def __init__(self, data: bytes = b"", error: str = "") -> None:
        self.data = data
        self.error = error
        self._parsed: dict[str, Any] | None = None

    def parse(self) -> dict[str, Any]:
        """The JSON object. Raises HooklineError if there is none."""
        if self.error:
            raise HooklineError(self.error)
        if self._parsed is None:
            try:
                parsed = _from_json(self.data)
            except (ValueError, RecursionError) as error:
                raise HooklineError(f"the agent's payload is not valid JSON ({error})") from None
            if not isinstance(parsed, dict):
                raise HooklineError("the agent's payload is not a JSON object")
            self._parsed = parsed
        return self._parsed

    def is_valid(self) -> bool:
        try:
            self.parse()
        except HooklineError:
            return False
        return True


def _from_json(data: bytes) -> object:
    if len(data) >= _LARGE:
        from hookline.base import quick_json

        return quick_json.parse(data)
    return json.loads(data.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))


def read_payload(fd: int, already_read: bytes = b"") -> Payload:
    """Read until there is a whole JSON object, or the input ends."""
    received = io.BytesIO()  # joining a list of chunks would take twice the memory, and new memory is slow
    size = 0
    ends_with_brace = False
    tried_to_parse = False
    while True:
        if already_read and not size:
            chunk = already_read
        elif system.wait_readable(fd, SILENCE_TIMEOUT):
            chunk = os.read(fd, _READ_SIZE if size else _FIRST_READ_SIZE)
        else:
            return Payload(error=f"the agent's payload is incomplete: it sent nothing for {SILENCE_TIMEOUT:g} s")
        if not chunk:
            return Payload(received.getvalue())

        size += received.write(chunk)
        if size > SIZE_LIMIT:
            _discard_rest(fd)
            return Payload(error=f"the agent's payload is over the limit of {SIZE_LIMIT >> 20} MiB")

        tail = chunk[-64:].rstrip()
        if tail:
            ends_with_brace = tail.endswith(b"}")
        if not ends_with_brace:
            continue
        # A chunk may end with a brace by chance. Parsing after each such chunk would take quadratic time, so after
        # one failed try, the agent must also have paused.
        if tried_to_parse and system.wait_readable(fd, _PAUSE):
            continue
        tried_to_parse = True
        payload = Payload(received.getvalue())
        if payload.is_valid():
            return payload


def _discard_rest(fd: int) -> None:
    """An agent that cannot finish writing may take the hook for broken, and ignore its denial."""
    give_up = time.monotonic() + _DISCARD_TIME
    while time.monotonic() < give_up and system.wait_readable(fd, _DISCARD_TIME / 4):
        if not os.read(fd, _READ_SIZE):
            return
