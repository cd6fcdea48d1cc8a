"""Reads a statement that bash would refuse: as zsh if it is that, and otherwise for the commands that show in it.

The text may be for fish or csh, or have a typing mistake. Some shell may still run it, so no part of it is skipped.
"""

from __future__ import annotations

import re
from typing import TypeVar

from hookline.shell.bash.grammar import Grammar, may_run
from hookline.shell.bash.lexer import simplify
from hookline.shell.bash.syntax import (
    Group,
    Node,
    Part,
    Redirection,
    ShellSyntaxError,
    Simple,
    Subshell,
    Substitution,
    check_depth,
)
from hookline.shell.bash.zsh import ZshParser

# A failed attempt can scan all the rest of the text. After this many, no more statements are tried as a whole.
_MAX_ERRORS = 20
_OPENERS = ("if", "while", "until", "for", "foreach", "select", "case", "switch", "function", "begin", "{", "(")
_CLOSERS = ("fi", "done", "esac", "end", "endif", "endsw", "}", ")")
_CONNECTORS = ("then", "elif", "else", "do", "and", "or", "not", "always", "repeat", "coproc", "!", "[[", "]]")
# The plain start of a word, and the quote or expansion after it.
_BROKEN_WORD = re.compile(r"""([^\s|&;()<>'"`$]*)(\$[({\['"]?|[<>]?\(|.?)""", re.DOTALL)
_Reader = TypeVar("_Reader", bound=Grammar)


def read_again(parser: Grammar, start: int, error: ShellSyntaxError) -> Node:
    """Read the statement at `start`, on which the parser failed, and move the parser past it."""
    failed_at = parser.pos
    reader = _starting_at(ZshParser, parser, start)
    try:
        node = reader.statement()
    except ShellSyntaxError:
        line_number = parser.text.count("\n", 0, failed_at) + 1
        parser.errors.append(f"line {line_number}: {error}")
        reader = _starting_at(LenientParser, parser, start)
        node = reader.salvage(to_the_end=len(parser.errors) > _MAX_ERRORS)
    parser.pos, parser.heredocs = reader.pos, reader.heredocs
    return node


def _starting_at(kind: type[_Reader], parser: Grammar, start: int) -> _Reader:
    reader = parser.for_text(kind, parser.text)
    reader.pos, reader.heredocs = start, list(parser.heredocs)
    return reader


class LenientParser(ZshParser):
    """Reads simple commands, pipelines and chains. It steps over keywords, stray brackets and unclosed quotes."""

    open_blocks = 0
    has_unclosed_quote = False

    def parenthesised(self) -> Node:
        """The inside of `$(…)` may well be right."""
        reader = _starting_at(ZshParser, self, self.pos)
        node = reader.parenthesised()
        self.pos, self.heredocs = reader.pos, reader.heredocs
        return node

    def salvage(self, to_the_end: bool) -> Node:
        """Read one statement, and then on until each block that it opened is closed."""
        check_depth(self.depth)
        first = self.pos
        body = []
        while self.skip_lines():
            start, was_in_block = self.pos, self.open_blocks > 0
            node = self.statement()
            if was_in_block or self.open_blocks or to_the_end:
                node = may_run(node)
            body.append(node)
            if self.pos == start:  # A stray operator.
                self.pos += 1
            if not self.open_blocks and not to_the_end:
                break
        if self.has_unclosed_quote:
            body += self.pieces(self.text[first : self.pos])
        return Group(body)

    def pieces(self, text: str) -> list[Node]:
        """Read what is between separators, whatever the quotes. The one that lacks its partner may be any of them."""
        _, *pieces = re.split(r"[;\n]|&&|\|\|", text)
        readers = [self.for_text(LenientParser, piece, levels=1) for piece in pieces]
        return [Subshell(reader.salvage(to_the_end=True)) for reader in readers]

    def end_statement(self, node: Node) -> Node:
        if self.take("&"):
            return Subshell(node)
        self.take(";")
        return node

    def command(self, keyword: str) -> Node:
        while self.skip_structure():
            pass
        node = Simple()
        self.simple_elements(node)
        if node.words or node.assignments or node.redirections:
            return node
        return Group([])

    def skip_structure(self) -> bool:
        """Step over one keyword or bracket, and return whether there was any."""
        token = self.peek()
        if token not in ("(", ")"):
            token = self.keyword()
        if token in _OPENERS:
            self.open_blocks += 1
        elif token in _CLOSERS:
            self.open_blocks = max(0, self.open_blocks - 1)
        elif token not in _CONNECTORS:
            return False
        self.pos += len(token)
        return True

    def simple_element(self, node: Simple) -> bool:
        start = self.pos
        try:
            if node.words and self.text.startswith("(", start):  # To fish, `(command)` is a substitution.
                node.words.append(simplify([self.bracketed_command()]))
                return True
            return super().simple_element(node) and self.pos > start
        except ShellSyntaxError:
            self.pos = start + 1
            return False

    def bracketed_command(self) -> Substitution:
        start = self.pos
        self.pos += 1
        return Substitution("$", self.parenthesised(), True, self.text[start : self.pos])

    def redirection(self, found: re.Match[str]) -> Redirection:
        """One with no target is dropped, with all of its operator."""
        try:
            return super().redirection(found)
        except ShellSyntaxError:
            return Redirection("", "<&", "-")

    def word(self) -> list[Part]:
        start, depth = self.pos, self.depth
        try:
            return super().word()
        except ShellSyntaxError:
            self.depth, self.open_substitutions = depth, 0
        found = _BROKEN_WORD.match(self.text, start)
        assert found  # Every piece of it is optional.
        plain, opener = found.groups()
        self.pos = found.end()
        if opener.endswith(("(", "`")):  # A command starts here, so this one ends.
            self.pos -= 1
            self.text = f"{self.text[: self.pos]};{self.text[self.pos + 1 :]}"
        elif opener.endswith(("'", '"')):
            self.has_unclosed_quote = True
        return [plain]
