"""The grammar of bash, by recursive descent."""

from __future__ import annotations

import re
from collections.abc import Callable

from hookline.base.quick_typing import NoReturn
from hookline.shell.bash.lexer import WORD_ENDS, Lexer, simplify
from hookline.shell.bash.syntax import (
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
    Simple,
    Subshell,
    Test,
    Word,
)

# A run of words with no special characters, taken in one step for speed. It stops before `2>` and the like.
_PLAIN_WORDS = re.compile(r"(?:[-\w./=:@%+,]++(?: +|(?=[\n;|&)])|\Z))+", re.ASCII).match
_KEYWORD = re.compile(r"(?:[a-z]+|[{}!]|\[\[|]])(?![^ \t\n;|&()<>])").match
# These two are compiled on first use, because many lines have no `<`, `>` or `=`.
_REDIRECTION = r"(?a)(\d*|{\w+})(<<[<-]?|(?:&>>?|>>?&?)(?:\||!(?!\())|&>>?|>>&|>[>&]|<[>&]|[<>](?!\())"
_ASSIGNMENT = r"(?a)([A-Za-z_]\w*)(?:(\+?)=|(?=\[[^\n;=]*]\+?=))"
_CLOSING_WORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
DECLARING_BUILTINS = ("export", "local", "declare", "typeset", "readonly")
"""Their arguments are parsed as assignments."""
# zsh's spellings, once any `!` or `|` is taken off the end. Those only allow it to overwrite a file.
_ZSH_REDIRECTIONS = {">>&": "&>>"}
# Commands of zsh that bash would take for a program with arguments: `repeat 3 make`, and `{make all}`.
_ZSH_COMMAND = r"""repeat[ \t]+["$\d]|\{[a-z]+[ \t]"""


def plain_words(line: str) -> tuple[str, ...]:
    """The words of a line that is one command with no shell syntax at all. Any other line gives none."""
    found = _PLAIN_WORDS(line)
    if not found or found.end() != len(line):
        return ()
    words = tuple(line.split())
    if "=" in words[0] or words[0] in _COMPOUND or words[0] in _CLOSING_WORDS or words[0] == "repeat":
        return ()
    return words


def sequence(statements: list[Node]) -> Node:
    if len(statements) == 1:
        return statements[0]
    return Group(statements)


def may_run(node: Node) -> Node:
    """Put a command under a condition that is never decided, so that it can neither end the script nor fix a value."""
    return If([(Test(["((", "))"]), node)], Group([]))


def _posix_operator(op: str) -> str:
    if op in (">|", ">!"):
        return ">|"
    op = op.rstrip("!|")
    return _ZSH_REDIRECTIONS.get(op, op)


class Grammar(Lexer):
    closing_words = _CLOSING_WORDS

    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        super().__init__(text, depth, errors)
        self.may_assign = "=" in text
        self.may_redirect = "<" in text or ">" in text

    def peek(self) -> str:
        """Skip blanks, line continuations and a comment, and return the next character ("" at the end)."""
        text = self.text
        while True:
            char = text[self.pos : self.pos + 1]
            if char == " " or char == "\t":
                self.pos += 1
            elif char == "#":
                self.pos = self.end_of_line(self.pos)
            elif char == "\\" and text.startswith("\n", self.pos + 1):
                self.pos += 2
            else:
                return char

    def skip_lines(self) -> str:
        """Like `peek`, but also skip line ends, and the heredoc bodies that follow them."""
        char = self.peek()
        while char == "\n":
            self.pos += 1
            if self.heredocs:
                self.heredoc_bodies()
            char = self.peek()
        return char

    def keyword(self) -> str:
        """The word here if it has the form of a reserved word, or else "". The position stays."""
        found = _KEYWORD(self.text, self.pos)
        if not found:
            return ""
        return found[0]

    def take(self, *tokens: str) -> str:
        """If one of these operators or reserved words comes next, skip it and return it. Otherwise return `""`."""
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
        if not found:
            self.fail(f"expected {wanted}, found the end of the line")
        self.fail(f"expected {wanted}, found `{found}`")

    def required_word(self) -> list[Part]:
        self.peek()
        return self.word() or self.unexpected("a word")

    def block(self) -> Node:
        """Parse statements up to whatever closes them."""
        self.descend()
        body = []
        while self.skip_lines() not in ");" and self.keyword() not in self.closing_words:
            body.append(self.statement())
        self.depth -= 1
        return sequence(body)

    def block_until(self, closer: str) -> Node:
        body = self.block()
        self.expect(closer)
        return body

    def parenthesised(self) -> Node:
        return self.block_until(")")

    def statement(self) -> Node:
        return self.end_statement(self.and_or())

    def and_or(self) -> Node:
        """Parse pipelines joined by `&&` and `||`."""
        text = self.text
        node = self.pipeline()
        links = []
        while text.startswith(("&&", "||"), self.pos):
            needs_success = text[self.pos] == "&"
            self.pos += 2
            self.skip_lines()
            links.append((needs_success, self.pipeline()))
        if links:
            return Chain(node, links)
        return node

    def end_statement(self, node: Node) -> Node:
        """Take the `;` or `&` after a statement."""
        text = self.text
        char = text[self.pos : self.pos + 1]
        if char == "&":
            self.pos += 1
            if text.startswith(("|", "!", ";"), self.pos):  # These are zsh.
                self.unexpected("a command")
            return Subshell(node)
        if char == ";":
            if not text.startswith((";;", ";&", ";|"), self.pos):  # Those end an arm of `case`, which takes them.
                self.pos += 1
        elif char not in "\n)" and self.keyword() not in self.closing_words:
            self.unexpected("the end of the command")
        return node

    def pipeline(self) -> Node:
        negated = timed = False
        keyword = self.keyword()
        while keyword == "!" or (keyword == "time" and not self.at_time_program()):
            self.pos += len(keyword)
            if keyword == "!":
                negated = not negated
            else:
                timed = True
            if self.peek() == "-" and self.text.startswith("-p ", self.pos):
                self.pos += 2
            if self.peek() in "\n;":
                return Group([])
            keyword = self.keyword()
        stages = [self.command(keyword)]
        while self.peek() == "|" and not self.text.startswith("||", self.pos):
            self.take("|&", "|")
            self.skip_lines()
            stages.append(self.command(self.keyword()))
        if negated or timed or len(stages) > 1:
            return Pipeline(stages, negated, timed)
        return stages[0]

    def at_time_program(self) -> bool:
        """The keyword `time` takes only `-p`. With any other option, it is the program of that name."""
        return re.compile(r"time[ \t]+-[^p]").match(self.text, self.pos) is not None

    def command(self, keyword: str) -> Node:
        """Parse one stage of a pipeline. `keyword` is what `self.keyword()` gives here."""
        if keyword in _COMPOUND:
            self.pos += len(keyword)
            return self.with_redirections(_COMPOUND[keyword](self))
        if keyword in _CLOSING_WORDS:
            self.unexpected("a command")
        if self.text.startswith(("repeat", "{"), self.pos) and re.compile(_ZSH_COMMAND).match(self.text, self.pos):
            self.unexpected("a command")
        if not self.text.startswith("(", self.pos):
            return self.simple()
        test = self.arithmetic_test()
        if test:
            return self.with_redirections(test)
        self.pos += 1
        return self.with_redirections(Subshell(self.parenthesised()))

    def nested_command(self) -> Node:
        self.descend()
        node = self.command(self.keyword())
        self.depth -= 1
        return node

    def arithmetic_test(self) -> Test | None:
        arithmetic = self.arithmetic()
        if not arithmetic:
            return None
        return Test(["((", [arithmetic], "))"])

    def with_redirections(self, node: Node) -> Node:
        """Add the redirections that follow a compound command."""
        redirections = []
        while self.peek():
            found = self.match_redirection()
            if not found:
                break
            redirections.append(self.redirection(found))
        if redirections:
            return Redirected(node, redirections)
        return node

    def simple(self) -> Node:
        """Parse a simple command, or a function definition, which starts like one."""
        node = Simple()
        self.simple_elements(node)
        if self.text.startswith("(", self.pos):
            if len(node.words) == 1 and isinstance(node.words[0], str):
                return self.function(node.words[0])
            self.unexpected("a word")
        if not (node.words or node.assignments or node.redirections):
            self.unexpected("a command")
        return node

    def simple_elements(self, node: Simple) -> None:
        while self.peek() not in "\n;|)" and self.simple_element(node):
            pass

    def simple_element(self, node: Simple) -> bool:
        """Add the assignment, words or redirection that come next to a command. Return whether there was any."""
        text, words = self.text, node.words
        if self.may_assign and (not words or words[0] in DECLARING_BUILTINS):
            found = re.compile(_ASSIGNMENT).match(text, self.pos)
            if found:
                (words or node.assignments).append(self.assignment(found))
                return True
        found = _PLAIN_WORDS(text, self.pos)
        if found and not text.startswith(DECLARING_BUILTINS, self.pos):
            words += found[0].split()
            self.pos = found.end()
            return True
        found = self.match_redirection()
        if found:
            node.redirections.append(self.redirection(found))
            return True
        if text[self.pos] in "&(":
            return False
        words.append(simplify(self.word()))
        return True

    def assignment(self, found: re.Match[str]) -> Assignment:
        name, plus = found.groups()
        self.pos = found.end()
        subscript = None
        if plus is None:  # The match stopped at the bracket of `name[subscript]=`.
            self.pos += 1
            subscript = self.bracketed("]")
            append = self.text.startswith("+=", self.pos)
            if append:
                self.pos += 2
            elif self.text.startswith("=", self.pos):
                self.pos += 1
        else:
            append = plus == "+"
        if self.text.startswith("(", self.pos):
            return Assignment(name, append, "", self.array_items(), subscript)
        return Assignment(name, append, simplify(self.word()), None, subscript)

    def array_items(self) -> list[Word]:
        self.pos += 1
        items = []
        while self.skip_lines() != ")":
            items.append(simplify(self.required_word()))
        self.pos += 1
        return items

    def match_redirection(self) -> re.Match[str] | None:
        """The descriptor and the operator of the redirection that starts here, if one does. The position stays."""
        if not self.may_redirect:
            return None
        return re.compile(_REDIRECTION).match(self.text, self.pos)

    def redirection(self, found: re.Match[str]) -> Redirection:
        self.pos = found.end()
        parts = self.required_word()
        node = Redirection(found[1], _posix_operator(found[2]), simplify(parts))
        if node.op in ("<<", "<<-"):
            node.target = "".join(part if isinstance(part, str) else part.source for part in parts)
            self.heredocs.append((node, any(isinstance(part, Quoted) for part in parts)))
        return node

    def function(self, name: str = "") -> Node:
        """Parse a function definition, from after its name or from after the keyword `function`."""
        if name:
            self.expect("(")
            self.expect(")")
        else:
            name = str(simplify(self.required_word()))
            start = self.pos
            if not (self.take("(") and self.take(")")):  # A lone `(` opens the body.
                self.pos = start
        if self.skip_lines() != "(" and self.keyword() not in _COMPOUND:
            self.unexpected("`{`")
        return Function(name, self.nested_command())

    def coprocess(self) -> Node:
        name = re.compile(r"[ \t]+\w+(?=[ \t]+[{(]\s)").match(self.text, self.pos)
        if name:
            self.pos = name.end()
        self.peek()
        return Subshell(self.nested_command())

    def conditional(self) -> Node:
        clauses = []
        closer = "elif"
        while closer == "elif":
            clauses.append((self.block_until("then"), self.block()))
            closer = self.expect("elif", "else", "fi")
        if closer == "else":
            return If(clauses, self.block_until("fi"))
        return If(clauses, Group([]))

    def loop(self, until: bool) -> Node:
        return Loop(self.block_until("do"), self.block_until("done"), until)

    def for_loop(self, select: bool) -> Node:
        self.peek()
        condition = self.arithmetic_test()
        if condition:
            return Loop(condition, self.loop_body())
        name = str(simplify(self.required_word()))
        self.skip_lines()
        words: list[Word] = [[Parameter("@", True, "$@")]]  # Without `in`, it loops over the arguments.
        if self.take("in"):
            words = []
            while self.peek() not in "\n;":
                words.append(simplify(self.required_word()))
        return For(name, words, self.loop_body(), select)

    def loop_body(self) -> Node:
        self.take(";")
        self.skip_lines()
        if self.expect("{", "do") == "{":
            return self.block_until("}")
        return self.block_until("done")

    def case(self) -> Node:
        subject = simplify(self.required_word())
        self.skip_lines()
        self.expect("in")
        return self.case_arms(subject, "esac")

    def case_arms(self, subject: Word, closer: str) -> Node:
        arms = []
        while self.skip_lines() and self.keyword() != closer:
            self.take("(")
            patterns: list[Word] = [self.case_pattern()]
            while self.expect("|", ")") == "|":
                patterns.append(self.case_pattern())
            arms.append((patterns, self.block(), self.take(";;&", ";;", ";&", ";|") or ";;"))
        self.expect(closer)
        return Case(subject, arms)

    def case_pattern(self) -> list[Part]:
        return self.required_word()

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
        if parts:
            return simplify(parts)
        return self.expect("&&", "||", "(", ")", "<", ">", "]]")

    def regular_expression(self) -> Word:
        """Scan the word after `=~`, in which `(` and `|` are not operators."""
        parts = self.word()
        while self.text.startswith(("(", "|"), self.pos):
            char = self.text[self.pos]
            self.pos += 1
            parts.append(char)
            if char == "(":
                parts += [*self.bracketed(")"), ")"]
            parts += self.word()
        return parts or self.unexpected("a regular expression")


# For each keyword that starts a compound command, what parses the rest of it.
_COMPOUND: dict[str, Callable[[Grammar], Node]] = {
    "{": lambda parser: Group([parser.block_until("}")]),
    "[[": Grammar.test,
    "if": Grammar.conditional,
    "while": lambda parser: parser.loop(until=False),
    "until": lambda parser: parser.loop(until=True),
    "for": lambda parser: parser.for_loop(select=False),
    "select": lambda parser: parser.for_loop(select=True),
    "case": Grammar.case,
    "function": Grammar.function,
    "coproc": Grammar.coprocess,
}
