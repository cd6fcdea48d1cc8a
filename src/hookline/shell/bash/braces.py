"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from hookline.shell.bash.state import State
from hookline.shell.bash.syntax import Part, Quoted

_MAX_RANGE = 1024
_RANGE = re.compile(r"(-?\d{1,9}|[A-Za-z])\.\.(-?\d{1,9}|[A-Za-z])(?:\.\.(-?\d{1,9}))?")


def expand_braces(state: State, word: list[Part]) -> list[list[Part]]:
    """The words that one word with braces stands for, in order."""
    finished, pending = [], [_tokens(word)]
    while pending:
        tokens = pending.pop()
        state.scope.spend(0.2 + len(tokens) / 20)
        variants = _expand_first_pair(state, tokens)
        if variants:
            pending += reversed(variants)
        else:
            finished.append(tokens)
    return finished


def _tokens(word: list[Part]) -> list[Part]:
    """The parts of a word, with each unquoted brace and comma as a part of its own."""
    tokens: list[Part] = []
    for part in word:
        if type(part) is str:
            tokens += filter(None, re.split(r"([{,}])", part))
        else:
            tokens.append(part)
    return tokens


def _brace_pairs(tokens: list[Part]) -> Iterator[list[int]]:
    """For each pair of braces: the positions of its `{`, its commas and its `}`."""
    still_open: list[list[int]] = []
    for position, token in enumerate(tokens):
        if type(token) is not str:
            continue
        if token == "{":
            still_open.append([position])
        elif token == "," and still_open:
            still_open[-1].append(position)
        elif token == "}" and still_open:
            yield [*still_open.pop(), position]


def _expand_first_pair(state: State, tokens: list[Part]) -> list[list[Part]]:
    """Expand the leftmost pair of braces that holds a list or a range."""
    start = end = len(tokens)
    options: list[list[Part]] = []
    for cuts in _brace_pairs(tokens):
        state.scope.spend((cuts[-1] - cuts[0]) / 100)
        between = [tokens[left + 1 : right] for left, right in pairwise(cuts)]
        if len(between) == 1:
            between = _range(state, between[0])
        if between and cuts[0] < start:
            start, end, options = cuts[0], cuts[-1], between
    state.scope.spend(len(options) * len(tokens) / 100)
    return [[*tokens[:start], *option, *tokens[end + 1 :]] for option in options]


def _range(state: State, tokens: list[Part]) -> list[list[Part]]:
    """The items of `1..3` or `a..c`. A long range is one unknown item."""
    if len(tokens) != 1 or type(tokens[0]) is not str:
        return []
    found = _RANGE.fullmatch(tokens[0])
    if not found:
        return []
    first, last, step = found.groups()
    if first.isalpha() != last.isalpha():
        return []
    to_number = ord if first.isalpha() else int
    numbers = _from_to(to_number(first), to_number(last))
    numbers = numbers[:: abs(int(step or "1")) or 1]
    if len(numbers) > _MAX_RANGE:
        return [[Quoted(state.placeholders.add("{" + found[0] + "}"))]]
    if first.isalpha():
        return [[Quoted(chr(number))] for number in numbers]
    width = 0
    if re.match(r"-?0\d", first) or re.match(r"-?0\d", last):  # `{01..10}` pads with zeros.
        width = max(len(first), len(last))
    return [[Quoted(str(number).zfill(width))] for number in numbers]


def _from_to(first: int, last: int) -> range:
    if first <= last:
        return range(first, last + 1)
    return range(first, last - 1, -1)
