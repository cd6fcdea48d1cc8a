"""The operators of `${…}`: defaults, trimming, replacement and slices. A result of None means that it is unknown."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import TypeAlias

from hookline.shell.bash.flow import maybe
from hookline.shell.bash.placeholders import MARK, is_unresolved
from hookline.shell.bash.scope import KeyedItem
from hookline.shell.bash.state import State
from hookline.shell.bash.syntax import Parameter, Piece, Quoted, Splittable, as_expanded

_Items: TypeAlias = tuple[str, ...] | None
_CASE_CHANGES = {"^^": str.upper, ",,": str.lower}
# The modifiers of zsh, as in `${file:t:r}`.
_MODIFIERS: dict[str, Callable[[str], str]] = {
    "h": lambda path: posixpath.dirname(path.rstrip("/") or "/") or ".",
    "t": lambda path: posixpath.basename(path.rstrip("/")),
    "r": lambda path: re.sub(r"\.[^./]*$", "", path),
    "a": posixpath.normpath,  # zsh also makes it absolute, which names the same file.
    "A": posixpath.normpath,
    "l": str.lower,
    "u": str.upper,
}
_MAX_EDITED_LENGTH = 1000  # Trimming tries every length, so it is slow on a long value.


def chooses_a_value(node: Parameter) -> bool:
    """Whether it is `${x:-word}`, `${x:=word}` or `${x:+word}`, with or without the colon."""
    return node.op.endswith(("-", "=", "+")) and not node.prefix


def operand_if_chosen(
    state: State, node: Parameter, items: _Items, expand_operand: Callable[[], list[Piece]]
) -> list[Piece] | None:
    """For an operator that chooses a value: what it gives, or None if that is the variable's own value."""
    is_default = not node.op.endswith("+")  # The operand is used if the variable is missing, not if it is there.
    value = "".join(items or ())
    if items is not None and not state.placeholders.only(value):
        missing = not items or (node.op.startswith(":") and not value)
        if missing == is_default:
            return _use_operand(state, node, expand_operand(), is_guess=False)
        if is_default:
            return None
        return [as_expanded("", node.quoted)]
    if items and is_default:  # The line set it to something unknown, which may be empty.
        maybe(state, expand_operand)
        return None
    if not node.operand:
        return None
    # The agent's environment may set the variable, but the operand is what the line has in mind.
    return _use_operand(state, node, expand_operand(), is_guess=True)


def _use_operand(state: State, node: Parameter, pieces: list[Piece], is_guess: bool) -> list[Piece]:
    text = "".join(piece or " " for piece in pieces if piece != "")
    if is_guess:
        state.guess(text)
    if node.op.endswith("="):
        state.scope.set(node.name, (text,))
    if node.quoted:
        return [piece and Quoted(piece) for piece in pieces] or [Quoted()]
    return [Splittable(piece) if type(piece) is str else piece for piece in pieces]


def apply(state: State, node: Parameter, items: _Items, is_list: bool, operand: str) -> _Items:
    """Apply any operator that does not choose a value."""
    if node.op.endswith("?"):  # `${x:?message}` ends the shell unless the variable is set.
        if node.prefix:
            return None
        return items or None
    if items is None or MARK in operand:
        return None
    if node.prefix == "!" and not node.op and not operand:
        return _keys_or_indirect(state, items, is_list)
    if is_list and not node.prefix and not node.op:
        span = _span(operand)
        if span:
            return _slice_list(state, node, items, span)
    if any(map(is_unresolved, items)):
        return None
    results = _results(node, items, is_list, operand)
    if results is not None and not all(map(state.is_sure, items)):  # What is made from a guess is a guess too.
        state.guess(" ".join(results))
        if not all(results):
            return None
    return results


def _keys_or_indirect(state: State, items: tuple[str, ...], is_list: bool) -> _Items:
    """`${!array[@]}` gives the keys of an array, and `${!x}` the variable that `x` names."""
    if not items:
        return None
    if is_list:
        keys = tuple(item.key for item in items if isinstance(item, KeyedItem))
        if len(keys) == len(items):
            return keys
    elif items[0].isidentifier() and not any(map(is_unresolved, items)):
        return state.scope.items(items[0])
    return None


def _slice_list(state: State, node: Parameter, items: tuple[str, ...], span: slice) -> _Items:
    if node.name in ("@", "*"):  # In a slice of the arguments, `$0` is the first.
        items = (state.scope.text("0") or "bash", *items)
    return items[span]


def _results(node: Parameter, items: tuple[str, ...], is_list: bool, operand: str) -> _Items:
    """The length, or each item after its edit."""
    if node.prefix == "#":
        if is_list:
            return (str(len(items)),)
        return (str(len("".join(items))),)
    if node.prefix:
        return None
    if any(isinstance(part, Quoted) and set(part) & set("*?[/") for part in node.operand):
        return None  # The expanded operand does not say which of these were quoted.
    results = []
    for item in items:
        edited = _edit(item, node.op, operand)
        if edited is None:
            return None
        results.append(edited)
    return tuple(results)


def _span(operand: str) -> slice | None:
    """The slice that `:OFFSET` or `:OFFSET:LENGTH` stands for."""
    found = re.fullmatch(r":(\d{1,9})(?::(\d{1,9}))?", operand)
    if not found:
        return None
    offset = int(found[1])
    if found[2]:
        return slice(offset, offset + int(found[2]))
    return slice(offset, None)


def _edit(value: str, op: str, operand: str) -> str | None:
    if not op:
        span = _span(operand)
        if span is None:
            return _modify(value, operand)
        return value[span]
    if op in _CASE_CHANGES and not operand:
        return _CASE_CHANGES[op](value)
    if len(value) + len(operand) > _MAX_EDITED_LENGTH:
        return None
    if "(" in operand or "[:" in operand or "[^" in operand:  # `fnmatchcase` does not know these forms.
        return None
    if op in ("/", "//"):
        return _replace(value, operand, everywhere=op == "//")
    if op[0] in "#%":
        return _trim(value, op, operand)
    return None


def _modify(value: str, operand: str) -> str | None:
    """Apply modifiers such as `:h`."""
    before, *letters = operand.split(":")
    if before or not set(letters) <= _MODIFIERS.keys():
        return None
    if "h" in letters and {"a", "A"} & set(letters) and not value.startswith("/"):  # It depends on the folder.
        return None
    for letter in letters:
        value = _MODIFIERS[letter](value)
    return value


def _replace(value: str, operand: str, everywhere: bool) -> str | None:
    """`${x/old/new}`, where both are plain text."""
    old, _, new = operand.partition("/")
    if not old or set(operand) & set("*?[&"):
        return None
    if everywhere:
        return value.replace(old, new)
    return value.replace(old, new, 1)


def _trim(value: str, op: str, pattern: str) -> str:
    """`#` removes the shortest start that matches and `##` the longest. `%` and `%%` do the same with the end."""
    cuts = list(range(len(value) + 1))
    if op in ("##", "%"):
        cuts.reverse()
    for cut in cuts:
        start, end = value[:cut], value[cut:]
        if op[0] == "#" and fnmatchcase(start, pattern):
            return end
        if op[0] == "%" and fnmatchcase(end, pattern):
            return start
    return value
