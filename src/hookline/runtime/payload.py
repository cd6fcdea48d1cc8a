"""Read an agent's payload without relying on its end: some agents leave standard input open."""

from __future__ import annotations

import json
import os
import select
from typing import Any

from hookline.base.errors import HooklineError

LIMIT = 64 << 20
PATIENCE = 20.0  # seconds of silence; on a machine that is swapping, an agent can stall for many


class Payload:
    def __init__(self, data: bytes = b"", problem: str = "") -> None:
        self.data = data
        self.problem = problem
        self._parsed: dict[str, Any] | None = None

    def __call__(self) -> dict[str, Any]:
        if self.problem:
            raise HooklineError(self.problem)
        if self._parsed is None:
            try:
                parsed = json.loads(self.data.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError) as error:
                raise HooklineError(f"the agent's payload is not valid JSON ({error})") from None
            if not isinstance(parsed, dict):
                raise HooklineError("the agent's payload is not a JSON object")
            self._parsed = parsed
        return self._parsed


def read(fd: int, chunk: bytes = b"") -> Payload:
    """`chunk` is what has been read already."""
    chunks: list[bytes] = []
    size, tries, last = 0, 0, b""
    while True:
        if chunks or not chunk:
            if not select.select([fd], [], [], PATIENCE)[0]:
                return Payload(problem=f"the agent sent no whole payload, and then nothing for {PATIENCE:g} s")
            if not (chunk := os.read(fd, 1 << 20 if chunks else 1 << 16)):
                return Payload(b"".join(chunks))
        chunks.append(chunk)
        if (size := size + len(chunk)) > LIMIT:
            return Payload(problem=f"the agent's payload is over the limit of {LIMIT >> 20} MiB")
        if (last := chunk[-64:].rstrip()[-1:] or last) != b"}":
            continue
        # A brace may end a chunk by chance. After a false end, a pause is needed too, or this would be quadratic.
        if not (tries and select.select([fd], [], [], 0.05)[0]):
            tries += 1
            payload = Payload(b"".join(chunks))
            try:
                payload()
            except HooklineError:
                continue
            return payload
