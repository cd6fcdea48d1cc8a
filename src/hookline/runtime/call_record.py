"""A record of the call in progress, in memory that the supervisor shares with its child.

Handlers run in the same process as the engine, which is what makes them quick. When one hangs or crashes, that
process is lost. The record says which step it was and what had been done, so that a new process can finish the call.
"""

from __future__ import annotations

import json
import marshal
import time
from collections.abc import Callable, Iterator
from functools import lru_cache

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any, TypeVar
from hookline.engine.deadlines import Deadlines
from hookline.model.verdict import SILENCE, Verdict

T = TypeVar("T")

ENGINE_TIMEOUT = 30.0  # seconds that Hookline's own code may take between two steps

# The memory starts with six floats, at these indexes. A log of entries follows, each with its length before it.
_DEADLINE, _BUSY, _STARTED, _LOG_END, _RELEASED, _REPLY_DUE = range(6)
_HEADER_SIZE = 48
_LENGTH_SIZE = 4
_MEMORY_SIZE = 160 << 20  # enough for the largest payload and its answers; only the part that is written uses RAM

# An entry is (kind, key, value). These are the kinds:
_ENTER = "enter"  # a step began; the value is its timeout
_LEAVE = "leave"  # a step ended; the value is its verdict as JSON, or None if the step may be repeated
_CRASH = "crash"  # the process was lost during a step; the value says how
_SAVED = "saved"  # a value that was given to `save`

_SILENCE_JSON = "[]"  # all of its fields are the defaults
_NO_STEP = ""  # the key for Hookline's own code, outside any step


class CallRecord(Deadlines):
    """The child notes each step and its deadline here. The supervisor enforces the deadline from outside."""

    def __init__(self, name: str = "") -> None:
        """A child that is not a fork gives the `name` of its supervisor's record."""
        self.name, self._memory = system.shared_memory(name, _MEMORY_SIZE)
        self._header = memoryview(self._memory)[:_HEADER_SIZE].cast("d")
        # These are not shared. After a crash the supervisor fills in the last two, and its next child inherits them.
        self._step_counts: dict[str, int] = {}
        self._verdicts: dict[str, str] = {}
        self._crashes: dict[str, str] = {}
        self.set_timeout(ENGINE_TIMEOUT)

    @property
    def deadline(self) -> float:
        """When the supervisor will kill the child, by the monotonic clock."""
        return self._header[_DEADLINE]

    @property
    def in_progress(self) -> bool:
        return bool(self._header[_BUSY])

    @property
    def released(self) -> bool:
        """Whether the child has given up its work on purpose. It then ends by itself, and is not to be killed."""
        return bool(self._header[_RELEASED])

    @released.setter
    def released(self, value: bool) -> None:
        self._header[_RELEASED] = value

    @property
    def reply_due(self) -> float:
        """When the supervisor has to reply in the child's place, by the monotonic clock. In most calls, never."""
        return self._header[_REPLY_DUE]

    @reply_due.setter
    def reply_due(self, value: float) -> None:
        self._header[_REPLY_DUE] = value

    def set_timeout(self, seconds: float) -> None:
        self._header[_DEADLINE] = time.monotonic() + seconds

    def begin(self) -> None:
        """Start a new call, and forget the last one."""
        self._step_counts = {}
        self._verdicts = {}
        self._crashes = {}
        self._header[_LOG_END] = _HEADER_SIZE
        self._header[_STARTED] = time.monotonic()
        self._header[_REPLY_DUE] = float("inf")
        self.set_timeout(ENGINE_TIMEOUT)
        self._header[_BUSY] = 1

    def finish(self) -> None:
        self._header[_BUSY] = 0

    def save(self, name: str, value: Any) -> None:
        """Keep a value for the other processes of this call. It must be made of built-in types only."""
        data = marshal.dumps((_SAVED, name, value))
        self._append(len(data).to_bytes(_LENGTH_SIZE), data)  # not joined first, since it may be a large payload

    def load(self, name: str) -> Any:
        """The first value that was saved under `name` in this call, or None."""
        for kind, key, value in self._entries():
            if kind == _SAVED and key == name:
                return value
        return None

    def forget_earlier_calls(self) -> None:
        """In the supervisor, so that its next child does not inherit the verdicts and crashes of another call."""
        self._verdicts = {}
        self._crashes = {}

    def recall(self) -> list[tuple[str, float]]:
        """Read the verdicts and crashes of this call so far. Returns the steps that are open, with their timeouts."""
        self.forget_earlier_calls()
        open_steps: list[tuple[str, float]] = []
        for kind, key, value in self._entries():
            if kind == _ENTER:
                open_steps.append((key, value))
            elif kind == _LEAVE:
                open_steps.pop()
                if value is not None:
                    self._verdicts[key] = value
            elif kind == _CRASH:
                self._crashes[key] = value
                open_steps.clear()
        return open_steps

    def record_crash(self, cause: str | None) -> bool:
        """In the supervisor: blame the step that was running when the child was lost. No `cause` means a timeout.

        Returns whether a new child should try to finish the call. It should not if the same step crashed before.
        """
        open_steps = self.recall()
        step, timeout = _NO_STEP, ENGINE_TIMEOUT
        if open_steps:
            step, timeout = open_steps[-1]
        if cause is None:
            cause = f"it timed out after {round(timeout, 3):g} s, and was stopped"
        crashed_twice = step in self._crashes
        self._crashes[step] = cause
        self._append(_encode(_CRASH, step, cause))
        self.set_timeout(ENGINE_TIMEOUT)
        return not crashed_twice

    # The methods of Deadlines, which the engine calls.

    def started(self) -> float:
        return self._header[_STARTED]

    def check(self) -> None:
        if _NO_STEP in self._crashes:
            raise HooklineError(f"the process that runs the hooks failed ({self._crashes[_NO_STEP]}). Retry the call")

    def guard(self, step: str, timeout: float, work: Callable[[], T]) -> T:
        key = self._next_key(step)
        self._enter(key, timeout)
        try:
            return work()
        finally:
            self._leave(key, None)

    def once(self, step: str, timeout: float, work: Callable[[], Verdict]) -> Verdict:
        key = self._next_key(step)
        if key in self._verdicts:
            return _verdict_from_json(self._verdicts[key])
        self._enter(key, timeout)
        verdict_json = None
        try:
            verdict = work()
            verdict_json = _verdict_to_json(verdict)
            return verdict
        finally:
            self._leave(key, verdict_json)

    def _next_key(self, step: str) -> str:
        """A step may run several times in one call, so each run has a number."""
        count = self._step_counts.get(step, 0) + 1
        self._step_counts[step] = count
        return f"{step} #{count}"

    def _enter(self, key: str, timeout: float) -> None:
        if key in self._crashes:
            raise HooklineError(self._crashes[key])
        self._append(_encode_cached(_ENTER, key, timeout))
        self.set_timeout(timeout)

    def _leave(self, key: str, verdict_json: str | None) -> None:
        self.set_timeout(ENGINE_TIMEOUT)
        if verdict_json in (None, _SILENCE_JSON):
            self._append(_encode_cached(_LEAVE, key, verdict_json))
        else:
            self._append(_encode(_LEAVE, key, verdict_json))

    def _append(self, *parts: bytes) -> None:
        end = int(self._header[_LOG_END])
        for part in parts:
            start, end = end, end + len(part)
            self._memory[start:end] = part
        self._header[_LOG_END] = end  # last, so that an entry that is half written is never read

    def _entries(self) -> Iterator[tuple[str, str, Any]]:
        position = _HEADER_SIZE
        while position < self._header[_LOG_END]:
            start = position + _LENGTH_SIZE
            end = start + int.from_bytes(self._memory[position:start])
            yield marshal.loads(self._memory[start:end])
            position = end


def _encode(kind: str, key: str, value: Any) -> bytes:
    data = marshal.dumps((kind, key, value))
    return len(data).to_bytes(_LENGTH_SIZE) + data


_encode_cached = lru_cache(maxsize=1024)(_encode)  # a worker writes the same small entries in call after call


def _verdict_to_json(verdict: Verdict) -> str:
    if verdict is SILENCE:  # by far the most common
        return _SILENCE_JSON
    return json.dumps(verdict)


def _verdict_from_json(text: str) -> Verdict:
    verdict = Verdict(*json.loads(text))
    return verdict._replace(
        by=tuple(verdict.by),
        context=tuple(verdict.context),
        warnings=tuple(verdict.warnings),
        commands=tuple(verdict.commands),
    )
