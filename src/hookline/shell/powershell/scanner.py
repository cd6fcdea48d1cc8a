"""Scans the arguments of PowerShell: words, strings, variables and brackets. It never fails on a mistake."""

from __future__ import annotations

import re

from hookline.shell.model import TooDeep
from hookline.shell.powershell.dotnet import translate_call
from hookline.shell.powershell.values import (
    UNKNOWN,
    Argument,
    Expansion,
    Translation,
    Word,
    command,
    literal,
    output_of,
    quoted,
    variable_name,
)

_MAX_DEPTH = 50
_BLANKS = r"(?s)(?:[^\S\n]|`\n|<#.*?#>|#[^\n]*)*"
_BARE = r"""[^\s;|&(){},'"`$>]+"""
_OPERAND = r"""[-+*/%?]?=|[^\s;|&(){},'"`$>=\[]+"""  # In an expression, `=` and `[` also end a word.
_VARIABLE = r"\$(?:\{([^}]*)}|((?:\w+:(?=\w))?\w+|[?$^]))"
_TYPE = r"\[[\w.]+(?:\[[\w., \[\]]*?])?]"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "", "\n": ""}
_CONSTANTS: dict[str, Word] = {
    "true": ("true",),
    "false": ("false",),
    "null": ("/dev/null",),
    "psscriptroot": output_of('dirname "$0"'),
    "args": (Expansion('"$@"'),),
}
_PATH_PROPERTIES = (".fullname", ".path", ".providerpath")  # They name the same file as the object itself.


class Scanner:
    """A position in a text. Each method scans from there, and leaves the position after what it scanned."""

    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        self.text = text
        self.pos = 0
        self.depth = depth
        self.errors = errors

    def statements(self, closer: str) -> Translation:
        """Translate statements, up to and including the closer."""
        raise NotImplementedError

    def statement(self) -> Translation:
        raise NotImplementedError

    def descend(self) -> None:
        """Count a level of nesting. The caller takes it off `depth` again."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise TooDeep(
                f"the PowerShell line nests more than {_MAX_DEPTH} levels deep; split it into simpler commands"
            )

    def match(self, pattern: str) -> re.Match[str] | None:
        """If the pattern matches right here, skip what it matches."""
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.pos)
        if found:
            self.pos = found.end()
        return found

    def take(self, pattern: str) -> re.Match[str] | None:
        """Like `match`, after any blanks."""
        self.peek()
        return self.match(pattern)

    def peek(self) -> str:
        """Skip blanks, line continuations and comments, and return the next character ("" at the end)."""
        self.match(_BLANKS)
        return self.text[self.pos : self.pos + 1]

    def skip_lines(self) -> str:
        while self.take(r"\n"):
            pass
        return self.peek()

    def argument(self, in_expression: bool = False) -> Argument:
        """Scan one argument, which may be a list with commas."""
        argument = self.element(in_expression)
        while self.take(","):
            self.skip_lines()
            argument = Argument(argument.words + self.element(in_expression).words)
        return argument

    def element(self, in_expression: bool) -> Argument:
        start = self.pos
        if self.match(r"\{"):
            code = self.statements("}").code
            return Argument([output_of(code)], block=code)
        if self.match(r"@\{"):
            return self.hash_table()
        if self.match(r"@?\("):
            return Argument(self.with_members(self.statements(")").as_words(), start))
        if in_expression and self.match(_TYPE):
            return self.after_type(start)
        if self.match(r"-[a-z]\w*:"):  # Its value is the next argument.
            return Argument([(self.text[start : self.pos],)], self.text[start : self.pos])
        if self.match(r"--?[a-z][-\w]*=[^\s;|&(){}'\"`$]*,[^\s;|&(){}'\"`$]*"):  # Its commas make no list.
            return Argument([(self.text[start : self.pos],)])
        word = self.word(in_expression)
        source = self.text[start : self.pos]
        if len(word) == 1 and re.fullmatch(r'"\$\w+"', word[0]) and source[0] == "$" and word[0][2].islower():
            return Argument([(Expansion(f'"${{{word[0][2:-1]}[@]}}"'),)])  # The variable may hold a list.
        if literal(word) == source:
            return Argument([word], source)
        return Argument([word])

    def after_type(self, start: int) -> Argument:
        """Scan what follows `[type]`: one of its members, or the value that is converted to it."""
        if self.text.startswith("::", self.pos):
            return Argument(self.with_members([UNKNOWN], start))
        self.peek()
        self.descend()
        argument = self.element(in_expression=True)
        self.depth -= 1
        return argument

    def word(self, in_expression: bool) -> Word:
        if in_expression:
            operand = self.match(_OPERAND)
            if operand and not operand[0].endswith("@"):
                return (operand[0],)
            if operand:
                self.pos = operand.start()
        parts: list[str] = []
        while True:
            start = self.pos
            piece = self.string() or self.expansion(with_members=True) or self.escape()
            if piece is None:
                bare = self.match(_BARE)
                if not bare:
                    return tuple(parts)
                piece = (bare[0],)
            elif not parts and self.text[start] in "'\"@":  # A word that starts with a string ends with it.
                return self.with_members([piece], start)[0]
            parts += piece
            if in_expression:
                return tuple(parts)

    def escape(self) -> Word | None:
        found = self.match(r"`(.)")
        if not found:
            return None
        return (_ESCAPES.get(found[1], found[1]),)

    def string(self) -> Word | None:
        """Scan a quoted string or a here-string, if one starts here."""
        found = self.match(r"(?s)@'[ \t]*\n(?:(.*?)\n)??'@") or self.match(r"'((?:[^']|'')*+)'")
        if found and found[0][0] == "@":
            return (found[1] or "",)
        if found:
            return (found[1].replace("''", "'"),)
        if self.match(r'(?s)@"[ \t]*\n(?=(?:.*?\n)??"@)'):
            return self.expandable(r'\n"@|(?<=\n)"@')
        if self.match(r'(?s)"(?=(?:[^"`]|`.|"")*+")'):
            return self.expandable(r'"(?!")')
        if self.match(r"""['"]"""):
            self.errors.append("a quote is never closed")
            return ("",)
        return None

    def expandable(self, closer: str) -> Word:
        """Scan the inside of a string in which variables are expanded, and its closer."""
        parts = [""]
        while self.pos < len(self.text) and not self.match(closer):
            piece = self.expansion(with_members=False) or self.escape()
            if piece is None:
                plain = self.match(r'(?s)""|.[^"`$\n]*')
                assert plain
                piece = (plain[0].replace('""', '"'),)
            parts += piece
        return tuple(filter(None, parts)) or ("",)

    def expansion(self, with_members: bool) -> Word | None:
        """Scan `$name` or `$(…)`, if that starts here."""
        start = self.pos
        variable = self.match(_VARIABLE)
        if variable:
            name = variable_name(variable[1] or variable[2] or "")
            word = _CONSTANTS.get(name, (Expansion(f'"${name}"'),))
        elif self.match(r"\$\("):
            inside = self.statements(")")
            word = output_of(inside.code)
            if inside.values and len(inside.values) == 1:
                word = inside.values[0]
        elif self.match(r"\$"):
            return ("$",)
        else:
            return None
        if with_members:
            word = self.with_members([word], start)[0]
        return word or ("",)

    def with_members(self, words: list[Word], start: int) -> list[Word]:
        """Scan any `.Property`, `.Method(…)` and `[index]` after a value. `start` is where the value began."""
        steps = []
        while True:
            before = self.text[start : self.pos]
            member = self.match(r"(?:\.|::)[a-z_]\w*|\[[^][\n(]*]")
            if not member:
                break
            if self.match(r"\("):
                method = member[0] if member[0].startswith(".") else before + member[0]
                arguments = self.statements(")").as_words()
                if method.lower() == ".delete":  # It is the file or folder itself that is deleted.
                    arguments = words + arguments
                steps.append(translate_call(method, arguments, self.text[start : self.pos]))
            elif member[0].lower() not in _PATH_PROPERTIES:
                steps.append(":")
        if not steps:
            return words
        return [output_of("; ".join([command(":", map(quoted, words)), *steps]))]

    def hash_table(self) -> Argument:
        """Scan the entries of `@{ name = value; … }`."""
        self.descend()
        table = {}
        while self.skip_lines() and not self.match("}"):
            key = self.match(r"""['"]?([^\n;=}'"]*)['"]?\s*=""")
            start = self.pos
            self.peek()
            if key:
                table[key[1].strip()] = self.statement().as_words()
            elif not self.match(";"):
                table[str(start)] = self.statement().as_words()
                self.pos = max(self.pos, start + 1)
        self.depth -= 1
        words = [word for value in table.values() for word in value]
        return Argument([output_of(command(":", map(quoted, words)))], table=table)
