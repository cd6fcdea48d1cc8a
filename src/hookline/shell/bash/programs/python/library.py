"""What a few of Python's functions, methods and operators return. Each raises an error for what it cannot know."""

from __future__ import annotations

import ast
import operator
import posixpath
import re
import shlex
from collections.abc import Callable
from typing import Any

from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.programs.python.values import File, is_known, is_list, items, likely, text


def _join_path(*parts: Any) -> str:
    return posixpath.join(*map(text, parts or (".",)))


def _parent(path: str) -> str:
    if MARK in posixpath.basename(path):
        return UNKNOWN_TEXT
    if posixpath.basename(path) in (".", ".."):
        return posixpath.join(path, "..")
    return posixpath.dirname(path)


def _parents(path: str) -> tuple[str, ...]:
    return tuple(path.rsplit("/", count)[0] or "/" for count in range(1, _known(path).count("/") + 1))


def _known(value: Any) -> Any:
    if not is_known(value):
        raise ValueError
    return value


def _add(left: Any, right: Any) -> Any:
    if is_list(left) or is_list(right):
        return items(left) + items(right)
    if isinstance(left, str) and isinstance(right, str) and (left, right) != (UNKNOWN_TEXT, UNKNOWN_TEXT):
        return left + right
    return UNKNOWN_TEXT


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, int) or isinstance(right, int):
        return UNKNOWN_TEXT
    return _join_path(left, right)


def _percent_format(template: str, values: Any) -> str:
    remaining = iter(values if is_list(values) else (values,))
    return re.sub(r"%(\(\w+\))?[sd]", lambda found: text(next(remaining, None)), template)


def format_text(template: str, arguments: list[Any], keywords: dict[str, Any]) -> str:
    """`str.format`."""
    named = {str(position): value for position, value in enumerate(arguments)} | keywords
    remaining = iter(arguments)

    def field(found: re.Match[str]) -> str:
        if not found[1]:
            return text(next(remaining, None))
        return text(named.get(found[1]))

    return re.sub(r"\{([^{}]*)}", field, template)


def _contains(value: Any, container: Any) -> bool:
    """A list may have grown in place, so only a value that is there gives an answer."""
    if is_list(container) and _known(value) in container:
        return True
    if isinstance(container, Fixed):
        return _known(value) in map(_known, container.items)
    return bool(_known(value) in _known(container))


class Fixed:
    """The right side of `in`, when it is a list that no other code can have changed."""

    def __init__(self, value: Any) -> None:
        self.items = items(value)


def subscript(container: Any, key: Any) -> Any:
    if is_list(container) and UNKNOWN_TEXT not in container:
        return container[key]
    if isinstance(container, dict):
        return _from_json(container[key])
    return UNKNOWN_TEXT


def _from_json(value: Any) -> Any:
    if isinstance(value, list | float):
        return UNKNOWN_TEXT
    return value


def _get(table: dict[str, Any], key: Any, *default: Any) -> Any:
    if _known(key) not in table and default:
        return likely(default[0])
    return subscript(table, key)


def _compare(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: compare(_known(left), _known(right))


OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: _add,
    ast.Div: _divide,
    ast.Mod: _percent_format,
    ast.Eq: _compare(operator.eq),
    ast.Is: _compare(operator.eq),
    ast.NotEq: _compare(operator.ne),
    ast.IsNot: _compare(operator.ne),
    ast.In: _contains,
    ast.NotIn: lambda value, container: not _contains(value, container),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "str": text,
    "list": items,
    "tuple": items,
    "open": lambda path, *mode: File(text(path)),
    "os.fspath": text,
    "os.path.join": _join_path,
    "os.path.dirname": _parent,
    "pathlib.Path": _join_path,
    "shlex.split": lambda line: tuple(shlex.split(text(line))),
    "shlex.quote": lambda word: shlex.quote(text(word)),
    "shlex.join": lambda words: shlex.join(map(text, items(words))),
    "shutil.which": likely,  # The name runs the same program as its path.
    # A relative path names the same file as its absolute form.
    "os.path.abspath": text,
    "os.path.realpath": text,
    "os.path.normpath": text,
}
# The methods of strings, paths, dicts and files.
METHODS: dict[str, Callable[..., Any]] = {
    "split": lambda value, *separator: tuple(str.split(value, *separator)),
    "join": lambda separator, words: str.join(separator, map(text, items(words))),
    "strip": str.strip,
    "lower": str.lower,
    "joinpath": _join_path,
    "resolve": text,
    "absolute": text,
    "as_posix": text,
    "open": FUNCTIONS["open"],
    "read_text": FUNCTIONS["open"],
    "read": lambda file: File(file.path),
    "get": _get,
}
PATH_ATTRIBUTES: dict[str, Callable[[str], Any]] = {"parent": _parent, "parents": _parents}
# The list after each of these methods.
LIST_METHODS: dict[str, Callable[..., Any]] = {
    "append": lambda old, item: (*old, item),
    "extend": lambda old, more: old + items(more),
    "insert": lambda old, position, item: (*old[:position], item, *old[position:]),
}
