"""Expands words as the shell would, with a placeholder for whatever cannot be known from the line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from hookline.shell.bash.flow import subshell
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT, flatten_feeders, is_unresolved
from hookline.shell.bash.scope import ARGUMENTS, KeyedItem
from hookline.shell.bash.state import Context, State
from hookline.shell.bash.syntax import (
    Assignment,
    Parameter,
    Part,
    Piece,
    Quoted,
    Splittable,
    Substitution,
    Word,
    as_expanded,
)
from hookline.shell.model import Glob

_DEFAULT_SEPARATORS = " \t\n"
_TILDE_VARIABLES = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}


class ArrayWord(str):
    """`name=(a b)` as an argument of `declare`, `export` or the like."""

    items: tuple[str, ...]


def expand_words(state: State, words: Iterable[Word | Assignment], context: Context) -> list[str]:
    """Expand words into arguments."""
    argv: list[str] = []
    for word in words:
        if isinstance(word, str):
            argv.append(word)
        elif isinstance(word, Assignment):
            argv.append(_declaration(state, word, context))
        else:
            for variant in _brace_variants(state, word):
                argv += _split_into_words(state, expand_parts(state, variant, context))
    return argv


def expand_text(state: State, word: Word, context: Context) -> str:
    """Expand a word that is not split, such as an assignment's value."""
    if isinstance(word, str):
        return word
    pieces = expand_parts(state, word, context)
    text = "".join([" " if piece is None else piece for piece in pieces])
    if Glob in map(type, pieces):
        return Glob(text)
    return text


def expand_parts(state: State, parts: list[Part], context: Context) -> list[Piece]:
    """Expand each part of a word."""
    pieces: list[Piece] = []
    for part in parts:
        if not pieces and type(part) is str and part.startswith("~"):
            pieces += _tilde(state, part, is_whole_word=len(parts) == 1)
        elif isinstance(part, str):
            pieces.append(part)
        elif isinstance(part, Parameter):
            pieces += _parameter(state, part, context)
        elif isinstance(part, Substitution):
            pieces.append(as_expanded(_substitution(state, part, context), part.quoted))
        else:
            forget_arithmetic(state, expand_text(state, part.parts, context))
            pieces.append(Quoted(state.placeholders.add(part.source)))
    return pieces


def split_fields(state: State, text: str) -> tuple[str, ...]:
    """The words of a text, as `IFS` divides it."""
    return tuple(filter(None, _split_at_separators(state, text)))


def forget_arithmetic(state: State, expression: str) -> None:
    """Arithmetic is not worked out, so any variable that it may assign becomes unknown."""
    if "=" in expression or "++" in expression or "--" in expression:
        for name in re.findall(r"[A-Za-z_]\w*", expression):
            state.scope.set(name, None)


def small_number(text: str, max_digits: int = 9) -> int | None:
    """The number that the text spells, unless it is no number or too long to be a count or an index."""
    if text.isdecimal() and len(text) <= max_digits:
        return int(text)
    return None


def with_arguments(line: str, words: Iterable[str]) -> str:
    """Add words to the end of a shell line, quoted so that they are not expanded again."""
    quoted = ["'" + word.replace("'", "'\\''") + "'" for word in words]
    return " ".join([line, *quoted])


def _brace_variants(state: State, word: list[Part]) -> list[list[Part]]:
    for part in word:
        if type(part) is str and "{" in part:
            from hookline.shell.bash.braces import expand_braces

            return expand_braces(state, word)
    return [word]


def _split_into_words(state: State, pieces: list[Piece]) -> list[str]:
    """Join neighbouring pieces into words. A word with an unquoted wildcard becomes a `Glob`."""
    flat: list[Piece] = []
    for piece in pieces:
        if type(piece) is Splittable:
            flat += _split_at_separators(state, piece)
        else:
            flat.append(piece)
    flat.append(None)

    words: list[str] = []
    word: str | None = None
    has_wildcard = False
    for piece in flat:
        if piece is not None:
            word = (word or "") + piece
            if type(piece) is not Quoted and ("*" in piece or "?" in piece or "[" in piece):
                has_wildcard = True
        elif word is not None:
            if has_wildcard and ("*" in word or "?" in word or "]" in word):  # A lone `[` is no wildcard.
                word = Glob(word)
            words.append(word)
            word, has_wildcard = None, False
    return words


def _split_at_separators(state: State, text: str) -> list[Piece]:
    """Split at the characters of `IFS`, with a None for each of them."""
    separators = state.scope.text("IFS")
    if separators is None or MARK in separators:
        separators = _DEFAULT_SEPARATORS
    fields = [text]
    if separators:
        fields = re.split(f"[{re.escape(separators)}]", text)
    pieces: list[Piece] = []
    for field in fields:
        pieces.append(None)
        if field:
            pieces.append(field)
    state.scope.spend(len(pieces) / 20)
    return pieces[1:]


def _declaration(state: State, assignment: Assignment, context: Context) -> str:
    """Expand an assignment that is an argument, as in `export A=$b`. Its value is not split."""
    head = assignment.name + ("+=" if assignment.append else "=")
    if assignment.items is not None:
        items = tuple(expand_words(state, assignment.items, context))
        word = ArrayWord(f"{head}({' '.join(items)})")
        word.items = items
        return word
    value = expand_text(state, assignment.value, context)
    if assignment.index is not None:
        return head + UNKNOWN_TEXT
    return head + value


def _tilde(state: State, text: str, is_whole_word: bool) -> list[str]:
    prefix, slash, rest = text.partition("/")
    if not slash and not is_whole_word:
        return [text]
    folder = None
    if prefix in _TILDE_VARIABLES:
        folder = state.scope.text(_TILDE_VARIABLES[prefix])
    return [Quoted(folder or state.placeholders.add(prefix)), slash + rest]


def _parameter(state: State, node: Parameter, context: Context) -> list[Piece]:
    """Expand `$name` or `${…}`."""
    items, is_list = _look_up(state, node, context)
    if node.op or node.prefix or node.operand:
        from hookline.shell.bash import operators

        if operators.chooses_a_value(node):
            operand = operators.operand_if_chosen(
                state, node, items, partial(expand_parts, state, node.operand, context)
            )
            if operand is not None:
                return operand
        else:
            items = operators.apply(state, node, items, is_list, expand_text(state, node.operand, context))

    if items is None:
        return [as_expanded(state.placeholders.add(node.source), node.quoted)]
    if len(items) == 1:
        unknown = state.placeholders.only(items[0])
        if unknown:  # Show it as `$name`, and keep what is known about where it came from.
            return [as_expanded(state.placeholders.add(node.source, unknown.feeders, unknown.file), node.quoted)]
    return _items_as_pieces(state, node, items, is_list)


def _items_as_pieces(state: State, node: Parameter, items: tuple[str, ...], is_list: bool) -> list[Piece]:
    if not is_list:
        items = _as_one_item(items, None)
    elif node.quoted and (node.name == "*" or node.index == ["*"]):
        items = _as_one_item(items, state.scope.text("IFS"))
    pieces: list[Piece] = []
    for item in items:
        state.scope.spend(0.05 + len(item) / 500)
        if not isinstance(item, Glob):
            item = as_expanded(item, node.quoted)
        pieces += (None, item)
    return pieces[1:]


def _as_one_item(items: tuple[str, ...], separators: str | None) -> tuple[str, ...]:
    """Join items with the first of the separators, as `"$*"` does."""
    if len(items) == 1:
        return items
    if separators is None:
        separators = _DEFAULT_SEPARATORS
    return (separators[:1].join(items),)


def _look_up(state: State, node: Parameter, context: Context) -> tuple[tuple[str, ...] | None, bool]:
    """The items that a parameter names (None if they are unknown), and whether it names a whole list."""
    name = node.name
    if name in ("@", "*"):
        return state.scope.items(ARGUMENTS), True
    if name == "#":
        return _argument_count(state), False
    number = small_number(name)
    if number is not None and name != "0":
        return _item_at(state.scope.items(ARGUMENTS), number - 1), False
    items = state.scope.items(name)
    if node.index is None:
        if items and len(items) > 1 and not (node.quoted or node.op or node.prefix):
            return items, True  # As in zsh. Bash gives only the first item, which a line hardly ever means.
        return items and items[:1], False
    subscript = expand_text(state, node.index, context)
    if subscript in ("@", "*"):
        return items, True
    return _element(state, items, subscript), False


def _argument_count(state: State) -> tuple[str, ...] | None:
    items = state.scope.items(ARGUMENTS)
    if items is None or not all(map(state.is_sure, items)):
        return None
    return (str(len(items)),)


def _element(state: State, items: tuple[str, ...] | None, subscript: str) -> tuple[str, ...] | None:
    """`${array[subscript]}`, of an associative or an indexed array."""
    if items and isinstance(items[0], KeyedItem):
        state.scope.spend(len(items) / 100)
        by_key = {item.key: str(item) for item in items if isinstance(item, KeyedItem)}
        if subscript in by_key and len(by_key) == len(items):
            return (by_key[subscript],)
        return None
    position = small_number(subscript)
    if position is None:
        return None
    return _item_at(items, position)


def _item_at(items: tuple[str, ...] | None, position: int) -> tuple[str, ...] | None:
    if items is None:
        return None
    # An unknown word or a wildcard may be any number of items, so the list may be longer than it looks.
    if position >= len(items) and any(map(is_unresolved, items)):
        return None
    return items[position : position + 1]


def _substitution(state: State, node: Substitution, context: Context) -> str:
    """Follow `$(…)`, `<(…)` or `>(…)`, and return the text that takes its place."""
    start, branches = len(state.commands), state.uncertain_branches
    printed: list[str] = []
    inner = context.replace(stdout=printed, redirects=())
    if node.kind == ">":
        inner.stdin = UNKNOWN_TEXT
    subshell(state, lambda: state.walk(state, node.body, inner))
    feeders = flatten_feeders(state.commands[start:])

    output = "".join(printed)
    if node.kind != "$":  # It stands for the path of a file that holds the output.
        path = state.placeholders.add(node.source, feeders)
        state.written_files[path] = output
        return path
    if state.uncertain_branches != branches:
        output = _output_of_some_branch(printed)
    output = output.rstrip("\n")
    unknown = state.placeholders.only(output)
    if unknown:
        return state.placeholders.add(node.source, feeders, unknown.file)
    if not output or UNKNOWN_TEXT in output:
        return state.placeholders.add(node.source, feeders)
    return state.guess(output)


def _output_of_some_branch(printed: list[str]) -> str:
    """Only some of this is printed. If it all ends in one name, as in `which x || echo ~/bin/x`, any will do."""
    names = {text.rpartition("/")[2] for text in printed}
    if len(names) == 1:
        return printed[0]
    return UNKNOWN_TEXT
