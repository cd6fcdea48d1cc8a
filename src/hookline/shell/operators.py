"""The operators of `${…}`: defaults, trimming, replacement and slices."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from .expand import Entry, Splittable, pieces, string
from .flow import maybe
from .holes import MARK
from .model import Glob
from .state import Context, State
from .syntax import Parameter, Quoted

_CASES = {"^^": str.upper, ",,": str.lower}
_MAX_TRIMMED = 1000  # Trimming tries every length.


def fallback(state: State, node: Parameter, items: tuple[str, ...] | None, context: Context) -> list[str | None] | None:
    """For `${x:-word}`, `${x:=word}` and `${x:+word}`: the word, if it is what they give."""
    op = node.op.lstrip(":")
    if op not in ("-", "=", "+") or node.prefix:
        return None
    value = "".join(items or ())
    missing = not items or (node.op[0] == ":" and not value)
    unknown = items is None or state.holes.whole(value) is not None
    if not unknown and missing == (op == "+"):
        return [Quoted() if node.quoted else Splittable()] if op == "+" else None
    if items and unknown and op != "+":
        maybe(state, lambda: pieces(state, node.operand, context))
        return None
    if unknown and not node.operand:
        return None
    found = pieces(state, node.operand, context)
    text = "".join(piece or " " for piece in found if piece != "")
    if unknown:  # The environment may set it, but the default is what the line has in mind.
        state.guess(text)
    if op == "=":
        state.scope.set(node.name, (text,))
    if node.quoted:
        return [piece and Quoted(piece) for piece in found] or [Quoted()]
    return [Splittable(piece) if type(piece) is str else piece for piece in found]


def apply_operator(
    state: State, node: Parameter, items: tuple[str, ...] | None, many: bool, context: Context
) -> tuple[str, ...] | None:
    if node.op.endswith(("-", "=", "+")) and not node.prefix:
        return items
    operand = string(state, node.operand, context)
    if node.op.endswith("?"):
        return None if node.prefix else items or None
    if items is None or MARK in operand:
        return None
    if many and not node.prefix and not node.op and (span := _span(operand)):
        return ((state.scope.text("0") or "bash", *items) if node.name in ("@", "*") else items)[span]
    if many and node.prefix == "!" and items and not (node.op or operand):
        keys = tuple(item.key for item in items if isinstance(item, Entry))
        return keys if len(keys) == len(items) else None
    if any(MARK in item or isinstance(item, Glob) for item in items):
        return None
    results: list[str | None]
    if node.prefix == "!" and not (many or node.op or operand):
        return state.scope.items(items[0]) if items and items[0].isidentifier() else None
    if node.prefix:
        results = [str(len(items) if many else len("".join(items))) if node.prefix == "#" else None]
    elif any(isinstance(piece, Quoted) and set(piece) & set("*?[/") for piece in node.operand):
        return None  # Which wildcards were quoted has been lost.
    else:
        results = [_edit(item, node.op, operand) for item in items]
    known = tuple(result for result in results if result is not None)
    if len(known) < len(results):
        return None
    if not all(map(state.is_sure, items)):
        state.guess(" ".join(known))
        return known if all(known) else None
    return known


def _span(operand: str) -> slice | None:
    found = re.fullmatch(r":(\d{1,9})(?::(\d{1,9}))?", operand)
    return slice(int(found[1]), int(found[1]) + int(found[2]) if found[2] else None) if found else None


def _edit(value: str, op: str, operand: str) -> str | None:
    if not op:
        return value[span] if (span := _span(operand)) else None
    if op in _CASES and not operand:
        return _CASES[op](value)
    if len(value) + len(operand) > _MAX_TRIMMED or "(" in operand or "[:" in operand or "[^" in operand:
        return None
    if op in ("/", "//"):
        old, _, new = operand.partition("/")
        return None if not old or set(operand) & set("*?[&") else value.replace(old, new, 1 if op == "/" else -1)
    if op[0] not in "#%":
        return None
    cuts = range(len(value) + 1)
    for cut in cuts if op in ("#", "%%") else reversed(cuts):
        removed, kept = (value[:cut], value[cut:]) if op[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(removed, operand):
            return kept
    return value
