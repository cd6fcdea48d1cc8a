"""The hooks of one event, arranged so that a call need not try each of a thousand rules."""

from __future__ import annotations

from hookline.event import Event
from hookline.hooks.hook import Hook


class Index:
    def __init__(self, hooks: list[Hook]) -> None:
        self.hooks = hooks

    def candidates(self, event: Event) -> list[Hook]:
        """In order, every hook that could match."""
        return self.hooks
