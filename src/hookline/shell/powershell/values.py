"""The arguments of a PowerShell command, and how they are written in a POSIX line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias


class Expansion(str):
    """A part of a word that is already POSIX text, such as `"$name"`. Any other part is literal text."""

    __slots__ = ()


Word: TypeAlias = tuple[str, ...]
UNKNOWN: Word = (Expansion('"${…}"'),)


class Argument(NamedTuple):
    words: list[Word]
    """An array has several."""
    bare: str = ""
    """Its text, if it has no quotes or expansions."""
    block: str | None = None
    """For a script block, the translation of its commands."""
    table: dict[str, list[Word]] | None = None
    """For a hash table, its entries."""


class Translation(NamedTuple):
    """A command or an expression."""

    code: str
    values: list[Word] | None = None
    """What it gives, if that is known without running it."""

    def as_words(self) -> list[Word]:
        if self.values is None:
            return [output_of(self.code)]
        return self.values


def output_of(code: str) -> Word:
    if code.startswith("("):  # `$((` would start arithmetic.
        code = " " + code
    return (Expansion(f'"$({code})"'),)


def echo(words: list[Word]) -> Translation:
    return Translation(command("echo", map(quoted, words)), words)


def command(program: str, arguments: Iterable[str]) -> str:
    return " ".join([program, *arguments])


def unread(source: str) -> str:
    """A command that runs unknown text. A guard asks about it if the source holds the words that it looks for."""
    return f"echo {quoted((source,))} | eval {quoted(UNKNOWN)}"


def literal(word: Word) -> str | None:
    """The word's text, unless it has an expansion."""
    if any(isinstance(part, Expansion) for part in word):
        return None
    return "".join(word)


def quoted(word: Word) -> str:
    return "".join(map(_quoted_part, word)) or "''"


def _quoted_part(part: str) -> str:
    if isinstance(part, Expansion) or re.fullmatch(r"[-\w./:@%+,]*", part):
        return part
    return "'" + part.replace("'", "'\\''") + "'"


def with_slashes(word: Word) -> Word:
    """A Windows path as a POSIX one. The root of any drive becomes `/`."""
    parts = [part if isinstance(part, Expansion) else part.replace("\\", "/") for part in word]
    if parts and not isinstance(parts[0], Expansion):
        first = re.sub(r"^[A-Za-z]:(?=/)", "", parts[0])
        if first == "~" or first.startswith("~/"):
            return (Expansion('"$HOME"'), first[1:], *parts[1:])
        parts[0] = first
    return tuple(parts)


def path(word: Word) -> str:
    """A path for a cmdlet, which expands wildcards even if they are in quotes."""
    parts: list[str] = []
    for part in with_slashes(word):
        if isinstance(part, Expansion):
            parts.append(part)
        else:
            parts += [Expansion(piece) if piece in ("*", "?") else piece for piece in re.split(r"([*?])", part)]
    return quoted(tuple(parts))


def native(word: Word) -> str:
    """An argument for a program, or a variable's value. It is taken for a path if it has the look of one."""
    text = "".join(part for part in word if not isinstance(part, Expansion))
    if re.fullmatch(r"[-\w.~:@*?+=\\/]*", text):
        return path(word)
    if re.match(r"[A-Za-z]:\\|[.~]+\\", text):
        return quoted(with_slashes(word))
    return quoted(word)


def variable_name(name: str) -> str:
    """The POSIX name. PowerShell ignores case, so the environment's names are in capitals and the rest are not."""
    scope, _, name = name.lower().rpartition(":")
    if name in ("home", "userprofile"):
        return "HOME"
    if scope == "env" or name == "pwd":
        name = name.upper()
    if name == "_":
        return "psitem"
    return re.sub(r"(?a)\W|^(?=\d)", "_", name) or "_"
