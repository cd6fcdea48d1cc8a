"""The syntax tree. These are plain classes because a NamedTuple or a dataclass takes far longer to define."""

from __future__ import annotations

import sys

from hookline.base.quick_typing import TypeAlias
from hookline.shell.model import TooDeep

MAX_DEPTH = 100
_FRAMES_PER_LEVEL = 40  # Python calls for one level of nesting, at most.
_RAISE_LIMIT_AT_DEPTH = 10


class ShellSyntaxError(Exception):
    """The text is not bash."""


def check_depth(depth: int) -> None:
    """Refuse nesting past the limit, and make sure that Python's recursion limit is not reached first."""
    if depth > MAX_DEPTH:
        raise TooDeep(f"the shell line nests more than {MAX_DEPTH} levels deep; split it into simpler commands")
    if depth == _RAISE_LIMIT_AT_DEPTH and sys.getrecursionlimit() < MAX_DEPTH * _FRAMES_PER_LEVEL:
        sys.setrecursionlimit(MAX_DEPTH * _FRAMES_PER_LEVEL)


class Quoted(str):
    """Literal text inside a word. A plain `str` there is unquoted, so braces, `~` and wildcards count."""

    __slots__ = ()


class Splittable(str):
    """The result of an unquoted expansion, which the shell then splits into words. The parser never makes one."""

    __slots__ = ()


class Parameter:
    """`$name`, or `${<prefix>name[index]<op>operand}`."""

    def __init__(self, name: str, quoted: bool, source: str) -> None:
        self.name, self.quoted, self.source = name, quoted, source
        self.prefix = self.op = ""
        self.index: list[Part] | None = None
        self.operand: list[Part] = []


class Substitution:
    """`$(body)` or backticks (`kind` is "$"), `<(body)` or `>(body)`."""

    def __init__(self, kind: str, body: Node, quoted: bool, source: str) -> None:
        self.kind, self.body, self.quoted, self.source = kind, body, quoted, source


class Arithmetic:
    """`$((…))`, `$[…]` or `((…))`."""

    def __init__(self, parts: list[Part], source: str) -> None:
        self.parts, self.source = parts, source


class Assignment:
    """`name=value`; for `name=(a b)` the words are in `items`."""

    def __init__(self, name: str, append: bool, value: Word, items: list[Word] | None, index: Word | None) -> None:
        self.name, self.append, self.value, self.items, self.index = name, append, value, items, index


class Redirection:
    def __init__(self, descriptor: str, op: str, target: Word) -> None:
        self.descriptor, self.op, self.target = descriptor, op, target
        self.body: Word = ""  # The text of a heredoc, which is filled in when its line ends.


class Simple:
    """One command with its arguments. An `Assignment` among the words is an argument of `export` or the like."""

    def __init__(self) -> None:
        self.assignments: list[Assignment] = []
        self.words: list[Word | Assignment] = []
        self.redirections: list[Redirection] = []


class Test:
    """`[[ … ]]` or `(( … ))`, brackets included: words that are expanded but not split."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class Pipeline:
    def __init__(self, stages: list[Node], negated: bool, timed: bool) -> None:
        self.stages, self.negated, self.timed = stages, negated, timed


class Chain:
    """`a && b || c`. Each link is a flag, true after `&&` and false after `||`, and a command."""

    def __init__(self, first: Node, links: list[tuple[bool, Node]]) -> None:
        self.first, self.links = first, links


class Group:
    """Commands that run one after another in the same shell."""

    def __init__(self, body: list[Node]) -> None:
        self.body = body


class Subshell:
    """`(…)`, or a command that runs in the background."""

    def __init__(self, body: Node) -> None:
        self.body = body


class Redirected:
    """A compound command with redirections after it."""

    def __init__(self, body: Node, redirections: list[Redirection]) -> None:
        self.body, self.redirections = body, redirections


class If:
    """Each clause is a condition and its body."""

    def __init__(self, clauses: list[tuple[Node, Node]], otherwise: Node) -> None:
        self.clauses, self.otherwise = clauses, otherwise


class Loop:
    """`while`, `until`, or `for ((…))`."""

    def __init__(self, condition: Node, body: Node, until: bool = False) -> None:
        self.condition, self.body, self.until = condition, body, until


class For:
    def __init__(self, name: str, words: list[Word], body: Node, select: bool) -> None:
        self.name, self.words, self.body, self.select = name, words, body, select


class Case:
    """Each arm is its patterns, its body and its terminator (`;;`, `;&` or `;;&`)."""

    def __init__(self, subject: Word, arms: list[tuple[list[Word], Node, str]]) -> None:
        self.subject, self.arms = subject, arms


class Function:
    def __init__(self, name: str, body: Node) -> None:
        self.name, self.body = name, body


Part: TypeAlias = str | Parameter | Substitution | Arithmetic
Word: TypeAlias = str | list[Part]
"""A word that needs no expansion is a `str`. Any other is the list of its parts."""
Node: TypeAlias = Simple | Test | Pipeline | Chain | Group | Subshell | Redirected | If | Loop | For | Case | Function


Piece: TypeAlias = str | None
"""A part of a word after expansion. Its type says how it was quoted. None separates words, as in `"$@"`."""


def as_expanded(text: str, quoted: bool) -> str:
    """Mark the result of an expansion by whether the expansion stood in double quotes."""
    if quoted:
        return Quoted(text)
    return Splittable(text)
