"""The grammar of PowerShell. Each statement is translated as it is parsed."""

from __future__ import annotations

import re

from hookline.shell.model import TooDeep
from hookline.shell.powershell.cmdlets import Parameters, translate_cmdlet
from hookline.shell.powershell.launchers import LAUNCHERS, Call, program_word
from hookline.shell.powershell.scanner import Scanner
from hookline.shell.powershell.values import (
    UNKNOWN,
    Argument,
    Expansion,
    Translation,
    Word,
    command,
    echo,
    literal,
    native,
    path,
    quoted,
    variable_name,
)

_ASSIGNMENT = r"(?:\[[\w.\[\]]+]\s*)*\$\{?([\w:]+)}?[ \t]*([-+*/%]|\?\?)?="
_EXPRESSION_START = r"""(?=[$(\['"@!+{,]|-\w|[\d.]*\d(?![\w\\/]))"""
_ALWAYS_RUNS = r"(?:try|finally|do|begin|process|end)(?=\s*\{)"
_MAY_RUN = r"(?:if|elseif|else|while|until|for|switch|catch|trap)(?:\s+-\w+)*(?:\s*\[[\w.]+],?)*(?=\s*[({])"
# The line is read on after these, because an error may be caught and a loop may go round again.
_JUMP = r"(?:return|exit|throw|break|continue)(?![-\w.])"
_REDIRECTION = r"([\d*]?)(>>?)(&\d)?"
_POSIX_KEYWORDS = "if then elif else fi for select while until do done case esac function coproc repeat time"
# A value may be repeated in the translation, so nesting can multiply its size.
_MAX_CODE_LENGTH = 4_000_000
_MAX_VALUES = 10_000
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")  # PowerShell takes these as plain.


def to_posix(text: str, errors: list[str]) -> str:
    """A POSIX line that runs the same commands. Mistakes in the text are added to `errors`."""
    return Translator(text.replace("\r\n", "\n").translate(_TYPOGRAPHY), 0, errors).statements("").code


class Translator(Scanner):
    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        super().__init__(text, depth, errors)
        self.assigned: dict[str, Argument] = {}  # The last string or hash table that each variable was given.
        self.functions: dict[str, list[str]] = {}  # The parameters of each.
        self.parameters: list[str] = []  # Those of the function that is being read.
        self.last_expression: Argument | None = None

    def translate(self, text: str) -> str:
        inner = Translator(text, self.depth + 1, self.errors)
        inner.assigned, inner.functions = self.assigned, self.functions
        return inner.statements("").code

    def statements(self, closer: str) -> Translation:
        self.descend()
        found = []
        while self.skip_lines() not in ("", closer):
            start = self.pos
            if not self.match(";"):
                found.append(self.statement())
            if self.pos == start:
                self.errors.append(f"did not expect `{self.text[start]}`")
                self.pos += 1
        if self.peek() != closer:
            self.errors.append(f"a bracket that needs `{closer}` is never closed")
        self.match(re.escape(closer))
        self.depth -= 1
        if len(found) == 1:
            return found[0]
        return Translation("; ".join(each.code for each in found) or ":")

    def statement(self) -> Translation:
        self.descend()
        translation = self.keyword_statement() or self.assignment() or self.chain()
        self.depth -= 1
        if len(translation.code) > _MAX_CODE_LENGTH or len(translation.values or ()) > _MAX_VALUES:
            raise TooDeep("the PowerShell line is too much work to read; split it into simpler commands")
        return translation

    def block(self) -> str:
        self.skip_lines()
        if not self.match(r"\{"):
            return ":"
        return self.statements("}").code

    def keyword_statement(self) -> Translation | None:
        """No condition is worked out, so each block may run or not. `else` and the like are statements of their own."""
        if self.take(_ALWAYS_RUNS):
            return Translation(self.block())
        if self.take(_MAY_RUN):
            condition = self.statements(")").code if self.match(r"\s*\(") else ":"
            return Translation(f"{condition}; if ((condition)); then {self.block()}; fi")
        if self.take(_JUMP):
            return self.statement()
        if self.take(r"(?:\[CmdletBinding\([^)]*\)]\s*)?param\s*\("):
            return Translation(self.parameter_list())
        loop = self.take(r"foreach\s*\(\s*\$(\w+)\s+in\s")
        if loop:
            items = map(native, self.statements(")").as_words())
            return Translation(f"{command(f'for {variable_name(loop[1])} in', items)}; do {self.block()}; done")
        function = self.take(r"(?:function|filter)\s+(?:\w+:)?([-\w]+)")
        if function:
            return self.function(function[1].lower())
        return None

    def function(self, name: str) -> Translation:
        outer, self.parameters = self.parameters, []
        self.functions[name] = self.parameters
        defaults = self.parameter_list() if self.take(r"\(") else ":"
        body = f"{defaults}; {self.block()}"
        self.parameters = outer
        return Translation(f"function {name} {{ {body}; }}")

    def parameter_list(self) -> str:
        """Note the names. Of the default values only the commands are kept, because a caller may give others."""
        start = self.pos
        defaults = self.statements(")").code
        names = re.findall(r"(?:^|[,\]])\s*\$(\w+)", self.text[start : self.pos])
        self.parameters += map(variable_name, names)
        return f"( {defaults} )"

    def assignment(self) -> Translation | None:
        found = self.take(_ASSIGNMENT)
        if not found:
            return None
        name = variable_name(found[1])
        self.skip_lines()
        value = self.statement()
        words = value.as_words()
        if not found[2] and self.last_expression and value.values == self.last_expression.words:
            self.assigned[name] = self.last_expression
        else:
            self.assigned.pop(name, None)
        if found[1].lower().startswith("env:"):
            return Translation(f"export {name}{'+' if found[2] else ''}={''.join(map(quoted, words))}")
        if found[2]:  # It may add to a list or to a string.
            words = [UNKNOWN, *words]
            return Translation(f"{name}+=({' '.join(map(native, words))})")
        return Translation(f"{name}=({' '.join(map(native, words))})")

    def chain(self) -> Translation:
        first = self.pipeline()
        links = []
        for operator in iter(lambda: self.take(r"&&|\|\|"), None):
            self.skip_lines()
            link = self.keyword_statement() or self.assignment() or self.pipeline()
            links += [operator[0], _as_one(link.code)]
        self.take("&")
        if links:
            return Translation(command(_as_one(first.code), links))
        return first

    def pipeline(self) -> Translation:
        stages = [self.stage(None)]
        while self.take(r"\s*\|(?!\|)"):
            self.skip_lines()
            stages.append(self.stage(stages[-1].values or [UNKNOWN]))
        if len(stages) == 1:
            return stages[0]
        return Translation(" | ".join(_as_one(stage.code) for stage in stages))

    def stage(self, piped: list[Word] | None) -> Translation:
        is_call = self.take(r"&(?!&)|\.(?=[\s$'\"({])")
        in_expression = not is_call and self.take(_EXPRESSION_START) is not None
        arguments, redirections = self.arguments(in_expression)
        if not arguments:
            translation = Translation(":")
        elif in_expression:
            translation = self.expression(arguments)
        elif is_call and is_call[0] == "." and arguments[0].block is None:
            translation = Translation(command("source", map(native, Call(arguments, None, self.translate).words())))
        else:
            translation = _with_unused_commands(self.call(arguments[0], arguments[1:], piped), arguments)
        if redirections:
            return Translation(command(_as_one(translation.code), redirections))
        return translation

    def arguments(self, in_expression: bool) -> tuple[list[Argument], list[str]]:
        """Scan to the end of a command, and return its arguments and its redirections."""
        arguments: list[Argument] = []
        redirections = []
        while self.peek() not in "\n;|&)}":
            start = self.pos
            redirection = self.match(_REDIRECTION)
            splat = not redirection and not in_expression and self.match(r"@(\w+)(?![^\s;|&)}])")
            if redirection:
                redirections.append(self.redirection(redirection))
            elif splat:
                arguments += self.splat(variable_name(splat[1]))
            elif in_expression and arguments and self.match(r"[-+*/%]?=\s*"):  # As in `$a.b = command`.
                arguments.append(Argument(self.statement().as_words()))
            elif not self.match(r"--%"):
                arguments.append(self.argument(in_expression))
            self.pos = max(self.pos, start + 1)
        return arguments, redirections

    def redirection(self, found: re.Match[str]) -> str:
        stream, op, other_stream = found.groups()
        start = stream.replace("*", "&") + op
        if other_stream:
            return stream.strip("*") + ">" + other_stream
        self.peek()
        return " ".join(f"{start} {path(word)}" for word in self.argument().words)

    def splat(self, name: str) -> list[Argument]:
        """`@name` gives a command the entries of a hash table as parameters, or the items of a list."""
        table = self.assigned.get(name, Argument([])).table
        if table is None:
            return [Translator(f"${name}", self.depth, self.errors).argument()]
        arguments = []
        for key, words in table.items():
            arguments += [Argument([(f"-{key}:",)], f"-{key}:"), Argument(words)]
        return arguments

    def expression(self, arguments: list[Argument]) -> Translation:
        """A value, or strings joined by `+`. Any other is not worked out, but the commands in it are kept."""
        if len(arguments) == 1:
            self.last_expression = arguments[0]
            return echo(arguments[0].words)
        words = [word for argument in arguments for word in argument.words]
        if len(words) == len(arguments) and all(argument.bare == "+" for argument in arguments[1::2]):
            return echo([tuple(part for word in words[::2] for part in word)])
        return Translation(command(":", map(quoted, words)))

    def call(self, first: Argument, arguments: list[Argument], piped: list[Word] | None) -> Translation:
        if first.block is not None:
            return Translation(first.block)
        program = program_word(next(iter(first.words), UNKNOWN))
        full_name = literal(program) or ""
        name = full_name.rpartition("/")[2]
        if re.fullmatch(r"cd(\.\.|/).*", full_name):  # `cd..` and `cd\`
            return Translation(f"cd {quoted((full_name[2:],))}")
        if name in self.functions:
            given = Parameters(arguments, self.functions[name], piped, own=True)
            names = [each for each in self.functions[name] if each in given]
            values = [f"{each}=({' '.join(map(native, given.words(each)))}); " for each in names]
            return Translation("".join(values) + command(name, map(native, given.words("rest"))))
        call = Call(arguments, piped, self.translate)
        if name in LAUNCHERS:
            return self.launch(name, call)
        if full_name.endswith(".ps1") and "/" not in full_name:  # As after `pwsh -File`.
            program = ("./", full_name)
        is_program = first.bare.lower().endswith(".exe")
        translation = None if is_program else translate_cmdlet(full_name, arguments, piped)
        return translation or Translation(command(_program(program), map(native, call.words())))

    def launch(self, name: str, call: Call) -> Translation:
        """A variable may hold another value than its last one, so the call is read both with and without that."""
        code = LAUNCHERS[name](call)
        known = [self.known_value(argument) for argument in call.arguments]
        if known != call.arguments:
            code += "; " + LAUNCHERS[name](call._replace(arguments=known))
        return Translation(code)

    def known_value(self, argument: Argument) -> Argument:
        """For a variable that was given plain text, that text, so that it can be read as PowerShell."""
        variable = re.fullmatch(r'"\$\{(\w+)\[@]}"', "".join(map(quoted, argument.words)))
        if variable and variable[1] in self.assigned and all(map(literal, self.assigned[variable[1]].words)):
            return self.assigned[variable[1]]
        return argument


def _program(word: Word) -> str:
    """The first word of a command, in quotes if the POSIX shell would take it for a keyword."""
    if literal(word) in _POSIX_KEYWORDS.split():
        return f"'{literal(word)}'"
    return quoted(word)


def _with_unused_commands(translation: Translation, arguments: list[Argument]) -> Translation:
    """The commands in an argument run even if the translation has no use for the argument."""
    unused = []
    for argument in arguments:
        if argument.block is None or argument.block not in translation.code:
            parts = [part for word in argument.words for part in word if isinstance(part, Expansion)]
            unused += [part for part in parts if "$(" in part and part not in translation.code]
    if unused:
        return Translation(f"{command(':', unused)}; {translation.code}")
    return translation


def _as_one(code: str) -> str:
    return f"{{ {code}; }}"
