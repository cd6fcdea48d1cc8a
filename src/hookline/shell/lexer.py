"""Scans words: quotes, expansions and heredoc bodies. The grammar around them is in `parser`."""

from __future__ import annotations

import re
from typing import NoReturn

from .syntax import (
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
_QUOTED = re.compile(r'[^"\\$`]+').match
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII).match
# The rest are seldom needed, so `re` compiles them on first use.
_BRACKETED = r"""[^][(){}'"\\$`]+"""
_PARAMETER = r"(?a)([#!](?=[\w@*]))?(\w+|[@*#?$!-])?"
_OPERATOR = r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|"
_CLOSERS = {"(": ")", "[": "]"}


class Lexer:
    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        self.text, self.depth, self.errors = text, depth, errors
        self.pos = 0
        self.heredocs: list[tuple[Redirection, bool]] = []  # Opened on this line, and whether each is quoted.
        self.substitutions = 0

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
        self.depth += 1
        check_depth(self.depth)

    def word(self) -> list[Part]:
        """Scan the word that starts here. It has no parts if there is none."""
        text = self.text
        parts: list[Part] = []
        while True:
            if run := _UNQUOTED(text, self.pos):
                parts.append(run[0])
                self.pos = run.end()
            char = text[self.pos : self.pos + 1]
            if char not in WORD_ENDS:
                self.special(char, parts)
            elif char in ("<", ">") and text.startswith("(", self.pos + 1):
                parts.append(self.substitution(char, quoted=True))
            elif char == "(" and run and run[0][-1] in "?*+@!":  # An extended glob.
                self.pos += 1
                parts += ["(", *self.bracketed(")"), ")"]
            else:
                return parts

    def special(self, char: str, parts: list[Part]) -> None:
        """Scan the quote, escape or expansion that starts with `char`, outside double quotes."""
        text, start = self.text, self.pos
        if char == "'":
            end = text.find("'", start + 1)
            if end < 0:
                self.unclosed("a single quote")
            parts.append(Quoted(text[start + 1 : end]))
            self.pos = end + 1
        elif char == '"' or text.startswith('$"', start):
            self.pos += 1 if char == '"' else 2
            count = len(parts)
            self.quoted(parts, '"')
            if len(parts) == count:
                parts.append(Quoted())
        elif char == "\\":
            escaped = text[start + 1 : start + 2]
            self.pos += 1 + len(escaped)
            if escaped != "\n":
                parts.append(Quoted(escaped or "\\"))
        elif text.startswith("$'", start):
            from .escapes import unescape

            string = re.compile(r"(?s)(?:[^'\\]|\\.)*+'").match(text, start + 2) or self.unclosed("a $' quote")
            parts.append(Quoted(unescape(string[0][:-1]).partition("\0")[0]))
            self.pos = string.end()
        else:
            parts.append(self.expansion(quoted=False))

    def quoted(self, parts: list[Part], closer: str) -> None:
        """Scan the inside of double quotes, or (with no `closer`) all of a heredoc body."""
        text = self.text
        while True:
            if run := _QUOTED(text, self.pos):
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
            if char == "\\" and following and following in "$`\\\n" + closer:
                char = following.strip("\n")
                self.pos += 1
            parts.append(Quoted(char))
            self.pos += 1

    def bracketed(self, closer: str, quoted: bool = False) -> list[Part]:
        """Scan up to and including the bracket that closes one already open."""
        self.descend()
        text, plain = self.text, re.compile(_BRACKETED).match
        parts: list[Part] = []
        level = 0
        while True:
            if run := plain(text, self.pos):
                parts.append(run[0])
                self.pos = run.end()
            char = text[self.pos : self.pos + 1]
            if not char:
                self.unclosed(f"a bracket that needs `{closer}`")
            if char in "()[]{}":
                self.pos += 1
                level += (_CLOSERS.get(char) == closer) - (char == closer)
                if level < 0:
                    self.depth -= 1
                    return parts
                parts.append(char)
                continue
            self.special(char, parts)
            if quoted and char == "'":  # In "${x:-'…'}" the quotes pair up, yet hide nothing.
                parts += self.live_text(f"'{parts.pop()}'")

    def expansion(self, quoted: bool) -> Part:
        """Scan what starts with `$` or a backtick."""
        text, start = self.text, self.pos
        if text[start] == "`":
            return self.backticks(quoted)
        if name := _NAME(text, start + 1):
            self.pos = name.end()
            return Parameter(name[0], quoted, text[start : self.pos])
        self.pos += 1
        following = text[start + 1 : start + 2]
        if following == "{":
            return self.parameter(quoted)
        if following == "[":
            self.pos += 1
            return Arithmetic(self.bracketed("]"), text[start : self.pos])
        if following != "(":
            return Quoted("$")
        if arithmetic := self.arithmetic():
            arithmetic.source = text[start : self.pos]
            return arithmetic
        self.pos = start
        return self.substitution("$", quoted)

    def arithmetic(self) -> Arithmetic | None:
        """Scan `((…))`, unless the brackets here are two subshells, as in `((a); b)`."""
        text, start = self.text, self.pos
        if not text.startswith("((", start):
            return None
        level = 0
        for bracket in re.compile(r"[()]").finditer(text, start + 1):
            level += 1 if bracket[0] == "(" else -1
            check_depth(level)
            if not level:
                if not text.startswith(")", bracket.end()):
                    return None
                break
        self.pos += 2
        parts = self.bracketed(")", quoted=True)
        if not text.startswith(")", self.pos):
            self.fail("`((` is never closed")
        self.pos += 1
        return Arithmetic(parts, text[start : self.pos])

    def parameter(self, quoted: bool) -> Parameter:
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
        start = self.pos
        self.pos += 2
        outer, self.heredocs = self.heredocs, []
        self.substitutions += 1
        body = self.parenthesised()
        self.substitutions -= 1
        self.heredocs = outer + self.heredocs
        return Substitution(kind, body, quoted, self.text[start : self.pos])

    def backticks(self, quoted: bool) -> Substitution:
        found = re.compile(r"(?s)`((?:[^`\\]|\\.)*+)`").match(self.text, self.pos) or self.unclosed("a backtick")
        self.pos = found.end()
        inner = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", found[1])
        return Substitution("$", type(self)(inner, self.depth + 1, self.errors).script(), quoted, found[0])

    def live_text(self, text: str) -> list[Part]:
        """Scan text in which only expansions are special. Those before a mistake still run, so they are kept."""
        parts: list[Part] = []
        try:
            type(self)(text, self.depth, self.errors).quoted(parts, "")
        except ShellSyntaxError as error:
            self.errors.append(f"in a heredoc or quotes: {error}")
        return parts

    def heredoc_bodies(self) -> None:
        """Having just passed a newline, take the body of each heredoc that the line opened."""
        pending, self.heredocs = self.heredocs, []
        for redirection, quoted in pending:
            tabs = redirection.op == "<<-"
            body = self.lines_before(str(redirection.target), tabs, quoted)
            if tabs:
                body = re.sub(r"(?m)^\t+", "", body)
            inert = quoted or not ("$" in body or "`" in body or "\\" in body)
            redirection.body = body if inert else self.live_text(body)

    def lines_before(self, delimiter: str, tabs: bool, quoted: bool) -> str:
        text, start = self.text, self.pos
        line_end = start - 1
        while (found := text.find(delimiter, line_end + 1)) >= 0:
            line_start = text.rfind("\n", 0, found) + 1
            line_end = text.find("\n", found)
            if line_end < 0:
                line_end = len(text)
            indent, end = text[line_start:found], found + len(delimiter)
            if (indent.strip("\t") if tabs else indent) or (not quoted and _is_continued(text, line_start)):
                continue
            # Inside a substitution, bash lets `EOF)` end both.
            if end == line_end or (self.substitutions and text[end:line_end].lstrip().startswith(")")):
                self.pos = min(end + (end == line_end), len(text))
                return text[start:line_start]
        self.pos = len(text)  # Bash warns, and takes the rest.
        return text[start:]


def _is_continued(text: str, line_start: int) -> bool:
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
