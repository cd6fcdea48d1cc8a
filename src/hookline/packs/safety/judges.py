"""Helpers for the `judge` of a rule."""

from __future__ import annotations

from collections.abc import Callable

from hookline import Event
from hookline.shell import Command, Files, files


def any_command(test: Callable[[Command, Event], bool]) -> Callable[[Event], bool]:
    """Turn a test of one command into a judge. The rule acts if the test holds for a command that it matched."""

    def judge(event: Event) -> bool:
        return any(test(command, event) for command in event.matched_commands)

    return judge


def files_of(command: Command, event: Event) -> Files:
    """The event has them already, except for a guess. Finding them again could walk a large folder again."""
    for each, touched in zip(event.commands, event.touched, strict=True):
        if each is command:
            return touched
    return files(command)
