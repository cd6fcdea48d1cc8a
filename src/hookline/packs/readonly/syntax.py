"""The part of the shell's language that can be approved: literal words, pipes, lists and a few redirections.

`hookline.shell.read` finds all that a line may run, so it forgives and guesses. An approval needs the opposite: only
text that bash, zsh and dash read in one and the same way is accepted here.
"""

import os
import re
from collections.abc import Iterator

from hookline.packs.readonly.refusal import NotApproved

MAX_LENGTH = 10_000

_END_OF_WORD = r"(?=[ \t\n;|&]|\Z)"
_SINGLE_QUOTED = r"'[^']*'"
# A `$` expands nothing before these characters. In an interactive shell, `!` recalls an earlier command.
_DOUBLE_QUOTED = r'"(?:[^"\\$`!]|\\[^\n]|\$(?=["|) /]|\\[|)])|!(?=[ =]))*"'
_ESCAPED = r"\\[^\n]"
# Braces expand only around a comma or two dots, so `stash@{0}` is literal.
_UNQUOTED = r"[\w./,:=+@%^~*?-]|\{\w+\}"
_PIECE = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_ESCAPED}|{_UNQUOTED}")
_TOKEN = re.compile(
    rf"""(?P<blank>[ \t]+(?:\\\n)?|\#[^\n]*)
    |(?P<operator>&&|\|\||[|;\n])
    |(?P<discard>(?:[12]?>[ ]?/dev/null|2>&1|1?>&2|<[ ]?/dev/null){_END_OF_WORD})
    |(?P<input><[ ]?)?(?P<word>(?:{_PIECE.pattern})++|\[|\]|!){_END_OF_WORD}""",
    re.VERBOSE,
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# What a shell may expand in a word, once its quoted parts are taken out: `~user`, `a=~`, and zsh's `=ls` and `^a`.
# `HEAD~2` and `HEAD^` are left.
_OTHER_EXPANSION = re.compile(r"(?<![\w^~}])[~^]|[~^][^\d^~.:{]|^=[^=]")


class Wildcard(str):
    """A word that the shell replaces with the names of the files that match it."""


class Step:
    """One command of a line, with the operators on each side of it. At the ends of the line, they are `;`."""

    def __init__(self, before: str) -> None:
        self.before = before
        self.after = ";"
        self.words: list[str] = []
        self.inputs: list[str] = []  # the files after `<`


def steps(line: str) -> list[Step]:
    found = [Step(";")]
    for token in _tokens(line):
        step = found[-1]
        if token["word"] and token["input"]:
            step.inputs.append(_value(token["word"]))
        elif token["word"]:
            step.words.append(_value(token["word"]))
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


def _value(word: str) -> str:
    """The word as the program gets it, but for its wildcards."""
    if word in ("[", "]", "!"):
        return word
    home = ""
    if word == "~" or word.startswith("~/"):
        home, word = os.path.expanduser("~"), word[1:]
    pieces = _PIECE.findall(word)
    unquoted = "".join(piece for piece in pieces if piece[0] not in "'\"\\")
    if _OTHER_EXPANSION.search(unquoted):
        raise NotApproved(f"a shell may expand `{word}`")
    text = home + "".join(map(_without_quotes, pieces))
    wildcards = unquoted.count("*") + unquoted.count("?")
    if not wildcards:
        return text
    if "[" in text or wildcards != text.count("*") + text.count("?"):
        raise NotApproved(f"`{word}` mixes quoted and unquoted wildcards")
    return Wildcard(text)


def _without_quotes(piece: str) -> str:
    if piece[0] == "'":
        return piece[1:-1]
    if piece[0] == '"':
        return re.sub(r'\\([$`"\\])', r"\1", piece[1:-1])
    return piece.removeprefix("\\")
