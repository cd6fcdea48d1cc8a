"""The grammar that zsh adds to bash's. It is tried on a statement that bash would refuse."""

from __future__ import annotations

import re
from collections.abc import Callable

from hookline.shell.bash.grammar import Grammar, may_run, sequence
from hookline.shell.bash.lexer import simplify
from hookline.shell.bash.syntax import (
    For,
    Function,
    Group,
    If,
    Loop,
    Node,
    Parameter,
    Part,
    Simple,
    Subshell,
    Test,
    Word,
)
from hookline.shell.bash.zsh_globs import alternatives_at, apply_qualifiers, qualifiers_at

_ANONYMOUS = "(anon)"  # What zsh calls a function that has no name.
_EMPTY_BRACKETS = re.compile(r"\([ \t]*\)")
_EMPTY_STATEMENTS = re.compile(r"(?:[ \t]*;(?![;&|]))*")
_LOOP_VARIABLE = re.compile(r"(?!(?:in|do)\s)\w+")
_OPENING_BRACE = re.compile(r"\{(?:\s|[a-z]+[ \t])")


class ZshParser(Grammar):
    closing_words = Grammar.closing_words | {"end"}
    open_braces = 0
    in_pattern = False

    def word(self) -> list[Part]:
        """Scan a word, which may hold `=(command)`, `(a|b)` and glob qualifiers."""
        if self.text.startswith("=(", self.pos):
            return [self.substitution("<", quoted=True)]
        parts = super().word()
        while self.text.startswith("(", self.pos):
            qualifiers, alternatives = qualifiers_at(self.text, self.pos), alternatives_at(self.text, self.pos)
            if qualifiers and parts:
                apply_qualifiers(qualifiers, parts)
                self.pos += len(qualifiers)
            elif alternatives:
                self.pos += len(alternatives)
                parts += [self.alternatives(alternatives), *super().word()]
            else:
                break
        return self.without_closing_brace(parts)

    def alternatives(self, braces: str) -> str:
        if self.in_pattern:  # Braces mean nothing there. With brackets, the test is left undecided.
            return f"({braces})"
        return braces

    def without_closing_brace(self, parts: list[Part]) -> list[Part]:
        """In `{make all}`, the brace is not a part of the last word."""
        unquoted = "".join(part for part in parts if type(part) is str)
        if not self.open_braces or unquoted.count("}") <= unquoted.count("{"):
            return parts
        last = parts[-1]
        if type(last) is not str or not last.endswith("}"):
            return parts
        self.pos -= 1
        return [*parts[:-1], last.removesuffix("}")]

    def simple_element(self, node: Simple) -> bool:
        if self.keyword() == "}":  # It needs no `;` before it.
            return False
        starts_with_bracket = self.text.startswith("=(", self.pos) or alternatives_at(self.text, self.pos)
        if node.words and starts_with_bracket:
            node.words.append(simplify(self.word()))
            return True
        return super().simple_element(node)

    def end_statement(self, node: Node) -> Node:
        """`&!` and `&|` also start a job, and a `;` may follow any of them."""
        if self.take("&!", "&|", "&"):
            node = Subshell(node)
        else:
            node = super().end_statement(node)
        self.skip(_EMPTY_STATEMENTS)
        return node

    def statement(self) -> Node:
        if self.skip(_EMPTY_STATEMENTS):
            return Group([])
        return super().statement()

    def skip(self, pattern: re.Pattern[str]) -> str:
        """Skip what the pattern matches here, and return it."""
        self.peek()
        found = pattern.match(self.text, self.pos)
        if not found:
            return ""
        self.pos = found.end()
        return found[0]

    def command(self, keyword: str) -> Node:
        if keyword in _COMPOUND:
            self.pos += len(keyword)
            self.descend()
            node = _COMPOUND[keyword](self)
            self.depth -= 1
        elif self.at_brace():
            node = self.braces()
        elif self.skip(_EMPTY_BRACKETS):
            node = self.anonymous_function()
        else:
            return super().command(keyword)
        return self.with_redirections(node)

    def at_brace(self) -> bool:
        self.peek()
        return _OPENING_BRACE.match(self.text, self.pos) is not None

    def braces(self) -> Node:
        """Parse `{ … }`, and the `always { … }` after it, which runs even if the first block is left early."""
        if self.skip_lines() != "{":
            self.unexpected("`{`")
        self.pos += 1
        self.open_braces += 1
        body = self.block_until("}")
        self.open_braces -= 1
        if self.take("always"):
            return Group([may_run(body), self.braces()])
        return Group([body])

    def chain(self) -> Node:
        """Parse the one command that a short form takes for its body. The `;` after it is left."""
        self.skip_lines()
        return self.and_or()

    def condition(self, opener: str) -> Node:
        """Parse the commands after `if` or `while`. They end at the opener, or where no `;` follows one."""
        statements = []
        while self.skip_lines() and self.keyword() != opener:
            statements.append(self.and_or())
            if not self.take(";", "\n"):
                break
            if self.text[self.pos - 1] == "\n":
                self.pos -= 1  # A heredoc may start after it.
        return sequence(statements)

    def conditional(self) -> Node:
        clauses: list[tuple[Node, Node]] = []
        while True:
            condition = self.condition("then")
            if self.take("then"):
                clauses.append((condition, self.block()))
                closer = self.expect("elif", "else", "fi")
                if closer == "else":
                    return If(clauses, self.block_until("fi"))
            elif self.at_brace():
                clauses.append((condition, self.braces()))
                closer = self.take("elif", "else")
                if closer == "else":
                    return If(clauses, self.braces())
            else:
                return If([*clauses, (condition, self.chain())], Group([]))
            if closer != "elif":
                return If(clauses, Group([]))

    def loop(self, until: bool) -> Node:
        return Loop(self.condition("do"), self.loop_body(), until)

    def loop_body(self) -> Node:
        self.take(";")
        self.skip_lines()
        if self.take("do"):
            return self.block_until("done")
        return self.chain()

    def repeat(self) -> Node:
        count = simplify(self.required_word())
        return Loop(Test(["((", count, "))"]), self.loop_body())

    def for_loop(self, select: bool) -> Node:
        self.peek()
        condition = self.arithmetic_test()
        if condition:
            return Loop(condition, self.loop_body())
        return self.over_words(self.loop_body, select)

    def foreach(self) -> Node:
        return self.over_words(self.body_until_end, select=False)

    def body_until_end(self) -> Node:
        self.take(";")
        self.skip_lines()
        if self.keyword() in ("do", "{"):
            return self.loop_body()
        return self.block_until("end")

    def over_words(self, parse_body: Callable[[], Node], select: bool) -> Node:
        """Parse a loop from its variables on. If it has several, each is taken to get every word."""
        names = list(iter(lambda: self.skip(_LOOP_VARIABLE), ""))
        if not names:
            self.unexpected("a name")
        words: list[Word] = [[Parameter("@", True, "$@")]]
        if self.peek() == "(":
            words = self.array_items()
        elif self.skip_lines() and self.take("in"):
            words = [simplify(self.required_word())]
            while self.peek() not in "\n;":
                words.append(simplify(self.required_word()))
        node = parse_body()
        for name in reversed(names):
            node = For(name, words, node, select)
        return node

    def case(self) -> Node:
        subject = simplify(self.required_word())
        self.skip_lines()
        if self.expect("{", "in") == "{":
            return self.case_arms(subject, "}")
        return self.case_arms(subject, "esac")

    def case_pattern(self) -> list[Part]:
        self.in_pattern = True
        parts = super().case_pattern()
        self.in_pattern = False
        return parts

    def word_or_operator(self) -> Word:
        self.in_pattern = True
        word = super().word_or_operator()
        self.in_pattern = False
        return word

    def function(self, name: str = "") -> Node:
        """A function may have no name, and any command for its body."""
        if not name and (self.at_brace() or self.skip(_EMPTY_BRACKETS)):
            return self.anonymous_function()
        if not name:
            name = str(simplify(self.required_word()))
        if not self.skip(_EMPTY_BRACKETS) and self.skip_lines() != "{":
            self.unexpected("`{`")
        self.skip_lines()
        return Function(name, self.nested_command())

    def anonymous_function(self) -> Node:
        """It is called at once, with the words that follow its body."""
        definition = Function(_ANONYMOUS, self.braces())
        call = Simple()
        call.words.append(_ANONYMOUS)
        self.simple_elements(call)
        return Group([definition, call])


# The keywords that only zsh has, or after which it takes more forms than bash does.
_COMPOUND: dict[str, Callable[[ZshParser], Node]] = {
    "if": ZshParser.conditional,
    "while": lambda parser: parser.loop(until=False),
    "until": lambda parser: parser.loop(until=True),
    "for": lambda parser: parser.for_loop(select=False),
    "foreach": ZshParser.foreach,
    "repeat": ZshParser.repeat,
    "case": ZshParser.case,
    "function": ZshParser.function,
}
