"""Text with unknown pieces in it.

While a line is read, every value is a plain `str`. Each piece that is not known, such as `$BRANCH`, is replaced by a
placeholder: a number between two control characters. So a partly known value can be joined, split, or parsed again by
`eval`, like any other. Only when a `Command` is made is the original text put back, and the word marked `Unknown`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from hookline.shell.model import OR_SCRIPT, WRITTEN_AS, Command, Glob, Unknown

MARK = "\0"
"""Starts a placeholder. No shell word can hold it, so `MARK in text` says whether any of the text is unknown."""
_END = "\1"
PLACEHOLDER = r"\x00(\d{1,9})\x01"
"""A regular expression for a placeholder, which captures its number."""
UNKNOWN_TEXT = f"{MARK}0{_END}"
"""The placeholder for output or input about which nothing is known."""
_NOTE = rf"""; '(?:{WRITTEN_AS}|{OR_SCRIPT})'(?:'[^']*'|\\'|"[^"]*"|[^;)'"])*+"""
_MAX_FEEDERS = 64
_DOWNLOADERS = ("curl", "wget", "fetch", "http", "xh")  # A guard needs to know of these however long the list is.


class Placeholder:
    """What is known about one unknown piece of text."""

    def __init__(self, source: str, feeders: tuple[Command, ...] = (), file: str | None = None) -> None:
        self.source = source  # How the line wrote it.
        self.feeders = feeders  # The commands that print it.
        self.file = file  # The file whose content it is, which is opened only if a shell is about to run it.


class Placeholders:
    """The placeholders of one line, by number."""

    def __init__(self) -> None:
        self._all = [Placeholder("…")]

    def add(self, source: str, feeders: tuple[Command, ...] = (), file: str | None = None) -> str:
        """Make a placeholder, and return the text that stands for it."""
        if "; '#" in source:  # The notes of a translation mean nothing to whoever reads a message.
            source = re.sub(_NOTE, "", source)
        self._all.append(Placeholder(self.render(source), feeders, file))
        return f"{MARK}{len(self._all) - 1}{_END}"

    def add_file(self, path: str) -> str:
        """Make a placeholder for the content of a file."""
        return self.add("…", file=path)

    def only(self, text: str) -> Placeholder | None:
        """The placeholder, if the text is one placeholder and nothing else."""
        if text[:1] != MARK or text[-1] != _END:
            return None
        digits = text[1:-1]
        if len(digits) < 10 and digits.isdecimal():
            return self.numbered(digits)
        return None

    def numbered(self, digits: str) -> Placeholder:
        number = int(digits)
        if number >= len(self._all):  # `eval` or `read` may have cut a placeholder in two and added digits.
            number = 0
        return self._all[number]

    def render(self, text: str) -> str:
        """The text as callers see it: if it has placeholders, an `Unknown` with each one as the line wrote it."""
        if MARK not in text:
            return text
        placeholder = self.only(text)
        if placeholder:
            return Unknown(placeholder.source)
        rendered = re.sub(PLACEHOLDER, lambda found: self.numbered(found[1]).source, text)
        return Unknown(rendered.replace(MARK, ""))

    def feeders(self, text: str) -> list[Command]:
        """The commands that print the unknown pieces of a text."""
        return [command for digits in re.findall(PLACEHOLDER, text) for command in self.numbered(digits).feeders]


def is_unresolved(word: str) -> bool:
    """Whether a word has an unknown piece or a wildcard, so that it may become any number of words."""
    return MARK in word or isinstance(word, Glob)


def flatten_feeders(commands: Iterable[Command]) -> tuple[Command, ...]:
    """These commands and all that feed them, as a value for `Command.fed_by`.

    A long list keeps one command for each program, and then only its two ends, so a pipeline is read in linear time.
    """
    by_argv: dict[tuple[str, ...], Command] = {}
    for command in commands:
        if command.fed_by:
            for feeder in command.fed_by:
                by_argv[feeder.argv] = feeder
            command = command._replace(fed_by=())
        if command.argv:
            by_argv[command.argv] = command
    feeders = tuple(by_argv.values())
    if len(feeders) > _MAX_FEEDERS:
        feeders = tuple({command.program: command for command in feeders}.values())
    if len(feeders) > _MAX_FEEDERS:
        start, end = _MAX_FEEDERS // 2, -_MAX_FEEDERS // 4
        downloads = tuple(command for command in feeders[start:end] if command.program in _DOWNLOADERS)
        feeders = feeders[:start] + downloads + feeders[end:]
    return feeders
