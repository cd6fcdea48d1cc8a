"""What the readers of Python and JavaScript are given, and what they find."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class TooMuchWork(Exception):
    """The program cannot be followed within the reader's limit on steps."""


class Program(NamedTuple):
    text: str
    path: str
    """Empty for a program that is written in the line."""
    interpreter: str
    argv: list[str]
    cwd: str | None
    modules: dict[str, tuple[str, str]]
    """The path and the text of each module beside it that may start commands, by the name that it imports."""
    load_settings: Callable[[str], dict[str, Any] | None]


class Subprocess(NamedTuple):
    command: str | tuple[str, ...]
    """A shell line or an argv."""
    folder: str | None
    """None if it runs where the program does."""
    is_sure: bool
    """It runs unless something fails first."""


class Findings(NamedTuple):
    subprocesses: list[Subprocess]
    output: str | None = None
    """The one line that the program prints, if that is known."""
