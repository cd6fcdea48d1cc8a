"""Expands words as the shell would, leaving a hole for whatever the line does not fix."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .flow import subshell
from .holes import MARK, UNSEEN, upstream
from .model import Glob
from .scope import ARGUMENTS
from .state import Context, State
from .syntax import Arithmetic, Assignment, Parameter, Part, Quoted, Substitution, Word


class Splittable(str):
    """The result of an unquoted expansion."""

    __slots__ = ()


class ArrayWord(str):
    """`name=(a b)` as an argument of `declare` and its kin."""

    items: tuple[str, ...]


class Entry(str):
    """A value in an associative array."""

    key: str


def entries(items: Iterable[str]) -> tuple[str, ...] | None:
    """The values of `([key]=value …)`, if every key is known."""
    found: dict[str, Entry] = {}
    for item in items:
        key, equals, value = item[1:].partition("]=")
        if item[:1] != "[" or not equals or MARK in key:
            return None
        found[key] = Entry(value)
        found[key].key = key
    return tuple(found.values())


def fields(state: State, words: Iterable[Word | Assignment], context: Context) -> list[str]:
    """Expand words into arguments."""
    found: list[str] = []
    for word in words:
        if isinstance(word, str):
            found.append(word)
        elif isinstance(word, Assignment):
            found.append(_declaration(state, word, context))
        elif any(type(part) is str and "{" in part for part in word):
            from .braces import expand_braces

            for variant in expand_braces(state, word):
                found += _split(state, pieces(state, variant, context))
        else:
            found += _split(state, pieces(state, word, context))
    return found


def string(state: State, word: Word, context: Context) -> str:
    """Expand a word that is not split, such as an assignment's value."""
    if isinstance(word, str):
        return word
    expanded = pieces(state, word, context)
    text = "".join([" " if piece is None else piece for piece in expanded])
    return Glob(text) if Glob in map(type, expanded) else text


def pieces(state: State, parts: list[Part], context: Context) -> list[str | None]:
    """Expand each part. The type of a piece says how it was quoted, and None divides the items of `"$@"`."""
    found: list[str | None] = []
    for part in parts:
        if isinstance(part, str):
            if not found and type(part) is str and part.startswith("~"):
                found += _tilde(state, part, alone=len(parts) == 1)
            else:
                found.append(part)
        elif isinstance(part, Parameter):
            found += _parameter(state, part, context)
        elif isinstance(part, Substitution):
            output = _substitution(state, part, context)
            found.append(Quoted(output) if part.quoted else Splittable(output))
        else:
            found.append(Quoted(_arithmetic(state, part, context)))
    return found


def split_words(state: State, text: str) -> tuple[str, ...]:
    """The words of a text, as `IFS` divides it."""
    return tuple(filter(None, _chunks(state, text)))


def _split(state: State, expanded: list[str | None]) -> list[str]:
    found: list[str] = []
    field: str | None = None
    wild = False
    for piece in expanded:
        chunks = _chunks(state, piece) if type(piece) is Splittable else (piece,)
        for chunk in chunks:
            if chunk is not None:
                field = (field or "") + chunk
                wild = wild or (type(chunk) is not Quoted and ("*" in chunk or "?" in chunk or "[" in chunk))
            elif field is not None:
                found.append(_finished(field, wild))
                field, wild = None, False
    if field is not None:
        found.append(_finished(field, wild))
    return found


def _finished(field: str, wild: bool) -> str:
    return Glob(field) if wild and ("*" in field or "?" in field or "]" in field) else field


def _chunks(state: State, text: str) -> list[str | None]:
    separators = state.scope.text("IFS")
    if separators is None or MARK in separators:
        separators = " \t\n"
    chunks: list[str | None] = []
    for chunk in re.split(f"[{re.escape(separators)}]", text) if separators else [text]:
        chunks += (None, chunk) if chunk else (None,)
    state.scope.spend(len(chunks) / 20)
    return chunks[1:]


def _declaration(state: State, assignment: Assignment, context: Context) -> str:
    head = assignment.name + ("+=" if assignment.append else "=")
    if assignment.items is None:
        value = string(state, assignment.value, context)
        return head + (value if assignment.index is None else UNSEEN)
    items = tuple(fields(state, assignment.items, context))
    word = ArrayWord(f"{head}({' '.join(items)})")
    word.items = items
    return word


def _tilde(state: State, text: str, alone: bool) -> list[str]:
    prefix, slash, rest = text.partition("/")
    if not (slash or alone):
        return [text]
    name = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}.get(prefix)
    return [Quoted((name and state.scope.text(name)) or state.holes.new(prefix)), slash + rest]


def _parameter(state: State, node: Parameter, context: Context) -> list[str | None]:
    items, many = _lookup(state, node, context)
    if node.op or node.prefix or node.operand:
        from .operators import apply_operator, fallback

        if (alternative := fallback(state, node, items, context)) is not None:
            return alternative
        items = apply_operator(state, node, items, many, context)
    quoting = Quoted if node.quoted else Splittable
    if items is None:
        return [quoting(state.holes.new(node.source))]
    if len(items) == 1 and (hole := state.holes.whole(items[0])):
        return [quoting(state.holes.new(node.source, hole.feeders, hole.file))]
    if not many or (node.quoted and (node.name == "*" or node.index == ["*"])):
        joiner = state.scope.text("IFS") if many else None
        items = items if len(items) == 1 else ((" " if joiner is None else joiner[:1]).join(items),)
    found: list[str | None] = []
    for item in items:
        state.scope.spend(0.05 + len(item) / 500)
        found += (None, item if isinstance(item, Glob) else quoting(item))
    return found[1:]


def _lookup(state: State, node: Parameter, context: Context) -> tuple[tuple[str, ...] | None, bool]:
    """The items that a parameter names, and whether it names a whole list."""
    name = node.name
    if name in ("@", "*"):
        return state.scope.items(ARGUMENTS), True
    if name.isdigit() and name != "0" and len(name) < 10:
        return _item(state.scope.items(ARGUMENTS), int(name) - 1), False
    if name == "#":
        items = state.scope.items(ARGUMENTS)
        return (str(len(items)),) if items is not None and all(map(state.is_sure, items)) else None, False
    items = state.scope.items(name)
    if node.index is None:
        return items and items[:1], False
    index = string(state, node.index, context)
    if index in ("@", "*"):
        return items, True
    if items and isinstance(items[0], Entry):
        state.scope.spend(len(items) / 100)
        keyed = {item.key: str(item) for item in items if isinstance(item, Entry)}
        return (keyed[index],) if index in keyed and len(keyed) == len(items) else None, False
    return _item(items, int(index)) if index.isdecimal() and len(index) < 10 else None, False


def _item(items: tuple[str, ...] | None, index: int) -> tuple[str, ...] | None:
    # An unknown word or a wildcard may be any number of items, so the list may be longer than it looks.
    if items is None or (index >= len(items) and any(MARK in item or isinstance(item, Glob) for item in items)):
        return None
    return items[index : index + 1]


def _substitution(state: State, node: Substitution, context: Context) -> str:
    start, branches = len(state.commands), state.branches
    printed: list[str] = []
    inner = context.but(stdout=printed, redirects=())
    if node.kind == ">":
        inner = inner.but(stdin=UNSEEN)
    subshell(state, lambda: state.walk(state, node.body, inner))
    feeders = upstream(state.commands[start:])
    output = "".join(printed)
    if node.kind != "$":
        path = state.holes.new(node.source, feeders)
        state.written[path] = output
        return path
    if state.branches != branches:
        # Only some of it is printed. In `which x || echo ~/bin/x` it matters little which.
        output = printed[0] if len({piece.rpartition("/")[2] for piece in printed}) == 1 else UNSEEN
    output = output.rstrip("\n")
    hole = state.holes.whole(output)
    if hole or UNSEEN in output or not output:
        return state.holes.new(node.source, feeders, hole.file if hole else None)
    return state.guess(output)


def _arithmetic(state: State, node: Arithmetic, context: Context) -> str:
    forget_arithmetic(state, string(state, node.parts, context))
    return state.holes.new(node.source)


def forget_arithmetic(state: State, expression: str) -> None:
    """Arithmetic is not worked out, so any variable that it may assign becomes unknown."""
    if "=" in expression or "++" in expression or "--" in expression:
        for name in re.findall(r"[A-Za-z_]\w*", expression):
            state.scope.set(name, None)
