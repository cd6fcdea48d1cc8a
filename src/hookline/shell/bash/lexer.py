"""Scans words: quotes, expansions and heredoc bodies. The grammar around them is in `grammar`."""

from __future__ import annotations

import re

from hookline.base.quick_typing import NoReturn, TypeVar
from hookline.shell.bash.syntax import (
    Arithmetic,
    Node,
    Parameter,
    Part,
    Quoted,
    Redirection,
    ShellSyntaxError,
    Substitution,
    Word,
    check_depth,
)

WORD_ENDS = " \t\n|&;()<>"
_UNQUOTED = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""").match
# Many lines need none of the rest, so they are compiled on first use. `re` then keeps them.
_QUOTED = r'[^"\\$`]+'
_NAME = r"(?a)[=~^]?[A-Za-z_]\w*|[\d@*#?$!-]"
_BRACKETED = r"""[^][(){}'"\\$`]+"""
# It skips the flags of zsh that only split a value or allow wildcards in it, as in `${=x}` and `${(f)x}`.
_PARAMETER = r"(?a)(?:\([@fz]+\)|[=~^]+(?=\w))?([#!](?=[\w@*]))?(\w+|[@*#?$!-])?"
_OPERATOR = r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|"
_ANSI_C_STRING = r"(?s)(?:[^'\\]|\\.)*+'"
_BACKTICKS = r"(?s)`((?:[^`\\]|\\.)*+)`"
_CLOSERS = {"(": ")", "[": "]"}
_Reader = TypeVar("_Reader", bound="Lexer")


class Lexer:
    """A position in a text. Each method scans from there, and leaves the position after what it scanned.

    The next character is taken with a slice, so it is "" at the end. Note that `"" in "abc"` is true.
    """

    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        self.text = text
        self.pos = 0
        self.depth = depth
        self.errors = errors
        self.heredocs: list[tuple[Redirection, bool]] = []  # Opened on this line, and whether each is quoted.
        self.open_substitutions = 0
        self.script_parser = type(self)  # The class that parses a whole text, such as the one in backticks.

    def for_text(self, kind: type[_Reader], text: str, levels: int = 0) -> _Reader:
        """A reader of this kind for another text, which is nested some levels deeper."""
        reader = kind(text, self.depth + levels, self.errors)
        reader.script_parser = self.script_parser
        return reader

    def script(self) -> Node:
        """Parse all of the text."""
        raise NotImplementedError

    def parenthesised(self) -> Node:
        """Parse commands up to and including a `)`."""
        raise NotImplementedError

    def fail(self, problem: str) -> NoReturn:
        raise ShellSyntaxError(problem)

    def unclosed(self, what: str) -> NoReturn:
        self.pos = len(self.text)
        self.fail(f"{what} is never closed")

    def descend(self) -> None:
        """Count a level of nesting. The caller takes it off `depth` again."""
        self.depth += 1
        check_depth(self.depth)

    def word(self) -> list[Part]:
        """Scan the word that starts here. It has no parts if there is none."""
        text = self.text
        parts: list[Part] = []
        while True:
            run = _UNQUOTED(text, self.pos)
            if run:
                parts.append(run[0])
                self.pos = run.end()
            char = text[self.pos : self.pos + 1]
            if char not in WORD_ENDS:
                self.special(char, parts)
            elif char in ("<", ">") and text.startswith("(", self.pos + 1):
                parts.append(self.substitution(char, quoted=True))
            elif char == "(" and run and run[0][-1] in "?*+@!":  # An extended glob, such as `!(a|b)`.
                self.extended_glob(parts)
            else:
                return parts

    def extended_glob(self, parts: list[Part]) -> None:
        """Scan the brackets after a wildcard. In `*(N)` and the like, they hold the glob qualifiers of zsh."""
        from hookline.shell.bash.zsh_globs import apply_qualifiers, qualifiers_at

        qualifiers = qualifiers_at(self.text, self.pos)
        if qualifiers and self.text[self.pos - 1] in "*?":
            apply_qualifiers(qualifiers, parts)
            self.pos += len(qualifiers)
            return
        self.pos += 1
        parts += ["(", *self.bracketed(")"), ")"]

    def special(self, char: str, parts: list[Part]) -> None:
        """Scan the quote, escape or expansion that starts with `char`, outside double quotes, and add it to `parts`."""
        if char == "'":
            parts.append(self.single_quoted())
        elif char == '"' or self.text.startswith('$"', self.pos):
            self.pos = self.text.index('"', self.pos) + 1
            inside: list[Part] = []
            self.double_quoted(inside, '"')
            parts += inside or [Quoted()]
        elif char == "\\":
            escaped = self.text[self.pos + 1 : self.pos + 2]
            self.pos += 1 + len(escaped)
            if escaped != "\n":
                parts.append(Quoted(escaped or "\\"))
        elif self.text.startswith("$'", self.pos):
            parts.append(self.ansi_c_quoted())
        else:
            parts.append(self.expansion(quoted=False))

    def single_quoted(self) -> Quoted:
        start = self.pos + 1
        end = self.text.find("'", start)
        if end < 0:
            self.unclosed("a single quote")
        self.pos = end + 1
        return Quoted(self.text[start:end])

    def ansi_c_quoted(self) -> Quoted:
        """Scan `$'…'`. As in bash, a NUL character ends its value."""
        from hookline.shell.bash.escapes import unescape

        found = re.compile(_ANSI_C_STRING).match(self.text, self.pos + 2)
        if not found:
            self.unclosed("a $' quote")
        self.pos = found.end()
        return Quoted(unescape(found[0].removesuffix("'")).partition("\0")[0])

    def double_quoted(self, parts: list[Part], closer: str) -> None:
        """Scan the inside of double quotes, or (with an empty `closer`) all of a heredoc body, into `parts`."""
        text, match_plain = self.text, re.compile(_QUOTED).match
        while True:
            run = match_plain(text, self.pos)
            if run:
                parts.append(Quoted(run[0]))
                self.pos = run.end()
            char = text[self.pos : self.pos + 1]
            if char == closer:
                self.pos += len(char)
                return
            if not char:
                self.unclosed("a double quote")
            if char in "$`":
                parts.append(self.expansion(quoted=True))
                continue
            following = text[self.pos + 1 : self.pos + 2]
            if char == "\\" and following and following in "$`\\\n" + closer:  # Before others, it is no escape.
                char = following.strip("\n")
                self.pos += 1
            parts.append(Quoted(char))
            self.pos += 1

    def bracketed(self, closer: str, quoted: bool = False) -> list[Part]:
        """Scan up to and including the bracket that closes one already open."""
        self.descend()
        text, match_plain = self.text, re.compile(_BRACKETED).match
        parts: list[Part] = []
        open_brackets = 1
        while True:
            run = match_plain(text, self.pos)
            if run:
                parts.append(run[0])
                self.pos = run.end()
            char = text[self.pos : self.pos + 1]
            if not char:
                self.unclosed(f"a bracket that needs `{closer}`")
            if char not in "()[]{}":
                self.special(char, parts)
                if quoted and char == "'":  # In "${x:-'…'}" the quotes pair up, but expansions in them still work.
                    parts += self.expansions_in(f"'{parts.pop()}'")
                continue
            self.pos += 1
            if char == closer:
                open_brackets -= 1
            elif _CLOSERS.get(char) == closer:
                open_brackets += 1
            if not open_brackets:
                self.depth -= 1
                return parts
            parts.append(char)

    def expansion(self, quoted: bool) -> Part:
        """Scan what starts with `$` or a backtick."""
        text, start = self.text, self.pos
        if text[start] == "`":
            return self.backticks(quoted)
        name = re.compile(_NAME).match(text, start + 1)
        if name and not (quoted and name[0][0] in "=~^"):  # Outside quotes, `$=x` is zsh for `$x`, split into words.
            self.pos = name.end()
            return Parameter(name[0].lstrip("=~^"), quoted, text[start : self.pos])
        self.pos += 1
        following = text[start + 1 : start + 2]
        if following == "{":
            return self.parameter(quoted)
        if following == "[":
            self.pos += 1
            return Arithmetic(self.bracketed("]"), text[start : self.pos])
        if following != "(":
            return Quoted("$")
        arithmetic = self.arithmetic()
        if arithmetic:
            arithmetic.source = text[start : self.pos]
            return arithmetic
        self.pos = start
        return self.substitution("$", quoted)

    def arithmetic(self) -> Arithmetic | None:
        """Scan `((…))`, if that is what starts here."""
        text, start = self.text, self.pos
        if not text.startswith("((", start) or _opens_two_subshells(text, start):
            return None
        self.pos += 2
        parts = self.bracketed(")", quoted=True)
        if not text.startswith(")", self.pos):
            self.fail("`((` is never closed")
        self.pos += 1
        return Arithmetic(parts, text[start : self.pos])

    def parameter(self, quoted: bool) -> Parameter:
        """Scan `${…}`, from its brace."""
        text, start = self.text, self.pos - 1
        head = re.compile(_PARAMETER).match(text, start + 2)
        assert head  # Every piece of it is optional.
        self.pos = head.end()
        node = Parameter(head[2] or "", quoted, "")
        node.prefix = head[1] or ""
        if text.startswith("[", self.pos):
            self.pos += 1
            node.index = self.bracketed("]")
        operator = re.compile(_OPERATOR).match(text, self.pos)
        assert operator
        node.op, self.pos = operator[0], operator.end()
        node.operand = self.bracketed("}", quoted and node.op.endswith(("-", "=", "+", "?")))
        node.source = text[start : self.pos]
        return node

    def substitution(self, kind: str, quoted: bool) -> Substitution:
        """Scan `$(…)`, `<(…)` or `>(…)`. `kind` is its first character."""
        start = self.pos
        self.pos += 2
        outer, self.heredocs = self.heredocs, []
        self.open_substitutions += 1
        body = self.parenthesised()
        self.open_substitutions -= 1
        self.heredocs = outer + self.heredocs
        return Substitution(kind, body, quoted, self.text[start : self.pos])

    def backticks(self, quoted: bool) -> Substitution:
        found = re.compile(_BACKTICKS).match(self.text, self.pos)
        if not found:
            self.unclosed("a backtick")
        self.pos = found.end()
        escape = r'\\([$`\\"])' if quoted else r"\\([$`\\])"
        inner = self.for_text(self.script_parser, re.sub(escape, r"\1", found[1]), levels=1)
        return Substitution("$", inner.script(), quoted, found[0])

    def expansions_in(self, text: str) -> list[Part]:
        """Scan text in which only expansions are special. Those before a syntax error still run, and are kept."""
        parts: list[Part] = []
        try:
            self.for_text(type(self), text).double_quoted(parts, "")
        except ShellSyntaxError as error:
            self.errors.append(f"in a heredoc or quotes: {error}")
        return parts

    def heredoc_bodies(self) -> None:
        """Having just passed a newline, take the body of each heredoc that the line opened."""
        pending, self.heredocs = self.heredocs, []
        for redirection, quoted in pending:
            strips_tabs = redirection.op == "<<-"
            body = self.lines_before(str(redirection.target), strips_tabs, quoted)
            if strips_tabs:
                body = re.sub(r"(?m)^\t+", "", body)
            if not quoted and ("$" in body or "`" in body or "\\" in body):
                redirection.body = self.expansions_in(body)
            else:
                redirection.body = body

    def lines_before(self, delimiter: str, strips_tabs: bool, quoted: bool) -> str:
        """Scan up to and including the line that ends a heredoc, and return the lines before it."""
        text, start = self.text, self.pos
        found = text.find(delimiter, start)
        while found >= 0:
            line_start = text.rfind("\n", 0, found) + 1
            line_end = self.end_of_line(found)
            before, end = text[line_start:found], found + len(delimiter)
            if strips_tabs:
                before = before.strip("\t")
            if not before and (quoted or not _is_continued(text, line_start)):
                if end == line_end:
                    self.pos = min(end + 1, len(text))
                    return text[start:line_start]
                if self.open_substitutions and text[end:line_end].lstrip().startswith(")"):  # `EOF)` ends both.
                    self.pos = end
                    return text[start:line_start]
            found = text.find(delimiter, line_end + 1)
        self.pos = len(text)  # With no such line, bash warns and takes the rest.
        return text[start:]

    def end_of_line(self, position: int) -> int:
        end = self.text.find("\n", position)
        if end < 0:
            return len(self.text)
        return end


def _opens_two_subshells(text: str, start: int) -> bool:
    """Whether the `((` at `start` is closed by two separate brackets, as in `((a); b)`."""
    level = 0
    for bracket in re.compile(r"[()]").finditer(text, start + 1):
        if bracket[0] == "(":
            level += 1
            check_depth(level)
        else:
            level -= 1
        if not level:
            return not text.startswith(")", bracket.end())
    return False


def _is_continued(text: str, line_start: int) -> bool:
    """Whether the line before this one ends in a backslash that joins the two."""
    previous = text[text.rfind("\n", 0, line_start - 1) + 1 : line_start - 1]
    return (len(previous) - len(previous.rstrip("\\"))) % 2 == 1


def simplify(parts: list[Part]) -> Word:
    """Give a word that needs no expansion as its final text."""
    text = ""
    for part in parts:
        if not isinstance(part, str):
            return parts
        if type(part) is str and ("*" in part or "?" in part or "[" in part or "{" in part or "~" in part):
            return parts
        text += part
    return text
