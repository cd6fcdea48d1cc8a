"""Text with unknown pieces in it.

While a line is read, every value is a plain `str`, and each piece that is not known is a *hole*: its number between
two characters that no shell word can hold. So a partly known value can be joined, split, or parsed again by `eval`,
like any other. Holes are spelled out, and the word marked `Unknown`, only when a `Command` is made.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .model import Command, Unknown

MARK = "\0"
HOLE = r"\x00(\d{1,9})\x01"
UNSEEN = "\x000\x01"
"""The hole for output or input about which nothing is known."""
_MAX_FEEDERS = 64


class Hole:
    def __init__(self, source: str, feeders: tuple[Command, ...] = (), file: str | None = None) -> None:
        self.source = source
        self.feeders = feeders  # The commands that print it.
        self.file = file  # The file whose content it is, which is opened only if a shell is about to run it.


class Holes:
    def __init__(self) -> None:
        self.all = [Hole("…")]

    def new(self, source: str, feeders: tuple[Command, ...] = (), file: str | None = None) -> str:
        self.all.append(Hole(self.spell(source) if MARK in source else source, feeders, file))
        return f"\0{len(self.all) - 1}\1"

    def whole(self, text: str) -> Hole | None:
        """The hole, if the text is one and nothing else."""
        number = text[1:-1]
        if text[:1] == MARK and text[-1] == "\1" and len(number) < 10 and number.isdecimal():
            return self.numbered(number)
        return None

    def numbered(self, number: str) -> Hole:
        # A line can cut a hole in two and put other digits in it, as `eval` and `read` might by accident.
        return self.all[int(number) if int(number) < len(self.all) else 0]

    def spell(self, text: str) -> str:
        """The text as callers see it."""
        if MARK not in text:
            return text
        if hole := self.whole(text):
            return Unknown(hole.source)
        return Unknown(re.sub(HOLE, lambda found: self.numbered(found[1]).source, text).replace(MARK, ""))

    def feeders(self, text: str) -> list[Command]:
        return [command for number in re.findall(HOLE, text) for command in self.numbered(number).feeders]


def upstream(commands: Iterable[Command]) -> tuple[Command, ...]:
    """These commands and all that feeds them, as a `fed_by`.

    A long list keeps one command for each program, and then only its two ends, so a pipeline is read in linear time.
    """
    found: dict[tuple[str, ...], Command] = {}
    for command in commands:
        for feeder in command.fed_by:
            found[feeder.argv] = feeder
        if command.argv:
            found[command.argv] = command._replace(fed_by=()) if command.fed_by else command
    flat = tuple(found.values())
    if len(flat) > _MAX_FEEDERS:
        flat = tuple({command.program: command for command in flat}.values())
    if len(flat) > _MAX_FEEDERS:
        flat = flat[: _MAX_FEEDERS // 2] + flat[-_MAX_FEEDERS // 4 :]
    return flat
