"""How the engine runs code that may hang or crash. This plain watch only calls it; runtime/ has the real one."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from hookline.model.verdict import Verdict

T = TypeVar("T")


class Deadlines:
    def started(self) -> float:
        """When the call began, by the monotonic clock."""
        return time.monotonic()

    def check(self) -> None:
        """Raises HooklineError if this call has been tried before, and died outside any step."""

    def guard(self, step: str, timeout: float, work: Callable[[], T]) -> T:
        """What `work` returns. Raises HooklineError if it overruns or takes the interpreter down."""
        return work()

    def once(self, step: str, timeout: float, work: Callable[[], Verdict]) -> Verdict:
        """The same, for work that must not be repeated when a crash makes the call start over."""
        return work()
