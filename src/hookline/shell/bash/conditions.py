"""Decides the tests whose result follows from the line alone.

That way `./tool.sh lint` is not reported as running the script's other branches. A test that is in any doubt gives
None, and then both branches are followed.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hookline.shell.bash.state import State, Status
from hookline.shell.bash.syntax import Quoted

_TEXT_COMPARISONS = {"=": operator.eq, "==": operator.eq, "!=": operator.ne}
_NUMBER_COMPARISONS = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def decide_test(state: State, argv: Sequence[str]) -> Status:
    """The result of `test`, `[` or `[[`."""
    if argv[0] == "((":
        return None
    words = argv[1:]
    if argv[0] != "test":
        words = words[:-1]  # The closing bracket.
    if not all(map(state.is_sure, words)):
        return None
    match words:
        case ["-z", text]:
            return text == ""
        case ["-n", text]:
            return text != ""
        case [left, op, right] if op in _TEXT_COMPARISONS:
            if argv[0] == "[[" and set(right) & set("*?[(\\"):  # The right side is a pattern.
                return None
            return bool(_TEXT_COMPARISONS[op](left, right))
        case [left, op, right] if op in _NUMBER_COMPARISONS and _is_number(left) and _is_number(right):
            return bool(_NUMBER_COMPARISONS[op](int(left), int(right)))
    return None


def _is_number(word: str) -> bool:
    """Whether it is a decimal number that fits in bash's integers. A leading zero may mean octal."""
    return word == "0" or (word.isascii() and word.isdigit() and word[0] != "0" and len(word) < 18)


def case_matches(state: State, subject: str, pieces: list[str]) -> Status:
    """Whether a pattern of `case`, given as its expanded pieces, matches the subject."""
    if pieces == ["*"] and not isinstance(pieces[0], Quoted):
        return True
    pattern = "".join(pieces)
    if not state.is_sure(subject) or not state.is_sure(pattern):
        return None
    has_quoted_wildcard = any(isinstance(piece, Quoted) and set(piece) & set("*?[") for piece in pieces)
    if has_quoted_wildcard or set(pattern) & set("[(\\"):  # `fnmatchcase` would read these differently from bash.
        return None
    if "*" in pattern or "?" in pattern:
        return fnmatchcase(subject, pattern)
    return subject == pattern
