"""The grammar of bash, by recursive descent."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NoReturn

from .lexer import WORD_ENDS, Lexer, simplify
from .syntax import (
    Assignment,
    Case,
    Chain,
    For,
    Function,
    Group,
    If,
    Loop,
    Node,
    Parameter,
    Part,
    Pipeline,
    Quoted,
    Redirected,
    Redirection,
    ShellSyntaxError,
    Simple,
    Subshell,
    Test,
    Word,
)

# The fast path: a run of words that need no thought. A word just before `<` or `>` may be a descriptor.
_PLAIN_WORDS = re.compile(r"(?:[-\w./=:@%+,]++(?: +|(?=[\n;|&)])|\Z))+", re.ASCII).match
_KEYWORD = re.compile(r"(?:[a-z]+|[{}!]|\[\[|]])(?![^ \t\n;|&()<>])").match
_REDIRECTION = re.compile(r"(\d*|{\w+})(<<[<-]?|&>>?|>[>|&]|<[>&]|[<>](?!\())", re.ASCII).match
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:(\+?)=|(?=\[[^\n;=]*]\+?=))", re.ASCII).match
_CLOSING_WORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_DECLARING = ("export", "local", "declare", "typeset", "readonly")
_MAX_ERRORS = 20


def plain_words(line: str) -> tuple[str, ...]:
    """The words of a line that is one command and holds no syntax at all; else none."""
    found = _PLAIN_WORDS(line)
    words = tuple(line.split()) if found and found.end() == len(line) else ()
    special = not words or "=" in words[0] or words[0] in _COMPOUND or words[0] in _CLOSING_WORDS
    return () if special else words


class Parser(Lexer):
    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        super().__init__(text, depth, errors)
        self.salvage: list[Node] = []  # The simple commands of the statement in hand, in case it does not parse.

    def script(self) -> Node:
        """Parse all of the text. After a mistake, note it and go on from the next line."""
        body: list[Node] = []
        depth = self.depth
        while self.skip_lines():
            try:
                body.append(self.statement())
            except ShellSyntaxError as error:
                line = self.text.count("\n", 0, self.pos) + 1
                self.errors.append(f"line {line}: {error}")
                # Any of them may be on a branch, so none may end the script or fix a value.
                body += [If([(Test(["((", "))"]), node)], Group([])) for node in self.salvage]
                end = self.text.find("\n", self.pos)
                self.pos = len(self.text) if end < 0 or len(self.errors) > _MAX_ERRORS else end
                self.depth, self.substitutions = depth, 0
            self.salvage.clear()
        return body[0] if len(body) == 1 else Group(body)

    def peek(self) -> str:
        """Skip blanks and a comment, and give the next character ("" at the end)."""
        text = self.text
        while True:
            char = text[self.pos : self.pos + 1]
            if char not in " \t#\\" or not char:
                return char
            if char == "#":
                end = text.find("\n", self.pos)
                self.pos = len(text) if end < 0 else end
            elif char != "\\":
                self.pos += 1
            elif text.startswith("\n", self.pos + 1):
                self.pos += 2
            else:
                return char

    def skip_lines(self) -> str:
        while (char := self.peek()) == "\n":
            self.pos += 1
            if self.heredocs:
                self.heredoc_bodies()
        return char

    def keyword(self) -> str:
        found = _KEYWORD(self.text, self.pos)
        return found[0] if found else ""

    def take(self, *tokens: str) -> str:
        """Pass the first of these operators or reserved words that comes next, and give it."""
        self.peek()
        for token in tokens:
            if self.text.startswith(token, self.pos) and (token[0] in WORD_ENDS or self.keyword() == token):
                self.pos += len(token)
                return token
        return ""

    def expect(self, *tokens: str) -> str:
        return self.take(*tokens) or self.unexpected(f"`{tokens[-1]}`")

    def unexpected(self, wanted: str) -> NoReturn:
        found = self.text[self.pos : self.pos + 20].partition("\n")[0]
        self.fail(f"expected {wanted}, found " + (f"`{found}`" if found else "the end of the line"))

    def required_word(self) -> list[Part]:
        self.peek()
        return self.word() or self.unexpected("a word")

    def block(self) -> Node:
        """Parse statements up to whatever closes them."""
        self.descend()
        body = []
        while self.skip_lines() not in ");" and self.keyword() not in _CLOSING_WORDS:
            body.append(self.statement())
        self.depth -= 1
        return body[0] if len(body) == 1 else Group(body)

    def block_until(self, closer: str) -> Node:
        body = self.block()
        self.expect(closer)
        return body

    def parenthesised(self) -> Node:
        return self.block_until(")")

    def statement(self) -> Node:
        text = self.text
        node = self.pipeline()
        links = []
        while text.startswith(("&&", "||"), self.pos):
            after_success = text[self.pos] == "&"
            self.pos += 2
            self.skip_lines()
            links.append((after_success, self.pipeline()))
        if links:
            node = Chain(node, links)
        char = text[self.pos : self.pos + 1]
        if char == "&":
            self.pos += 1
            return Subshell(node)
        if char == ";":
            self.pos += not text.startswith((";;", ";&"), self.pos)
        elif char not in "\n)" and self.keyword() not in _CLOSING_WORDS:
            self.unexpected("the end of the command")
        return node

    def pipeline(self) -> Node:
        text = self.text
        negated = timed = False
        while (keyword := self.keyword()) in ("!", "time"):
            if keyword == "time" and re.compile(r"time[ \t]+-[^p]").match(text, self.pos):
                break  # These are options for the program of that name.
            self.pos += len(keyword)
            negated ^= keyword == "!"
            timed |= keyword == "time"
            if self.peek() == "-" and text.startswith("-p ", self.pos):
                self.pos += 2
            if self.peek() in "\n;":
                return Group([])
        stages = [self.command(keyword)]
        while self.peek() == "|" and not text.startswith("||", self.pos):
            self.pos += 2 if text.startswith("|&", self.pos) else 1
            self.skip_lines()
            stages.append(self.command(self.keyword()))
        return Pipeline(stages, negated, timed) if negated or timed or len(stages) > 1 else stages[0]

    def command(self, keyword: str) -> Node:
        if keyword in _COMPOUND:
            self.pos += len(keyword)
            node = _COMPOUND[keyword](self)
        elif keyword in _CLOSING_WORDS:
            self.unexpected("a command")
        elif not self.text.startswith("(", self.pos):
            return self.simple()
        elif arithmetic := self.arithmetic():
            node = Test(["((", [arithmetic], "))"])
        else:
            self.pos += 1
            node = Subshell(self.parenthesised())
        redirections = []
        while self.peek() and (found := _REDIRECTION(self.text, self.pos)):
            redirections.append(self.redirection(found))
        return Redirected(node, redirections) if redirections else node

    def simple(self) -> Node:
        text, node = self.text, Simple()
        words = node.words
        while (char := self.peek()) not in "\n;|)":
            if (not words or words[0] in _DECLARING) and (found := _ASSIGNMENT(text, self.pos)):
                (words or node.assignments).append(self.assignment(found))
            elif (found := _PLAIN_WORDS(text, self.pos)) and not text.startswith(_DECLARING, self.pos):
                words += found[0].split()
                self.pos = found.end()
            elif found := _REDIRECTION(text, self.pos):
                node.redirections.append(self.redirection(found))
            elif char == "&":
                break
            elif char != "(":
                words.append(simplify(self.word()))
            elif len(words) == 1 and isinstance(words[0], str):
                return self.function(words[0])
            else:
                self.salvage.append(node)
                self.unexpected("a word")
        if not (words or node.assignments or node.redirections):
            self.unexpected("a command")
        self.salvage.append(node)
        return node

    def assignment(self, found: re.Match[str]) -> Assignment:
        self.pos = found.end()
        index, append = None, bool(found[2])
        if found[2] is None:
            self.pos += 1
            index = self.bracketed("]")
            append = self.text.startswith("+=", self.pos)
            self.pos += append + self.text.startswith("=", self.pos + append)
        if not self.text.startswith("(", self.pos):
            return Assignment(found[1], append, simplify(self.word()), None, index)
        self.pos += 1
        items = []
        while self.skip_lines() != ")":
            items.append(simplify(self.required_word()))
        self.pos += 1
        return Assignment(found[1], append, "", items, index)

    def redirection(self, found: re.Match[str]) -> Redirection:
        self.pos = found.end()
        parts = self.required_word()
        node = Redirection(found[1], found[2], simplify(parts))
        if node.op in ("<<", "<<-"):
            node.target = "".join(part if isinstance(part, str) else part.source for part in parts)
            self.heredocs.append((node, any(isinstance(part, Quoted) for part in parts)))
        return node

    def function(self, name: str = "") -> Node:
        name = name or str(simplify(self.required_word()))
        start = self.pos
        if not (self.take("(") and self.take(")")):
            self.pos = start
        if self.skip_lines() != "(" and self.keyword() not in _COMPOUND:
            self.unexpected("`{`")
        self.descend()
        body = self.command(self.keyword())
        self.depth -= 1
        return Function(name, body)

    def coprocess(self) -> Node:
        if named := re.compile(r"[ \t]+\w+(?=[ \t]+[{(]\s)").match(self.text, self.pos):
            self.pos = named.end()
        self.peek()
        self.descend()
        body = self.command(self.keyword())
        self.depth -= 1
        return Subshell(body)

    def conditional(self) -> Node:
        clauses = []
        closer = "elif"
        while closer == "elif":
            clauses.append((self.block_until("then"), self.block()))
            closer = self.expect("elif", "else", "fi")
        return If(clauses, self.block_until("fi") if closer == "else" else Group([]))

    def loop(self, until: bool) -> Node:
        return Loop(self.block_until("do"), self.block_until("done"), until)

    def for_loop(self, select: bool) -> Node:
        self.peek()
        if arithmetic := self.arithmetic():
            return Loop(Test(["((", [arithmetic], "))"]), self.loop_body())
        name = str(simplify(self.required_word()))
        self.skip_lines()
        words: list[Word] = [[Parameter("@", True, "$@")]]
        if self.take("in"):
            words = []
            while self.peek() not in "\n;":
                words.append(simplify(self.required_word()))
        return For(name, words, self.loop_body(), select)

    def loop_body(self) -> Node:
        self.take(";")
        self.skip_lines()
        return self.block_until("}" if self.expect("{", "do") == "{" else "done")

    def case(self) -> Node:
        subject = simplify(self.required_word())
        self.skip_lines()
        self.expect("in")
        arms = []
        while self.skip_lines() and self.keyword() != "esac":
            self.take("(")
            patterns: list[Word] = [self.required_word()]
            while self.expect("|", ")") == "|":
                patterns.append(self.required_word())
            arms.append((patterns, self.block(), self.take(";;&", ";;", ";&") or ";;"))
        self.expect("esac")
        return Case(subject, arms)

    def test(self) -> Node:
        words: list[Word] = ["[["]
        while self.skip_lines() and not self.take("]]"):
            if words[-1] == "=~":
                words.append(self.regular_expression())
            else:
                words.append(self.word_or_operator())
        if self.text[self.pos - 2 : self.pos] != "]]":
            self.unclosed("`[[`")
        return Test([*words, "]]"])

    def word_or_operator(self) -> Word:
        parts = self.word()
        return simplify(parts) if parts else self.expect("&&", "||", "(", ")", "<", ">", "]]")

    def regular_expression(self) -> Word:
        parts = self.word()
        while (char := self.text[self.pos : self.pos + 1]) in ("(", "|"):
            self.pos += 1
            parts += [char, *self.bracketed(")"), ")"] if char == "(" else [char]
            parts += self.word()
        return parts or self.unexpected("a regular expression")


_COMPOUND: dict[str, Callable[[Parser], Node]] = {
    "{": lambda parser: Group([parser.block_until("}")]),
    "[[": Parser.test,
    "if": Parser.conditional,
    "while": lambda parser: parser.loop(until=False),
    "until": lambda parser: parser.loop(until=True),
    "for": lambda parser: parser.for_loop(select=False),
    "select": lambda parser: parser.for_loop(select=True),
    "case": Parser.case,
    "function": Parser.function,
    "coproc": Parser.coprocess,
}
