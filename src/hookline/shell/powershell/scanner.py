"""Scans the arguments of PowerShell: words, strings, variables and brackets. It never fails on a mistake."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookline.shell.powershell.dotnet import translate_call
from hookline.shell.powershell.values import Argument, Translation, echo, variable_name
from hookline.shell.translation import (
    UNKNOWN,
    Cursor,
    Expansion,
    Word,
    command,
    environment_variable,
    literal,
    only_commands,
    output_of,
    quoted,
)

# PowerShell takes these for plain quotes and dashes.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015", "''''\"\"\"---")
_BARE = r"""[^\s;|&(){},'"`$>]+"""
_OPERAND = r"""[-+*/%?]?=|[^\s;|&(){},'"`$>=\[\]#]+"""  # In an expression, more characters end a word.
# `-Da.b` is two words, even for a program. A backtick at the end of a parameter belongs to it, and escapes nothing.
_SHORT_PARAMETER = r"-[a-z][-\w=/+@%#!^]*(?:(?=[.\[])|`(?=\s))"
VARIABLE = r"\$(?:\{([^}]*)}|((?:\w+:(?=\w))?\w+|[?$^]))"
TYPE = r"\[[\w.+]+(?:\[[\w., \[\]]*?])?]"
ATTRIBUTE_START = r"\[[\w.]+\s*\("
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "", "\n": ""}
_CONSTANTS: dict[str, Word] = {
    "true": ("true",),
    "false": ("false",),
    "null": ("/dev/null",),
    "psscriptroot": output_of('dirname "$0"'),
    "args": (Expansion('"$@"'),),
}
_PATH_PROPERTIES = (".fullname", ".path", ".providerpath")  # They name the same file as the object itself.


def _is_the_value_itself(member: str, words: list[Word]) -> bool:
    if member == ".value":  # As in `(Get-Item env:NAME).Value`.
        return len(words) == 1 and "".join(words[0]).startswith('"$(printenv ')
    return member in _PATH_PROPERTIES


def _formatted(template: Word, values: list[Word]) -> Word | None:
    """`'{0}/{1}' -f $a, $b`, if each value is used and none has a format."""
    pieces = re.split(r"\{(\d{1,2})}", literal(template) or "{")
    if "{" in "".join(pieces) or set(map(int, pieces[1::2])) != set(range(len(values))):
        return None
    parts = [pieces[0]]
    for number, text in zip(pieces[1::2], pieces[2::2], strict=True):
        parts += [*values[int(number)], text]
    return tuple(filter(None, parts))


class Scanner(Cursor):
    blanks = r"(?s)(?:[^\S\n]|`\n|`(?=\s)|<#.*?#>|#[^\n]*)*"

    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        self.as_written = text.replace("\r\n", "\n").replace("\r", "\n")  # Strings keep their typography.
        super().__init__(self.as_written.translate(_TYPOGRAPHY), depth, errors)
        self.value_sources: list[Word] = []  # The commands of this statement for which only their values stand.

    def value_of(self, translation: Translation) -> list[Word]:
        """In `(Get-ChildItem a)` the value is known without the command, which still runs."""
        if translation.values and translation != echo(translation.values):
            self.value_sources.append(output_of(translation.code))
        return translation.as_words()

    def statements(self, closer: str) -> Translation:
        """Translate statements, up to and including the closer."""
        raise NotImplementedError

    def statement(self) -> Translation:
        raise NotImplementedError

    def script_block(self) -> Argument:
        """Scan what follows `{`."""
        raise NotImplementedError

    def entries(self) -> Iterator[None]:
        """Yield at the start of each entry in braces, for the caller to scan it. Then skip the closing brace."""
        self.descend()
        while self.skip_lines() not in ("", "}"):
            start = self.pos
            if not self.match(";"):
                yield
            if self.pos == start:
                self.errors.append(f"did not expect `{self.text[start]}`")
                self.pos += 1
        if not self.match("}"):
            self.errors.append("a bracket that needs `}` is never closed")
        self.depth -= 1

    def expression(self, operands: list[Argument]) -> Translation:
        """A value, or strings joined by `+`. Any other is not worked out, but the commands in it are kept."""
        if len(operands) == 1:
            return echo(operands[0].words)
        words = [word for operand in operands for word in operand.words]
        if len(words) == len(operands) and all(operand.bare == "+" for operand in operands[1::2]):
            return echo([tuple(part for word in words[::2] for part in word)])
        if len(operands) == 3 and operands[1].bare.lower() == "-f" and len(operands[0].words) == 1:
            formatted = _formatted(operands[0].words[0], operands[2].words)
            if formatted:
                return echo([formatted])
        return Translation(command(":", map(quoted, words)))

    def list_item(self, closer: str) -> list[Word]:
        """Scan an expression that ends at a comma or the closer."""
        self.descend()
        operands = []
        while self.skip_lines() not in ("", ",", closer):
            start = self.pos
            operands.append(self.element(in_expression=True))
            if self.pos == start:
                self.errors.append(f"did not expect `{self.text[start]}`")
                self.pos += 1
        self.depth -= 1
        return self.expression(operands).as_words()

    def list_items(self, closer: str) -> list[Word]:
        """Scan the arguments of a method, an attribute or an index, and their closer."""
        words = []
        while self.skip_lines() not in ("", closer):
            words += self.list_item(closer)
            self.match(",")
        if not self.match(re.escape(closer)):
            self.errors.append(f"a bracket that needs `{closer}` is never closed")
        return words

    def attribute(self) -> list[Word]:
        """Scan the rest of one such as `[ValidateScript({ … })]`."""
        words = self.list_items(")")
        self.take("]")
        return words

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
            return self.script_block()
        if self.match(r"@\{"):
            table = self.hash_table()
            words = self.with_members(table.words, start)
            return table if words == table.words else Argument(words)
        if self.match(r"@?\("):
            return Argument(self.with_members(self.value_of(self.statements(")")), start))
        if in_expression and self.match(TYPE):
            return self.after_type(start)
        if not in_expression and self.match(r"-[a-z]\w*:(?=\S|[ \t]+[$'\"(])"):  # Its value is the next argument.
            return Argument([(self.text[start : self.pos],)], self.text[start : self.pos])
        if not in_expression and self.match(_SHORT_PARAMETER):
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
        is_test = self.text[start : self.pos].lower() == "[bool]"
        self.peek()
        argument = self.nested_element()
        if is_test:
            return Argument([output_of(command(":", map(quoted, only_commands(argument.words))))])
        return argument

    def nested_element(self) -> Argument:
        self.descend()
        argument = self.element(in_expression=True)
        self.depth -= 1
        return argument

    def word(self, in_expression: bool) -> Word:
        if in_expression:
            operand = self.match(_OPERAND)
            if operand and not operand[0].endswith("@"):
                return (operand[0],)
            if operand and len(operand[0]) > 1:  # As in `-join@(…)`.
                self.pos -= 1
                return (operand[0][:-1],)
            if operand:
                self.pos = operand.start()
        parts: list[str] = []
        while True:
            start = self.pos
            piece = self.string(is_first=not parts) or self.expansion(with_members=not parts) or self.escape()
            if piece is None:
                bare = self.match(_BARE)
                if not bare:
                    return tuple(parts)
                piece = (self.as_written[start : self.pos],)
                if not parts and bare[0].startswith("-"):  # A parameter may have a typographic dash.
                    piece = ("-" + piece[0][1:],)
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

    def string(self, is_first: bool) -> Word | None:
        """Scan a quoted string or a here-string, if one starts here."""
        found = is_first and self.match(r"(?s)@'[ \t]*\n(?:(.*?)\n)??'@")
        if found:
            return (self.as_written[slice(*found.span(1))],)
        found = self.match(r"'((?:[^']|'')*+)'")
        if found:
            return (self.as_written[slice(*found.span(1))].replace("''", "'"),)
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
                piece = (self.as_written[slice(*plain.span())].replace('""', '"'),)
            parts += piece
        return tuple(filter(None, parts)) or ("",)

    def expansion(self, with_members: bool) -> Word | None:
        """Scan `$name` or `$(…)`, if that starts here."""
        start = self.pos
        variable = self.match(VARIABLE)
        if variable:
            name = variable_name(variable[1] or variable[2] or "")
            word = _CONSTANTS.get(name, (environment_variable(name),))
        elif self.match(r"\$\("):
            inside = self.statements(")")
            word = output_of(inside.code)
            if inside.values and len(inside.values) == 1:
                word = self.value_of(inside)[0]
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
            if self.match(r"\??\["):
                steps.append(command(":", map(quoted, self.list_items("]"))))
                continue
            member = self.match(r"""(?:\??\.|::)(?:[a-z_]\w*|(?=[$('"]))""")
            if not member:
                break
            method = before + member[0] if member[0].startswith("::") else member[0].lstrip("?")
            if method.endswith((".", ":")):  # The name is computed.
                steps.append(command(":", map(quoted, self.nested_element().words)))
            elif self.match(r"\("):
                arguments = self.list_items(")")
                steps.append(translate_call(method, words, arguments, self.text[start : self.pos]))
            elif method.lower() in (".length", ".count"):
                words = only_commands(words)
                steps.append(":")
            elif not _is_the_value_itself(method.lower(), words):
                steps.append(":")
        if not steps:
            return words
        return [output_of("; ".join([command(":", map(quoted, words)), *steps]))]

    def hash_table(self) -> Argument:
        """Scan the entries of `@{ name = value; … }`."""
        table = {}
        for _ in self.entries():
            key = self.match(r"""['"]?([^\n;=(}'"]*)['"]?\s*=""")
            name = key[1].strip() if key else str(self.pos)
            self.skip_lines()
            table[name] = self.value_of(self.statement())
        words = [word for value in table.values() for word in value]
        return Argument([output_of(command(":", map(quoted, words)))], table=table)
