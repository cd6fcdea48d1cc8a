"""Turn a test of one command into the `judge` of a rule."""

from __future__ import annotations

from collections.abc import Callable

from hookline import Event
from hookline.shell import Command


def any_command(test: Callable[[Command, Event], bool]) -> Callable[[Event], bool]:
    """The rule acts if the test holds for one of the commands that it matched."""

    def judge(event: Event) -> bool:
        return any(test(command, event) for command in event.matched_commands)

    return judge
