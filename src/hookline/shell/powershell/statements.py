"""The grammar of PowerShell. Each statement is translated as it is parsed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hookline.shell.cmd import commands as cmd_commands
from hookline.shell.cmd import grammar as cmd
from hookline.shell.cmd.words import expand_variables, split_words
from hookline.shell.powershell.cmdlets import is_cmdlet, translate_cmdlet
from hookline.shell.powershell.launchers import LAUNCHER_NAMES, Call, run_block, run_launcher
from hookline.shell.powershell.parameters import GIVEN_PREFIX, Parameters, forget_arguments, pass_arguments
from hookline.shell.powershell.scanner import ATTRIBUTE_START, TYPE, VARIABLE, Scanner
from hookline.shell.powershell.signatures import SIGNATURES
from hookline.shell.powershell.values import Argument, Declared, Translation, echo, program_words, variable_name
from hookline.shell.translation import (
    UNKNOWN,
    Expansion,
    Slots,
    Word,
    as_one,
    command,
    literal,
    may_fail,
    native,
    or_script,
    output_of,
    path,
    program_word,
    quoted,
    run_program,
)

_ASSIGNMENT = rf"(?:{TYPE}\s*)*\$\{{?([\w:]+)}}?[ \t]*([-+*/%]|\?\?)?="
_ASSIGNMENT_TO_SEVERAL = r"((?:\$[\w:]+\s*,\s*)+\$[\w:]+)\s*="
_ASSIGNMENT_TO_ENTRY = r"""\$(\w+)(?:\.(\w+)|\[['"](\w+)['"]])[ \t]*="""
_NUMBER = r"(?:0x[\da-f]+|[\d.]*\d(?:e[-+]?\d+)?)[dlu]?(?:[kmgtp]b)?(?![\w\\]|/\D|\.[a-z])"
_EXPRESSION_START = rf"""(?=[$(\['"@!+{{,]|-[\w($-]|{_NUMBER})"""
_ALWAYS_RUNS = r"(?:try|finally|do|begin|process|end|clean|dynamicparam|data)(?=\s*[{#])"
_MAY_RUN = r"(?:if|elseif|else|while|until|for|catch|trap)(?:\s*\[[\w.+]+]\s*,?)*(?=\s*[({#]|\s*<#)"
# The line is read on after these, because an error may be caught and a loop may go round again.
_JUMP = r"(?:return|exit|throw)(?![-\w.])"
_NO_COMMAND = r"(?:break|continue)(?![-\w.])(?:[ \t]+\w+)?|:\w+(?=\s)|using\s+(?:namespace|module|assembly)\s[^\n;]*"
_REDIRECTION = r"([\d*]?)(>>?)(&\d)?"
_MODULE = r"^(?:microsoft\.powershell\.\w+|[\w.]+(?=/\w+-\w+$))/"  # As in `Storage\Clear-Disk`.
_ALIAS_CMDLETS = ("set-alias", "new-alias", "sal", "nal")
_STEPS_PER_VALUE = 400  # What one value of a list counts as, against the limit on a translation's length.


def to_posix(text: str, errors: list[str], arguments: Sequence[str] = ()) -> str:
    """A POSIX line that runs the same commands. Mistakes in the text are added to `errors`.

    For a script, `arguments` are those of its call, which the POSIX line finds in `$1`, `$2` and so on.
    """
    translator = Translator(text, 0, errors)
    code = translator.statements("").code
    assignments, _ = pass_arguments(translator.declared, _script_arguments(arguments))
    return "; ".join([*assignments, code])


def _script_arguments(texts: Sequence[str]) -> list[Argument]:
    arguments = []
    for number, text in enumerate(texts, 1):
        joined = re.fullmatch(r"(-\w+:)(.+)", text)
        if joined:
            arguments += [Argument([(joined[1],)], joined[1]), Argument([(joined[2],)])]
        else:
            arguments.append(Argument([(Expansion(f'"${{{number}}}"'),)], text))
    return arguments


class Translator(Scanner):
    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        super().__init__(text, depth, errors)
        self.assigned: dict[str, Argument] = {}  # The last string, block or hash table that each variable was given.
        self.functions: dict[str, list[Declared]] = {}
        self.aliases: dict[str, Argument] = {}
        self.declared: list[Declared] = []  # The parameters of the function, block or script that is being read.
        self.in_function = False
        self.last_expression: Argument | None = None

    def translate(self, text: str) -> str:
        inner = Translator(text, self.depth + 1, self.errors)
        inner.assigned, inner.functions, inner.aliases = self.assigned, self.functions, self.aliases
        return inner.statements("").code

    def run_cmd(self, words: list[Word]) -> str:
        return cmd.run_cmd(words, self.errors, self.depth)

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
        outer, self.value_sources = self.value_sources, []
        translation = self.keyword_statement() or self.assignment() or self.chain()
        if self.value_sources:
            sources = command(":", map(quoted, self.value_sources))
            translation = translation._replace(code=f"{sources}; {translation.code}")
        self.value_sources = outer
        self.depth -= 1
        self.check_size(max(len(translation.code), len(translation.values or ()) * _STEPS_PER_VALUE))
        return translation

    def block(self) -> str:
        self.skip_lines()
        if not self.match(r"\{"):
            return ":"
        return self.statements("}").code

    def script_block(self) -> Argument:
        outer, self.declared = self.declared, []
        code = self.statements("}").code
        declared, self.declared = self.declared, outer
        return Argument([output_of(code)], block=code, declared=tuple(declared))

    def keyword_statement(self) -> Translation | None:
        """No condition is worked out, so each block may run or not. `else` and the like are statements of their own."""
        if self.take(_ALWAYS_RUNS):
            return Translation(self.block())
        if self.take(_MAY_RUN):
            self.skip_lines()
            condition = self.statements(")") if self.match(r"\(") else Translation(":")
            test = condition.code
            if condition.values is not None and condition == echo(condition.values):  # The value is not printed.
                test = command(":", map(quoted, condition.values))
            return Translation(f"{test}; if ((condition)); then {self.block()}; fi")
        if self.take(r"switch(?=\s*\(|\s+-)"):
            return Translation(self.switch())
        if self.take(_JUMP):
            return self.statement()
        if self.take(_NO_COMMAND):
            return Translation(":")
        if self.take(ATTRIBUTE_START):
            return Translation(command(":", map(quoted, self.attribute())))
        if self.take(r"param\s*\("):
            return Translation(self.parameter_list())
        if self.take(r"enum\s+\w+[^{]*\{[^}]*}"):
            return Translation(":")
        if self.take(r"class\s+\w+[\s\w:.,\[\]]*\{"):
            return Translation(self.class_members())
        loop = self.take(r"foreach\s*(?:-\w+\s*)?\(\s*\$([\w:]+)\s+in\b")
        if loop:
            items = map(native, self.value_of(self.statements(")")))
            return Translation(f"{command(f'for {variable_name(loop[1])} in', items)}; do {self.block()}; done")
        function = self.take(r"(?:function|filter)\s+(?:\w+:)?([-\w.]+)")
        if function:
            return self.function(function[1].lower())
        return None

    def switch(self) -> str:
        """Each label is a value or a block, and its block may run or not."""
        values: list[Word] = []
        while self.skip_lines() not in ("", "{", ";", ")", "}", "|", "&", ">"):
            start = self.pos
            argument = self.argument()
            self.pos = max(self.pos, start + 1)
            if not argument.bare.startswith("-"):
                values += argument.words
        steps = []
        if not self.match(r"\{"):
            self.errors.append("a `switch` has no block")
        else:
            for _ in self.entries():
                label = command(":", map(quoted, self.argument().words))
                steps.append(f"{label}; if ((condition)); then {self.block()}; fi")
        return f"{command('for psitem in', map(native, values or [UNKNOWN]))}; do {'; '.join(steps) or ':'}; done"

    def class_members(self) -> str:
        """Calls of methods are not followed, so each one counts as run."""
        words: list[Word] = []
        for _ in self.entries():
            if self.match(ATTRIBUTE_START):
                words += self.attribute()
            elif self.match(r"\w+\s*\("):
                words += self.list_items(")")
            elif self.match("="):
                words += self.value_of(self.statement())
            elif not self.match(TYPE):
                words += self.element(in_expression=True).words
        return command(":", map(quoted, words))

    def function(self, name: str) -> Translation:
        outer = self.declared, self.in_function
        self.declared, self.in_function = [], True
        self.functions[name] = self.declared
        self.skip_lines()
        parameters = self.parameter_list() if self.match(r"\(") else ":"
        body = f"{parameters}; {self.block()}"
        self.declared, self.in_function = outer
        return Translation(f"function {name} {as_one(body)}")

    def parameter_list(self) -> str:
        """Scan what follows `param(`. Each parameter takes the value that the caller has left for it."""
        steps = []
        is_switch = False
        while self.skip_lines() not in ("", ")"):
            start = self.pos
            if self.match(ATTRIBUTE_START):
                steps.append(command(":", map(quoted, self.attribute())))
            elif self.match(TYPE):
                is_switch = self.text[start : self.pos].lower() == "[switch]"
            elif self.match(VARIABLE):
                name = variable_name(self.text[start : self.pos].strip("${}"))
                self.skip_lines()
                default = self.list_item(")") if self.match("=") else [UNKNOWN]
                self.declared.append(Declared(name, is_switch, default))
                steps.append(command(":", map(quoted, default)))
                steps.append(self.set_variable(name, f'"${{{GIVEN_PREFIX}{name}[@]}}"'))
                is_switch = False
            elif not self.match(","):
                self.errors.append(f"did not expect `{self.text[start]}`")
                break
        self.match(r"\)")
        return "; ".join(steps) or ":"

    def set_variable(self, name: str, items: str) -> str:
        """A function's variables are its own."""
        return f"{'local ' if self.in_function else ''}{name}=({items})"

    def assignment(self) -> Translation | None:
        found = self.take(_ASSIGNMENT)
        if not found:
            return self.assignment_to_several() or self.assignment_to_entry()
        name = variable_name(found[1])
        self.skip_lines()
        value = self.statement()
        words = self.value_of(value)
        if not found[2] and self.last_expression and value.values == self.last_expression.words:
            self.assigned[name] = self.last_expression
        else:
            self.assigned.pop(name, None)
        if found[1].lower().startswith("env:"):
            text = native(words[0]) if len(words) == 1 else "".join(map(quoted, words))
            return Translation(f"export {name}{'+' if found[2] else ''}={text}")
        if found[2]:  # It may add to a list or to a string.
            return Translation(f"{name}+=({' '.join(map(native, [UNKNOWN, *words]))})")
        if found[1].lower().startswith(("script:", "global:")):
            return Translation(f"{name}=({' '.join(map(native, words))})")
        return Translation(self.set_variable(name, " ".join(map(native, words))))

    def assignment_to_several(self) -> Translation | None:
        found = self.take(_ASSIGNMENT_TO_SEVERAL)
        if not found:
            return None
        names = [variable_name(name) for name in re.findall(r"[\w:]+", found[1])]
        self.skip_lines()
        words = self.value_of(self.statement())
        steps = []
        if len(words) != len(names):
            steps.append(command(":", map(quoted, words)))
            words = [UNKNOWN] * len(names)
        for name, word in zip(names, words, strict=True):
            self.assigned.pop(name, None)
            steps.append(self.set_variable(name, native(word)))
        return Translation("; ".join(steps))

    def assignment_to_entry(self) -> Translation | None:
        """`$options.Path = …` changes what `@options` gives a command."""
        found = self.take(_ASSIGNMENT_TO_ENTRY)
        if not found:
            return None
        self.skip_lines()
        words = self.value_of(self.statement())
        table = self.assigned.get(variable_name(found[1]), Argument([])).table
        if table is not None:
            table[found[2] or found[3]] = words
        return Translation(command(":", map(quoted, words)))

    def chain(self) -> Translation:
        first = self.pipeline()
        links = []
        for operator in iter(lambda: self.take(r"&&|\|\|"), None):
            self.skip_lines()
            link = self.keyword_statement() or self.assignment() or self.pipeline()
            links += [operator[0], may_fail(link.code)]
        self.take("&")
        if links:
            return Translation(command(may_fail(first.code), links))
        return first

    def pipeline(self) -> Translation:
        stages = [self.stage(None)]
        while self.take(r"(?:\s|#[^\n]*\n)*+\|(?!\|)"):
            self.skip_lines()
            stages.append(self.stage(stages[-1].values or [UNKNOWN]))
        if len(stages) == 1:
            return stages[0]
        return Translation(" | ".join(as_one(stage.code) for stage in stages))

    def stage(self, piped: list[Word] | None) -> Translation:
        is_call = self.take(r"&(?!&)|\.(?=[\s$'\"({])")
        in_expression = not is_call and self.take(_EXPRESSION_START) is not None
        arguments, redirections = self.arguments(in_expression)
        if not arguments:
            translation = Translation(":")
        elif in_expression:
            self.last_expression = arguments[0]
            translation = self.expression(arguments)
        elif is_call and is_call[0] == "." and self.is_script(arguments[0]):
            translation = Translation(command("source", map(native, program_words(arguments))))
        else:
            translation = _with_unused_commands(self.call(arguments[0], arguments[1:], piped), arguments)
        if redirections:
            return Translation(command(as_one(translation.code), redirections))
        return translation

    def is_script(self, argument: Argument) -> bool:
        """The dot before a command also runs a program, a cmdlet or a block."""
        if self.known_value(argument).block is not None or not argument.words:
            return False
        name = literal(argument.words[0])
        return name is None or name.lower().endswith(".ps1")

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
                arguments.append(Argument(self.value_of(self.statement())))
            elif not in_expression and self.match(r"--%(?!\S)"):
                arguments += self.verbatim_arguments()
            else:
                arguments.append(self.argument(in_expression))
                if in_expression and re.fullmatch(r"-[a-zA-Z]+|[-+*/%?:]|\?\?|\.\.", arguments[-1].bare):
                    self.skip_lines()  # The line goes on after an operator.
            self.pos = max(self.pos, start + 1)
        return arguments, redirections

    def verbatim_arguments(self) -> list[Argument]:
        """After `--%`, the text up to a pipe goes to the program as cmd would give it."""
        found = self.match(r'(?:"[^"\n]*"|[^|&\n]|&(?!&))*')
        assert found
        slots = Slots(found[0])
        return [Argument([word]) for word in split_words(expand_variables(found[0], slots), slots)]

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

    def call(self, first: Argument, arguments: list[Argument], piped: list[Word] | None) -> Translation:
        known = self.known_value(first)
        if known.block is not None:
            return Translation(run_block(known, arguments))
        first = self.aliases.get(_command_name(first), first)
        name = _command_name(known)
        if known.words != first.words and (is_cmdlet(name) or name in LAUNCHER_NAMES or name in self.functions):
            # The variable may hold another name by now, so the call is read both ways.
            codes = [self.named_call(each, arguments, piped).code for each in (first, known)]
            return Translation("; ".join(codes))
        return self.named_call(first, arguments, piped)

    def named_call(self, first: Argument, arguments: list[Argument], piped: list[Word] | None) -> Translation:
        written = next(iter(first.words), UNKNOWN)
        program = program_word(written)
        full_name = _command_name(first)
        name = full_name.rpartition("/")[2]
        words = program_words(arguments)
        is_program = (literal(written) or "").lower().endswith(".exe")
        if re.fullmatch(r"cd(\.\.|/).*", full_name):  # `cd..` and `cd\`
            return Translation(f"cd {quoted((full_name[2:],))}")
        if full_name in self.functions and not is_program:
            assignments, rest = pass_arguments(self.functions[name], arguments)
            call = command(name, map(native, rest))
            return Translation("; ".join([*assignments, call, *forget_arguments(self.functions[name])]))
        if full_name in _ALIAS_CMDLETS:
            return self.set_alias(arguments)
        if name in LAUNCHER_NAMES and (name == full_name or name in ("pwsh", "powershell", "cmd", "wsl")):
            return self.launch(name, Call(arguments, piped, self.translate, self.run_cmd))
        if name in cmd_commands.PROGRAMS:
            return Translation(cmd_commands.translate_command(name, words))
        translation = None if is_program else translate_cmdlet(full_name, arguments, piped)
        if translation:
            return translation
        if full_name.lower().endswith(".ps1") and "/" not in full_name:  # As after `powershell`.
            program = ("./", full_name)
        elif full_name and "/" not in full_name:
            program = (full_name,)
        code = run_program(program, words)
        if piped and piped != [UNKNOWN] and _keeps_all_items(name, arguments):
            return Translation(code, piped)
        if "/" in "".join(program) and "." not in program[-1].rpartition("/")[2] and not is_program:
            code += f"; {or_script(program, words)}"
        return Translation(code)

    def set_alias(self, arguments: list[Argument]) -> Translation:
        given = Parameters(arguments, SIGNATURES["set-alias"], "name value")
        for word in given.words("name"):
            if literal(word):
                self.aliases["".join(word).lower()] = Argument(given.words("value"))
        return Translation(":")

    def launch(self, name: str, call: Call) -> Translation:
        """A variable may hold another value than its last one, so the call is read both with and without that."""
        code = run_launcher(name, call)
        piped = call.piped and self.known_value(Argument(call.piped)).words
        known = call._replace(arguments=[self.known_value(argument) for argument in call.arguments], piped=piped)
        if known != call:
            code += "; " + run_launcher(name, known)
        return Translation(code)

    def known_value(self, argument: Argument) -> Argument:
        """For a variable that was given plain text or a block, that value, so that it can be read as PowerShell."""
        variable = re.fullmatch(r'"\$\{(\w+)\[@]}"', "".join(map(quoted, argument.words)))
        value = self.assigned.get(variable[1]) if variable else None
        if value and (value.block is not None or all(map(literal, value.words))):
            return value
        return argument


def _command_name(argument: Argument) -> str:
    """Empty if it is not known."""
    name = literal(program_word(next(iter(argument.words), UNKNOWN))) or ""
    module = re.match(_MODULE, name, re.IGNORECASE)
    if module and not name.startswith(".") and "/" not in "".join(argument.words[0]):
        return name[module.end() :].lower()
    return name


def _keeps_all_items(name: str, arguments: list[Argument]) -> bool:
    if name in ("select-object", "select"):
        return [argument.bare.lower() for argument in arguments] == ["-expandproperty", "fullname"]
    return name in ("sort-object", "sort")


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
