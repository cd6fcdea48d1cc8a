"""The part of the shell's language that can be approved: words, pipes, lists, loops, `if`, some redirections.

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
# In zsh, a bracket after the name changes the value, and so does a colon with more after it.
_VARIABLE = r"""\$(?:\{[A-Za-z_]+(?::(?:0|[1-9][0-9]?)){0,2}\}|(?:[A-Za-z_]++|\?)(?![\w[]|:[^ "]))"""
# It has no comment, no bare bracket and no other `$(` in it, so every shell finds the same end.
_SUBSTITUTION = r"""\$\((?:[^()'"\\`\#!\n]|'[^'!]*'|"(?:[^"\\`$!]|\\[^\n]|\$(?!\())*+"|\\[^\n])++\)"""
_EXPANSION = f"{_VARIABLE}|{_SUBSTITUTION}"
_SPECIAL_IN_QUOTES = re.compile(rf'\\([$`"\\])|{_EXPANSION}')
_SINGLE_QUOTED = r"'[^']*'"
# A `$` expands nothing before these characters. In an interactive shell, `!` recalls an earlier command.
_DOUBLE_QUOTED = rf'"(?:[^"\\$`!]|\\[^\n]|{_EXPANSION}|\$(?=["|) /]|\\[|)])|!(?=[ =]))*"'
_ESCAPED = r"\\[^\n]"
# Braces expand only around a comma or two dots, so `stash@{0}` is literal.
_UNQUOTED = r"[\w./,:=+@%^~*?-]|\{\w+\}"
_PIECE = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_ESCAPED}|{_EXPANSION}|{_UNQUOTED}")
_TOKEN = re.compile(
    rf"""(?P<blank>[ \t]+(?:\\\n)?|\A\\\n|\#[^\n]*)
    |(?P<operator>&&|\|\||[|;\n])
    |(?P<discard>(?:[12]?>[ ]?/dev/null|2>&1|1?>&2|<[ ]?/dev/null){_END_OF_WORD})
    |(?P<input><[ ]?)?(?P<word>(?:{_PIECE.pattern})++|\[|\]|!=?|(?:-I)?\{{\}}){_END_OF_WORD}""",
    re.VERBOSE,
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# What a shell may expand in a word, once its quoted parts are taken out: `~user`, `a=~`, and zsh's `=ls` and `^a`.
# `HEAD~2` and `HEAD^` are left.
_OTHER_EXPANSION = re.compile(r"(?<![\w^~}])[~^]|[~^][^\d^~.:{]|^=[^=]")
# Many names mean something to a shell, such as `IFS` and zsh's `path`. These do not, in either letter case.
_USUAL_NAMES = """file|dir|folder|name|repo|root|base|src|pkg|package|module|test|log|branch|commit|sha|hash|ref|rev|tag
    |id|pr|num|item|word|pattern|session|target|line|lines|count|number|size|total|text|content|msg|message|rest|result
    |value|prefix|suffix|blob|idx|mode|type|ext|date|author|subject|version"""
_VARIABLE_NAME = re.compile(rf"(?x)(?i:[a-z]|{_USUAL_NAMES})|cp|fp|(?:[a-z]+_)+(?:{_USUAL_NAMES})")
# A command may follow these with no operator in between.
_OPENERS = ("if", "then", "elif", "else", "while", "do")
_KEYWORDS = (*_OPENERS, "for", "done", "fi")
_NEITHER_SPLIT_NOR_MATCHED = re.compile(r"[\w./,:=+@%-]+")


class Wildcard(str):
    """A word that the shell replaces with the names of the files that match it."""


class Unknown(str):
    """A word whose text is known only when the line runs. It could be any option or path, so it may only be printed."""


class Step:
    """One command of a line, with the operators on each side of it. At the ends of the line, they are `;`."""

    def __init__(self, before: str) -> None:
        self.before = before
        self.after = ";"
        self.words: list[str] = []  # as they are written, until the step is `expanded`
        self.inputs: list[str] = []  # the files after `<`
        self.discards: list[str] = []  # the other redirections, such as `2>&1`
        self.bodies: list[list[Step]] = []  # the body of a loop, or each condition and branch of an `if`

    @property
    def reads_pipe(self) -> bool:
        return self.before == "|" and not self.inputs and not any("<" in discard for discard in self.discards)

    def expanded(self, variables: Mapping[str, str]) -> "Step":
        step = copy(self)
        step.words = [value(self.words[0], {}), *(value(word, variables) for word in self.words[1:])]
        step.inputs = [value(word, variables) for word in self.inputs]
        return step


def steps(line: str) -> list[Step]:
    """A loop or an `if` is one step. A `while` has the words of its condition."""
    found, end = _read_list(iter(_simple_steps(line)))
    if end:
        raise NotApproved(f"`{end.words[0]}` is out of place")
    return found


def substitutions(word: str) -> Iterator[str]:
    """Each `$(…)` in a word."""
    for piece in _PIECE.findall(word):
        expansions = [piece]
        if piece[0] == '"':
            expansions = [found[0] for found in _SPECIAL_IN_QUOTES.finditer(piece[1:-1])]
        yield from (expansion for expansion in expansions if expansion.startswith("$("))


def is_assignment(step: Step) -> bool:
    return bool(re.match(r"\w+=", step.words[0]))


def names_set_by(step: Step) -> Iterator[str]:
    """The variables that a step may set, with those in its bodies."""
    if is_assignment(step):
        yield step.words[0].partition("=")[0]
    yield from loop_variables(step)
    for body in step.bodies:
        for inner in body:
            yield from names_set_by(inner)


def loop_variables(step: Step) -> list[str]:
    if step.words[0] == "for":
        return step.words[1:2]
    if step.words[0] != "while":
        return []
    # An `IFS` in front of `read` holds only for that command.
    condition = re.fullmatch(
        r"""while (?:IFS=(?:[:,=/]?|'[ :,=/|]?') )?read(?: -r)?((?: \w+)+)""", " ".join(step.words)
    )
    if not condition:
        raise NotApproved("only `while read NAME` is on the list")
    return condition[1].split()


def check_variable_name(name: str, environment: Mapping[str, str]) -> None:
    if not _VARIABLE_NAME.fullmatch(name) or name in environment:
        raise NotApproved(f"the variable `{name}` is not on the list")


def refuse_wildcards(words: Sequence[str]) -> None:
    for word in words:
        if isinstance(word, Wildcard):
            raise NotApproved(f"the shell may replace `{word}` with the names of files")


def refuse_unknown(words: Sequence[str]) -> None:
    for word in words:
        if isinstance(word, Unknown):
            raise NotApproved(f"the value of `{word}` is not known, so it may only be printed or compared")


def _read_list(rest: Iterator[Step]) -> tuple[list[Step], Step | None]:
    """The steps up to the keyword that ends them, and that keyword's step."""
    found: list[Step] = []
    for step in rest:
        if step.words[0] == "if":
            _read_if(step, rest)
        elif step.words[0] in ("for", "while"):
            _read_loop(step, rest)
        elif step.words[0] in _KEYWORDS:
            return found, step
        found.append(step)
    return found, None


def _read_body(compound: Step, rest: Iterator[Step], *ends: str) -> str:
    """Add a body to a loop or an `if`. Returns the keyword after it, which must be one of `ends`."""
    body, end = _read_list(rest)
    if not body or not end or end.before != ";" or len(end.words) > 1 or end.words[0] not in ends:
        raise NotApproved(f"the `{compound.words[0]}` is not complete")
    compound.bodies.append(body)
    compound.after, compound.inputs = end.after, end.inputs
    return end.words[0]


def _read_if(step: Step, rest: Iterator[Step]) -> None:
    keyword = "if"
    while keyword in ("if", "elif"):
        _read_body(step, rest, "then")
        keyword = _read_body(step, rest, "elif", "else", "fi")
    if keyword == "else":
        _read_body(step, rest, "fi")


def _read_loop(loop: Step, rest: Iterator[Step]) -> None:
    head = next(rest, loop) if loop.words == ["while"] else loop
    start = next(rest, None)
    if head.inputs or not start or start.before != ";" or start.words != ["do"]:
        raise NotApproved("the loop is not complete")
    if head is not loop:
        loop.words += head.words
    elif loop.words[2:3] != ["in"]:
        raise NotApproved("only `for NAME in WORDS; do …; done` is on the list")
    _read_body(loop, rest, "done")


def _simple_steps(line: str) -> list[Step]:
    found = [Step(";")]
    for token in _tokens(line):
        step = found[-1]
        is_first = not (step.words or step.inputs or token["input"])
        if is_first and token["word"] in _OPENERS:
            step.words.append(token["word"])
            found.append(Step(";"))
        elif is_first and token["word"] == "!" and len(found) > 1 and found[-2].words in (["if"], ["elif"]):
            continue  # both branches are checked anyway
        elif token["word"] in _KEYWORDS and not step.words and step.inputs:
            raise NotApproved(f"`{token['word']}` is out of place")
        elif token["word"] and token["input"]:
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
    """The word as the program gets it, but for its wildcards. `variables` also has each `$(…)` that was checked."""
    if word in ("[", "]", "!", "!=", "{}", "-I{}"):
        return word
    if re.fullmatch(r"\$\w+", word) and _is_unmatched_wildcard(variables.get(word[1:], "")):
        return variables[word[1:]]
    home = ""
    if word == "~" or word.startswith("~/"):
        home, word = os.path.expanduser("~"), word[1:]
    pieces = _PIECE.findall(word)
    unquoted = "".join(piece for piece in pieces if piece[0] not in "'\"\\$")
    if _OTHER_EXPANSION.search(unquoted):
        raise NotApproved(f"a shell may expand `{word}`")
    values = [_piece_value(piece, variables) for piece in pieces]
    text = home + "".join(values)
    wildcards = unquoted.count("*") + unquoted.count("?")
    if any(isinstance(each, Unknown) for each in values):
        if wildcards:
            raise NotApproved(f"it is not known what `{word}` matches")
        return Unknown(word)
    if not wildcards:
        return text
    if "[" in text or wildcards != text.count("*") + text.count("?"):
        raise NotApproved(f"`{word}` mixes quoted and unquoted wildcards")
    return Wildcard(text)


def assigned_value(word: str, variables: Mapping[str, str]) -> str:
    """The same for what follows `NAME=`, which a shell does not split."""
    if re.fullmatch(_EXPANSION, word):
        return value(f'"{word}"', variables)
    return value(word, variables)


def _is_unmatched_wildcard(text: str) -> bool:
    """A loop's variable holds the wildcard itself if nothing matches. Without quotes, it is that wildcard again."""
    return isinstance(text, Wildcard) and bool(_NEITHER_SPLIT_NOR_MATCHED.fullmatch(re.sub(r"[*?]", "x", text)))


def _piece_value(piece: str, variables: Mapping[str, str]) -> str:
    if piece[0] == "'":
        return piece[1:-1]
    if piece[0] == '"':
        return _quoted_value(piece[1:-1], variables)
    if piece[0] != "$":
        return piece.removeprefix("\\")
    text = _look_up(piece, variables)
    if piece != "$?" and (isinstance(text, Unknown) or not _NEITHER_SPLIT_NOR_MATCHED.fullmatch(text)):
        raise NotApproved(f"without quotes, a shell may split or expand `{piece}`")
    return text


def _quoted_value(text: str, variables: Mapping[str, str]) -> str:
    values = {found[0]: found[1] or _look_up(found[0], variables) for found in _SPECIAL_IN_QUOTES.finditer(text)}
    if any(isinstance(each, Unknown) for each in values.values()):
        return Unknown(text)
    return _SPECIAL_IN_QUOTES.sub(lambda found: values[found[0]], text)


def _look_up(reference: str, variables: Mapping[str, str]) -> str:
    if reference == "$?":
        return Unknown(reference)
    name, *part = [reference] if reference.startswith("$(") else reference.strip("${}").split(":")
    if name not in variables:
        raise NotApproved(f"the value of `{reference}` is not known")
    text = variables[name]
    if not part:
        return text
    if isinstance(text, Unknown) or not text.isascii():  # the locale decides what a character is
        return Unknown(reference)
    text = text[int(part[0]) :]  # as in `${name:2}` and `${name:0:2}`
    return text[: int(part[1])] if part[1:] else text
