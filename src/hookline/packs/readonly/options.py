"""Splits a command's words into options and operands. Only the exact options in the program's row are accepted."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from hookline.packs.readonly.programs import Program
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.syntax import Wildcard

# Whatever the shell makes of `--include=*.py`, it is still that option.
_FILE_FILTERS = ("--include=", "--exclude=", "--exclude-dir=")


class Given:
    def __init__(self) -> None:
        self.options: dict[str, list[str]] = {}  # each with its values
        self.operands: list[str] = []
        self.late_words: list[str] = []  # the options and values after an operand

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.options.get(name, ())]


@cache
def table(options: str) -> dict[str, str]:
    """Each option's name, with "" if it takes no value, and otherwise with "=" or "=?"."""
    return {name: sign + mark for name, sign, mark in (option.partition("=") for option in options.split())}


def split(program: Program, words: Sequence[str]) -> Given:
    given = Given()
    known = table(program.options)
    rest = iter(words)
    for word in rest:
        if word == "-" or not word.startswith("-"):
            given.operands.append(word)
            continue
        if given.operands and not program.mixes:
            raise NotApproved(f"`{word}` follows an operand, where some systems take it for a file")
        if word == "--":
            given.operands += rest
            break
        if isinstance(word, Wildcard) and not word.startswith(_FILE_FILTERS):
            raise NotApproved(f"the option `{word}` has a wildcard")
        for name, value in _options_in(word, known):
            if value is None:
                value = _next_value(name, rest)
            given.options.setdefault(name, []).append(value)
            if given.operands:
                given.late_words += [word, value]
    return given


def _options_in(word: str, known: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """The options in one word, with their values. The value is None if it is the next word."""
    if "-NUM" in known and re.fullmatch(r"-[0-9]+", word):
        yield "-NUM", word[1:]
    elif word.startswith("--"):
        name, has_value, value = word.partition("=")
        if name not in known or (has_value and not known[name]):
            raise NotApproved(f"the option `{word}` is not on the list")
        yield name, None if known[name] == "=" and not has_value else value
    else:
        for position, letter in enumerate(word[1:], 2):
            name, value = f"-{letter}", word[position:]
            if name not in known:
                raise NotApproved(f"the option `{name}` is not on the list")
            if known[name]:
                yield name, None if known[name] == "=" and not value else value
                return
            yield name, ""


def _next_value(name: str, rest: Iterator[str]) -> str:
    """In another version of the program, the option may take no value. So the value must not look like an option."""
    value = next(rest, None)
    if value is None or isinstance(value, Wildcard) or re.match(r"-(?![0-9]+\Z).", value, re.DOTALL):
        raise NotApproved(f"`{name}` has no plain value")
    return value
