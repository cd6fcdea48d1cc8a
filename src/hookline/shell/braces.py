"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

import re

from .state import State
from .syntax import Part, Quoted

_MAX_RANGE = 64
_RANGE = re.compile(r"(-?\d{1,9}|[A-Za-z])\.\.(-?\d{1,9}|[A-Za-z])(\.\.-?\d+)?")


def expand_braces(state: State, word: list[Part]) -> list[list[Part]]:
    tokens: list[Part] = []
    for part in word:
        tokens += filter(None, re.split(r"([{,}])", part)) if type(part) is str else [part]
    done, pending = [], [tokens]
    while pending:
        tokens = pending.pop()
        state.scope.spend(0.2 + len(tokens) / 20)
        if variants := _expand_one(state, tokens):
            pending += reversed(variants)
        else:
            done.append(tokens)
    return done


def _expand_one(state: State, tokens: list[Part]) -> list[list[Part]]:
    """Expand the first pair of braces that holds a list or a range."""
    opened: list[list[int]] = []  # For each open brace, its place and those of its commas.
    best: tuple[list[int], list[list[Part]]] | None = None
    for place, token in enumerate(tokens):
        if type(token) is not str:
            continue
        if token == "{":
            opened.append([place])
        elif token == "," and opened:
            opened[-1].append(place)
        elif token == "}" and opened:
            cuts = [*opened.pop(), place]
            state.scope.spend((place - cuts[0]) / 100)
            options = [tokens[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            if len(options) == 1:
                options = _range(state, options[0])
            if options and (best is None or cuts[0] < best[0][0]):
                best = cuts, options
    if best is None:
        return []
    cuts, options = best
    state.scope.spend(len(options) * len(tokens) / 100)
    return [[*tokens[: cuts[0]], *option, *tokens[cuts[-1] + 1 :]] for option in options]


def _range(state: State, tokens: list[Part]) -> list[list[Part]]:
    found = _RANGE.fullmatch(tokens[0]) if len(tokens) == 1 and type(tokens[0]) is str else None
    if not found or found[1].isalpha() != found[2].isalpha():
        return []
    letters = found[1].isalpha()
    first, last = (ord(end) if letters else int(end) for end in found.group(1, 2))
    if found[3] or abs(last - first) >= _MAX_RANGE:
        return [[Quoted(state.holes.new(f"{{{found[0]}}}"))]]
    padded = any(re.match(r"-?0\d", end) for end in found.group(1, 2))
    width = max(len(found[1]), len(found[2])) if padded else 0
    step = 1 if last >= first else -1
    return [[Quoted(chr(n) if letters else str(n).zfill(width))] for n in range(first, last + step, step)]
