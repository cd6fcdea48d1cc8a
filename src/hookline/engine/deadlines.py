"""How the engine runs code that may hang or crash."""

from __future__ import annotations

import time
from collections.abc import Callable

from hookline.base.quick_typing import TypeVar
from hookline.model.verdict import Verdict

T = TypeVar("T")

# Agents are told to wait 600 s for a hook, and then run the tool. So Hookline gives up first.
TIME_LIMIT = 570.0


class Deadlines:
    """This class only calls the code, which is enough for tests. Its subclass in runtime/ enforces the timeouts."""

    def started(self) -> float:
        """When the call began, by the monotonic clock."""
        return time.monotonic()

    def check(self) -> None:
        """Raises HooklineError if an earlier try at this call crashed in Hookline's own code."""

    def guard(self, step: str, timeout: float, work: Callable[[], T]) -> T:
        """What `work` returns. Raises HooklineError if it takes too long or crashes the interpreter."""
        return work()

    def once(self, step: str, timeout: float, work: Callable[[], Verdict]) -> Verdict:
        """Like `guard`, for work that must not be repeated when a crash makes the call start again."""
        return work()
