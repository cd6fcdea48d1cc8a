"""Settles the tests that the line alone decides, so that `./tool.sh lint` is not blamed for the script's other arms.

Anything in doubt is left open, and then both branches are followed.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fnmatch import fnmatchcase

from .state import State, Status
from .syntax import Quoted

_TEXT = {"=": operator.eq, "==": operator.eq, "!=": operator.ne}
_NUMBERS = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def decide(state: State, argv: Sequence[str]) -> Status:
    """The result of `test`, `[` or `[[`."""
    words = argv[1:] if argv[0] == "test" else argv[1:-1]
    if argv[0] == "((" or not all(map(state.is_sure, words)):
        return None
    if len(words) == 2 and words[0] in ("-z", "-n"):
        return bool(words[1]) == (words[0] == "-n")
    if len(words) != 3:
        return None
    left, op, right = words
    if op in _TEXT and not (argv[0] == "[[" and set(right) & set("*?[(\\")):
        return bool(_TEXT[op](left, right))
    if op in _NUMBERS and all(map(_is_number, (left, right))):
        return bool(_NUMBERS[op](int(left), int(right)))
    return None


def _is_number(word: str) -> bool:
    return word == "0" or (word.isascii() and word.isdigit() and word[0] != "0" and len(word) < 18)


def matches(state: State, subject: str, pattern: list[str]) -> Status:
    """Whether a pattern of `case`, given in pieces, matches."""
    if pattern == ["*"] and not isinstance(pattern[0], Quoted):
        return True
    text = "".join(pattern)
    quoted_wildcard = any(isinstance(piece, Quoted) and set(piece) & set("*?[") for piece in pattern)
    if quoted_wildcard or set(text) & set("[(\\") or not (state.is_sure(subject) and state.is_sure(text)):
        return None
    return fnmatchcase(subject, text) if "*" in text or "?" in text else subject == text
