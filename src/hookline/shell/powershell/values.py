"""The arguments and results of PowerShell commands."""

from __future__ import annotations

import re

from hookline.base.quick_typing import NamedTuple
from hookline.shell.translation import Word, command, environment_name, output_of, quoted


class Declared(NamedTuple):
    """A parameter that a function, script or script block declares."""

    name: str
    is_switch: bool
    default: list[Word]


class Argument(NamedTuple):
    words: list[Word]
    """An array has several."""
    bare: str = ""
    """Its text, if it has no quotes or expansions."""
    block: str | None = None
    """For a script block, the translation of its commands."""
    declared: tuple[Declared, ...] = ()
    """For a script block, its parameters."""
    table: dict[str, list[Word]] | None = None
    """For a hash table, its entries."""


class Translation(NamedTuple):
    """A command or an expression."""

    code: str
    values: list[Word] | None = None
    """What it gives, if that is known without running it."""

    def as_words(self) -> list[Word]:
        if not self.values:
            return [output_of(self.code)]
        return self.values


def echo(words: list[Word]) -> Translation:
    return Translation(command("echo", map(quoted, words)), words)


def program_words(arguments: list[Argument]) -> list[Word]:
    """The words that a program gets. The scanner makes two arguments of `-p:Name=value`, and here it is one again."""
    words: list[Word] = []
    start: Word = ()
    for argument in arguments:
        if not start and re.fullmatch(r"-\w+:", argument.bare):
            start = (argument.bare,)
        else:
            words += [(*start, *word) for word in argument.words]
            start = ()
    if start:
        words.append(start)
    return words


def variable_name(name: str) -> str:
    """The POSIX name. PowerShell ignores case, so the environment's names are in capitals and the rest are not."""
    scope, _, name = name.lower().rpartition(":")
    if scope == "env" or name in ("pwd", "home"):
        return environment_name(name)
    if name == "_":
        return "psitem"
    return re.sub(r"(?a)\W|^(?=\d)", "_", name) or "_"
