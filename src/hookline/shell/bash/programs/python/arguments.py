"""What `argparse` makes of a program's arguments. A real parser is built from the program's literal declarations."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.programs.python.values import Name, is_list

_ACTIONS = ("store", "store_true", "store_false", "store_const", "append", "count")
_KEPT_OPTIONS = ("action", "nargs", "dest", "default", "const")
_TEXT_TYPES = (Name("str"), Name("pathlib.Path"))


class _SilentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


class Parser:
    """An `ArgumentParser`, one of its groups, or its set of subcommands."""

    def __init__(self, real: Any = None, root: Parser | None = None) -> None:
        self._real: Any = real or _SilentParser(add_help=False)
        self._root = root or self
        self._is_complete = True  # every declaration was understood

    def declare(self, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Follow a call of one of its methods, and return the result."""
        try:
            return self._declare(method, arguments, keywords)
        except (argparse.ArgumentError, TypeError, ValueError, LookupError, AttributeError):
            self._root._is_complete = False
            return UNKNOWN_TEXT

    def _declare(self, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if any(MARK in name for name in arguments if isinstance(name, str)) and method != "add_argument_group":
            raise ValueError
        if method == "add_argument":
            self._real.add_argument(*arguments, **_options(keywords))
        elif method == "set_defaults":
            self._real.set_defaults(**keywords)
        elif method == "add_subparsers":
            return Parser(self._real.add_subparsers(dest=keywords.get("dest", argparse.SUPPRESS)), self._root)
        elif method == "add_parser":
            real = self._real.add_parser(arguments[0], aliases=keywords.get("aliases", ()), add_help=False)
            return Parser(real, self._root)
        elif method in ("add_argument_group", "add_mutually_exclusive_group"):
            return self
        return UNKNOWN_TEXT

    def parse(self, words: list[str]) -> dict[str, Any] | None:
        """The value of each option, or None if that cannot be known."""
        if not self._root._is_complete or not _has_known_options(words):
            return None
        try:
            found = vars(self._real.parse_args(words))
        except (argparse.ArgumentError, TypeError, ValueError, AttributeError):
            return None
        return {name: tuple(value) if isinstance(value, list) else value for name, value in found.items()}


def _options(keywords: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in keywords.items() if name in _KEPT_OPTIONS}
    if options.get("action", "store") not in _ACTIONS:
        raise ValueError
    if is_list(options.get("default")):
        options["default"] = list(options["default"])
    if "type" in keywords and keywords["type"] not in _TEXT_TYPES:
        options["type"] = lambda word: UNKNOWN_TEXT
    return options


def _has_known_options(words: list[str]) -> bool:
    """An unknown word may be an option, unless it follows one and so is most likely its value."""
    for previous, word in zip(["", *words], words, strict=False):
        if word.startswith(MARK) and not previous.startswith("-"):
            return False
    return True
