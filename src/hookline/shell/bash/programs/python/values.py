"""What is known about the values in a Python program.

A string or a path is a `str` that may have placeholders, a list is a `tuple`, and a value about which nothing is
known is `UNKNOWN_TEXT`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT

Values: TypeAlias = list[Any]
"""Each value that an expression may have."""
Variables: TypeAlias = dict[str, Values]

UNKNOWN: Values = [UNKNOWN_TEXT]
_MAX_VALUES = 16
_MAX_LENGTH = 10_000


class Name(NamedTuple):
    """Something that is built in or imported from a library, by its full name."""

    dotted: str


class Likely(str):
    """Text that is good enough for a command, but that must not decide a branch."""


class File(NamedTuple):
    """An open file, or its content."""

    path: str


class Frame:
    """The variables of a module, of a class, or of one call of a function."""

    def __init__(self, outer: Frame | None = None) -> None:
        self.outer = outer
        self.variables: Variables = {}
        self.returned: Values = []
        self.may_have_returned = False

    def find(self, name: str) -> Values | None:
        return self.owner_of(name).variables.get(name)

    def owner_of(self, name: str) -> Frame:
        """The frame that has this variable."""
        if name in self.variables or not self.outer:
            return self
        return self.outer.owner_of(name)


class Function:
    def __init__(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame) -> None:
        self.node = node
        self.frame = frame  # where it is defined
        self.owner: Frame | None = None  # the class that it is a method of


def either(values: Iterable[Any]) -> Values:
    """Without repeats. Of too many, the first and the last stay: often a command with no options, and with all."""
    unique: Values = []
    for value in values:
        if value not in unique:
            unique.append(value)
    if len(unique) > _MAX_VALUES:
        del unique[_MAX_VALUES // 2 : -_MAX_VALUES // 2]
    return unique


def combine(function: Callable[..., Any], *arguments: Values) -> Values:
    """Apply the function to each combination of values. If it cannot take one, that result is unknown."""
    combinations: Values = [()]
    for values in arguments:
        combinations = either((*start, value) for start, value in product(combinations, values))
    return either(_apply(function, combination) for combination in combinations)


def _apply(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        result = function(*arguments)
    except (TypeError, ValueError, LookupError, AttributeError):
        return UNKNOWN_TEXT
    if isinstance(result, str | tuple) and len(result) > _MAX_LENGTH:
        return UNKNOWN_TEXT
    return result


def is_list(value: Any) -> bool:
    return type(value) is tuple


def is_known(value: Any) -> bool:
    """Whether it may decide a branch. A list or a dict may not, since other code can change it in place."""
    if isinstance(value, str):
        return MARK not in value and not isinstance(value, Likely)
    return value is None or isinstance(value, int)


def likely(value: Any) -> Any:
    """The value, in a form that decides no branch."""
    if isinstance(value, str):
        return Likely(value)
    if is_known(value):
        return UNKNOWN_TEXT
    return value


def truth(values: Values) -> bool | None:
    """None if it may be either."""
    outcomes = {bool(value) for value in values}
    if len(outcomes) == 1 and all(map(is_known, values)):
        return outcomes.pop()
    return None


def text(value: Any) -> str:
    if isinstance(value, str | int):
        return str(value)
    return UNKNOWN_TEXT


def items(value: Any) -> tuple[Any, ...]:
    """The items of a list. One unknown item stands for those of anything else."""
    if is_list(value):
        return tuple(value)
    return (UNKNOWN_TEXT,)


def merged(outcomes: list[Variables]) -> Variables:
    """The variables where several branches meet."""
    result: Variables = {}
    for variables in outcomes:
        for name, values in variables.items():
            if result.setdefault(name, values) is not values:
                result[name] = either(result[name] + values)
    return result
