"""A record of the call in progress, in memory that outlives the process that runs the hooks.

Handlers run in the engine's own process, which is what makes them quick. When one hangs or crashes, that
process is lost. The trail says which it was and what had been done, so that a new process can finish the call.
"""

from __future__ import annotations

import json
import marshal
import mmap
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from hookline.base.errors import HooklineError
from hookline.engine.deadlines import Deadlines
from hookline.model.verdict import SILENCE, Verdict

T = TypeVar("T")

OWN_TIME = 30.0  # seconds that Hookline's own code may take between two steps
_SIZE = 160 << 20  # address space, for the largest payload and its answers; only what is written takes memory
_DEADLINE, _BUSY, _STARTED, _END, _RECORDS = 0, 1, 2, 3, 32


class Trail(Deadlines):
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _SIZE)
        self._numbers = memoryview(self._memory)[:_RECORDS].cast("d")
        self._visits: dict[str, int] = {}
        self._verdicts: dict[str, str] = {}
        self._deaths: dict[str, str] = {}
        self.allow(OWN_TIME)

    @property
    def deadline(self) -> float:
        return self._numbers[_DEADLINE]

    @property
    def busy(self) -> bool:
        return bool(self._numbers[_BUSY])

    def started(self) -> float:
        return self._numbers[_STARTED]

    def allow(self, seconds: float) -> None:
        self._numbers[_DEADLINE] = time.monotonic() + seconds

    def begin(self) -> None:
        self._visits, self._verdicts, self._deaths = {}, {}, {}
        self._numbers[_END], self._numbers[_STARTED] = _RECORDS, time.monotonic()
        self.allow(OWN_TIME)
        self._numbers[_BUSY] = 1

    def finish(self) -> None:
        self._numbers[_BUSY] = 0

    def write(self, kind: str, *values: Any) -> None:
        data = marshal.dumps((kind, *values))
        start = int(self._numbers[_END]) + 4
        self._memory[start - 4 : start] = len(data).to_bytes(4)
        self._memory[start : start + len(data)] = data
        self._numbers[_END] = start + len(data)

    def find(self, kind: str) -> tuple[Any, ...] | None:
        return next((record[1:] for record in self._records() if record[0] == kind), None)

    def _records(self) -> Iterator[tuple[Any, ...]]:
        start = _RECORDS + 4
        while start < self._numbers[_END]:
            end = start + int.from_bytes(self._memory[start - 4 : start])
            yield marshal.loads(self._memory[start:end])
            start = end + 4

    def bury(self, ending: str | None) -> bool:
        """Take note that the process died, or with None that it overran. Returns whether to try again."""
        entered: list[tuple[str, float]] = [("", OWN_TIME)]
        self._verdicts, self._deaths = {}, {}  # the keeper may still have those of an earlier call
        for kind, *values in self._records():
            if kind == "enter":
                entered.append((values[0], values[1]))
            elif kind == "leave":
                key, _ = entered.pop()
                if values:
                    self._verdicts[key] = values[0]
            elif kind == "died":
                self._deaths[values[0]] = values[1]
                del entered[1:]
        key, timeout = entered[-1]
        hopeless = key in self._deaths
        self._deaths[key] = ending or f"it timed out after {round(timeout, 3):g} s, and was stopped"
        self.write("died", key, self._deaths[key])
        self.allow(OWN_TIME)
        return not hopeless

    def check(self) -> None:
        if "" in self._deaths:
            raise HooklineError(f"its own process failed ({self._deaths['']}). Retry")

    def guard(self, step: str, timeout: float, work: Callable[[], T]) -> T:
        self._enter(self._key(step), timeout)
        try:
            return work()
        finally:
            self._leave()

    def once(self, step: str, timeout: float, work: Callable[[], Verdict]) -> Verdict:
        if (key := self._key(step)) in self._verdicts:
            fields = json.loads(self._verdicts[key])
            return Verdict(*[tuple(field) if isinstance(field, list) else field for field in fields])  # type: ignore[arg-type]
        self._enter(key, timeout)
        done: tuple[str, ...] = ()
        try:
            verdict = work()
            done = ("[]",) if verdict is SILENCE else (json.dumps(verdict),)
            return verdict
        finally:
            self._leave(*done)

    def _key(self, step: str) -> str:
        self._visits[step] = visit = self._visits.get(step, 0) + 1
        return f"{step} #{visit}"

    def _enter(self, key: str, timeout: float) -> None:
        if key in self._deaths:
            raise HooklineError(self._deaths[key])
        self.write("enter", key, timeout)
        self.allow(timeout)

    def _leave(self, *verdict: str) -> None:
        self.allow(OWN_TIME)
        self.write("leave", *verdict)
