"""The part of the shell's language that can be approved: literal words, pipes, lists, loops, some redirections.

`hookline.shell.read` finds all that a line may run, so it forgives and guesses. An approval needs the opposite: only
text that bash, zsh and dash read in one and the same way is accepted here.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from hookline.packs.readonly.refusal import NotApproved

MAX_LENGTH = 10_000
MAX_COMMANDS = 100

_END_OF_WORD = r"(?=[ \t\n;|&]|\Z)"
# In zsh, a colon or a bracket after the name changes the value.
_VARIABLE = r"\$(?:\{[A-Za-z_]+\}|[A-Za-z_]++(?![\w:[]))"
_SINGLE_QUOTED = r"'[^']*'"
# A `$` expands nothing before these characters. In an interactive shell, `!` recalls an earlier command.
_DOUBLE_QUOTED = rf'"(?:[^"\\$`!]|\\[^\n]|{_VARIABLE}|\$(?=["|) /]|\\[|)])|!(?=[ =]))*"'
_ESCAPED = r"\\[^\n]"
# Braces expand only around a comma or two dots, so `stash@{0}` is literal.
_UNQUOTED = r"[\w./,:=+@%^~*?-]|\{\w+\}"
_PIECE = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_ESCAPED}|{_VARIABLE}|{_UNQUOTED}")
_TOKEN = re.compile(
    rf"""(?P<blank>[ \t]+(?:\\\n)?|\#[^\n]*)
    |(?P<operator>&&|\|\||[|;\n])
    |(?P<discard>(?:[12]?>[ ]?/dev/null|2>&1|1?>&2|<[ ]?/dev/null){_END_OF_WORD})
    |(?P<input><[ ]?)?(?P<word>(?:{_PIECE.pattern})++|\[|\]|!|\{{\}}){_END_OF_WORD}""",
    re.VERBOSE,
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# What a shell may expand in a word, once its quoted parts are taken out: `~user`, `a=~`, and zsh's `=ls` and `^a`.
# `HEAD~2` and `HEAD^` are left.
_OTHER_EXPANSION = re.compile(r"(?<![\w^~}])[~^]|[~^][^\d^~.:{]|^=[^=]")
# Many names mean something to a shell, such as `IFS` and zsh's `path`. These do not, in either letter case.
_VARIABLE_NAME = re.compile(
    r"""(?ix)[a-z]|(file|dir|folder|name|repo|root|base|src|pkg|package|module|test|log|branch|commit|sha|hash|ref|rev
    |tag|id|pr|num|item|word|pattern|session|target)"""
)
_NEITHER_SPLIT_NOR_MATCHED = re.compile(r"[\w./,:=+@%-]+")


class Wildcard(str):
    """A word that the shell replaces with the names of the files that match it."""


class Step:
    """One command of a line, with the operators on each side of it. At the ends of the line, they are `;`."""

    def __init__(self, before: str) -> None:
        self.before = before
        self.after = ";"
        self.words: list[str] = []  # as they are written, until the step is `expanded`
        self.inputs: list[str] = []  # the files after `<`
        self.discards: list[str] = []  # the other redirections, such as `2>&1`
        self.body: list[Step] = []  # of a `for` loop

    @property
    def reads_pipe(self) -> bool:
        return self.before == "|" and not self.inputs and not any("<" in discard for discard in self.discards)

    def expanded(self, variables: Mapping[str, str]) -> "Step":
        step = copy(self)
        step.words = [value(self.words[0], {}), *(value(word, variables) for word in self.words[1:])]
        step.inputs = [value(word, variables) for word in self.inputs]
        return step


def steps(line: str) -> list[Step]:
    found = []
    rest = iter(_simple_steps(line))
    for step in rest:
        if step.words[0] == "for":
            _read_loop(step, rest)
        found.append(step)
    return found


def check_variable_name(name: str, environment: Mapping[str, str]) -> None:
    if not _VARIABLE_NAME.fullmatch(name) or name in environment:
        raise NotApproved(f"the variable `{name}` is not on the list")


def refuse_wildcards(words: Sequence[str]) -> None:
    for word in words:
        if isinstance(word, Wildcard):
            raise NotApproved(f"the shell may replace `{word}` with the names of files")


def _read_loop(loop: Step, rest: Iterator[Step]) -> None:
    """Move the steps from `do` to `done` into the loop's body."""
    first = next(rest, None)
    if loop.words[2:3] != ["in"] or loop.inputs or not first or first.before != ";" or first.words[0] != "do":
        raise NotApproved("only `for NAME in WORDS; do …; done` is on the list")
    del first.words[0]
    if first.words or first.inputs:
        loop.body.append(first)
    for step in rest:
        if step.words == ["done"] and step.before == ";" and not step.inputs and loop.body and loop.body[0].words:
            loop.after = step.after
            return
        loop.body.append(step)
    raise NotApproved("the loop is not complete")


def _simple_steps(line: str) -> list[Step]:
    found = [Step(";")]
    for token in _tokens(line):
        step = found[-1]
        if token["word"] and token["input"]:
            step.inputs.append(token["word"])
        elif token["word"]:
            step.words.append(token["word"])
        elif token["discard"] and step.words:
            step.discards.append(token["discard"])
        elif token["operator"] and step.words:
            step.after = token["operator"].replace("\n", ";")
            found.append(Step(step.after))
        elif token["blank"] or (token["operator"] == "\n" and not step.inputs):
            continue
        elif not step.words:
            raise NotApproved(f"`{token[0].strip()}` has no command before it")
    if not found[-1].words and not found[-1].inputs and found[-1].before == ";":
        found.pop()
    if not found or not found[-1].words:
        raise NotApproved("the line is not complete")
    if len(found) > MAX_COMMANDS:
        raise NotApproved(f"the line has more than {MAX_COMMANDS} commands")
    return found


def _tokens(line: str) -> Iterator[re.Match[str]]:
    if len(line) > MAX_LENGTH:
        raise NotApproved(f"the line has more than {MAX_LENGTH:,} characters")
    if _CONTROL_CHARACTER.search(line):
        raise NotApproved("the line has a control character")
    position = 0
    while position < len(line):
        token = _TOKEN.match(line, position)
        if not token:
            raise NotApproved(f"the shell syntax at `{line[position:].splitlines()[0][:30]}` is not on the list")
        yield token
        position = token.end()


def value(word: str, variables: Mapping[str, str]) -> str:
    """The word as the program gets it, but for its wildcards."""
    if word in ("[", "]", "!", "{}"):
        return word
    home = ""
    if word == "~" or word.startswith("~/"):
        home, word = os.path.expanduser("~"), word[1:]
    pieces = _PIECE.findall(word)
    unquoted = "".join(piece for piece in pieces if piece[0] not in "'\"\\$")
    if _OTHER_EXPANSION.search(unquoted):
        raise NotApproved(f"a shell may expand `{word}`")
    text = home + "".join(_piece_value(piece, variables) for piece in pieces)
    wildcards = unquoted.count("*") + unquoted.count("?")
    if not wildcards:
        return text
    if "[" in text or wildcards != text.count("*") + text.count("?"):
        raise NotApproved(f"`{word}` mixes quoted and unquoted wildcards")
    return Wildcard(text)


def _piece_value(piece: str, variables: Mapping[str, str]) -> str:
    if piece[0] == "'":
        return piece[1:-1]
    if piece[0] == '"':
        special = rf'\\([$`"\\])|{_VARIABLE}'
        return re.sub(special, lambda found: found[1] or _look_up(found[0], variables), piece[1:-1])
    if piece[0] != "$":
        return piece.removeprefix("\\")
    text = _look_up(piece, variables)
    if not _NEITHER_SPLIT_NOR_MATCHED.fullmatch(text):
        raise NotApproved(f"without quotes, a shell may split or expand `{piece}`")
    return text


def _look_up(reference: str, variables: Mapping[str, str]) -> str:
    name = reference.strip("${}")
    if name not in variables:
        raise NotApproved(f"the value of `{reference}` is not known")
    return variables[name]
