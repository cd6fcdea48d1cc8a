"""The grammar of cmd. Each statement is translated as it is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable

from hookline.shell.cmd.commands import COMMANDS, PROGRAMS, translate_command
from hookline.shell.cmd.words import expand_variables, loop_variable, split_words
from hookline.shell.translation import (
    UNKNOWN,
    Cursor,
    Slots,
    Word,
    as_one,
    command,
    environment_name,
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

_WORD = r'(?:"[^"\n]*"|\^.|[^\s"&|<>()=])+'
_CONDITION = (
    rf"(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel|cmdextversion)\s+{_WORD}"
    rf"|\(?{_WORD}\)?(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+)(?:\([^\s()]*\)|{_WORD}))"
)
_LOOP = r'for\s+(?P<options>(?:/\w\s*(?:"[^"\n]*"\s*|[^\s%/]\S*\s+)?)*)%%?(?P<letter>[a-z])\s+in\s*\('
_LOOP_ITEMS = r"""(?s)((?:"[^"\n]*"|\^.|[^)])*+)\)\s*do\b"""
_REDIRECTION = r"((?<![^\s)&|(])\d)?(>>|>|<)(?:&(\d))?"
_LABEL = r"(?im)^[ \t]*:{}\b.*$"
_END_OF_SUBROUTINE = r"(?im)^[ \t@]*(?:goto\s*:?eof|exit\s+/b).*$"
# These take the rest of the command as text, or do nothing that a guard looks at.
_SILENT = ("title", "cls", "pause", "setlocal", "endlocal", "goto", "exit", "shift", "color", "ver", "timeout")
_NAME = r"(?i)(?:(echo)[.:(/]|(cd|chdir)(?=[.\\])|([a-z]+)(?=[/,;=:]|\s|$))"
_START_VALUE_SWITCHES = ("/d", "/node", "/affinity")


def to_posix(text: str, errors: list[str]) -> str:
    """A POSIX line that runs the same commands as this line or batch file. Mistakes are added to `errors`."""
    slots = Slots(text)
    return Translator(expand_variables(text.replace("\r", ""), slots), 0, errors, slots).script()


def run_cmd(words: list[Word], errors: list[str], depth: int) -> str:
    """Translate `cmd` with these arguments, as another shell gives them."""
    slots = Slots("".join(part for word in words for part in word))
    texts = [f'"{text}"' if re.search(r"\s", text) else text for text in map(slots.text, words)]
    return Translator("", depth, errors, slots).new_cmd(expand_variables(" ".join(texts), slots))


class Translator(Cursor):
    blanks = r"(?:[^\S\n]|[@,;]|\^\n)*"

    def __init__(self, text: str, depth: int, errors: list[str], slots: Slots) -> None:
        super().__init__(text, depth, errors)
        self.slots = slots
        self.open_groups = 0
        self.may_jump = False  # The line that is being read has a `goto` or an `exit`.
        self.called_labels: list[str] = []

    def translate(self, text: str) -> str:
        inner = Translator(text, self.depth, self.errors, self.slots)
        inner.called_labels = self.called_labels
        return inner.lines()

    def script(self) -> str:
        code = self.lines()
        functions = []
        for label in self.called_labels:  # A subroutine may add to the list.
            start = re.search(_LABEL.format(re.escape(label)), self.text)
            body = re.split(_END_OF_SUBROUTINE, self.text[start.end() :], maxsplit=1)[0] if start else ""
            functions.append(f"function {_function_name(label)} {as_one(self.translate(body))}; ")
            self.check_size(sum(map(len, functions)))
        return "".join(functions) + code

    def lines(self) -> str:
        """A `goto` is not followed. The lines after a label or a jump are read in order, and may run or not."""
        self.descend()
        sections: list[list[str]] = [[]]
        while self.skip_lines() and not (self.open_groups and self.peek() == ")"):
            start = self.pos
            if self.match(r"::.*|\).*"):  # cmd ignores a line that starts with a bracket that closes nothing.
                continue
            if self.match(r":.*"):
                sections.append([])
                continue
            sections[-1].append(self.chain())
            if self.may_jump:
                sections.append([])
                self.may_jump = bool(self.open_groups)
            self.pos = max(self.pos, start + 1)
        self.depth -= 1
        first, *others = sections
        return "; ".join(first + [_maybe("; ".join(section)) for section in others if section]) or ":"

    def chain(self) -> str:
        code = ""
        while True:
            statement = self.statement()
            operator = self.take(r"&&|\|\||[&|]")
            if not operator:
                return code + statement
            if operator[0] == "&":
                code += f"{statement}; "
            else:
                code += f"{may_fail(statement)} {operator[0]} "

    def statement(self) -> str:
        self.descend()
        if self.take(r"rem(?![^\s/.:]).*"):
            code = ":"
        elif self.take(r"\("):
            code = self.group()
        elif self.take(r"if(?=[\s/])"):
            code = self.condition()
        else:
            loop = self.take(_LOOP)
            code = self.loop(loop["options"], loop["letter"]) if loop else self.simple_command()
        self.depth -= 1
        self.check_size(len(code))
        return as_one(code)

    def group(self) -> str:
        self.open_groups += 1
        code = self.lines()
        self.open_groups -= 1
        if not self.match(r"\)"):
            self.errors.append("a bracket that needs `)` is never closed")
        redirections = []
        while self.peek() and re.compile(_REDIRECTION).match(self.text, self.pos):
            redirections.append(self.redirection())
        return command(as_one(code), redirections)

    def condition(self) -> str:
        if not self.take(_CONDITION):
            self.errors.append("the condition of an `if` cannot be read")
        code = f"if ((condition)); then {self.chain()}; "
        if self.take(r"else\b"):
            code += f"else {self.chain()}; "
        return code + "fi"

    def loop(self, options: str, letter: str) -> str:
        found = self.match(_LOOP_ITEMS)
        if not found:
            self.errors.append("a `for` has no `do`")
            return ":"
        items = self.loop_items(options, re.sub(r"\^(.)", r"\1", found[1]).strip())
        return f"{command(f'for {loop_variable(letter)} in', items)}; do {self.chain()}; done"

    def loop_items(self, options: str, text: str) -> list[str]:
        switches = re.findall(r"(?<!\S)/(\w)", options.lower())
        words = split_words(text, self.slots, for_program=False)
        if "f" in switches and text.startswith(("'", "`")):
            return [quoted(output_of(self.translate(text[1:-1])))]
        if "l" in switches or ("f" in switches and text.startswith('"') and "usebackq" not in options.lower()):
            return [quoted(UNKNOWN)]
        if "f" in switches:
            return [quoted(output_of(command("cat", map(path, words))))]
        if "r" in switches:
            top = split_words(re.sub(r"(?<!\S)/\w", "", options), self.slots, for_program=False) or [(".",)]
            return [path((*top[0], "/**/", *word)) for word in words]
        return [path(word) for word in words]

    def simple_command(self) -> str:
        """A redirection may stand anywhere in it."""
        plain = r'"[^"\n]*"?|[^\n&|<>^"\d)]+|\d' + ("" if self.open_groups else r"|\)")
        text = ""
        redirections = []
        while True:
            if re.compile(_REDIRECTION).match(self.text, self.pos):
                redirections.append(self.redirection())
                continue
            piece = self.match(rf"\^\n?(.?)|{plain}")
            if not piece:
                break
            text += piece[0] if piece[1] is None else piece[1]
        return command(as_one(self.command_text(text.strip())), redirections)

    def redirection(self) -> str:
        found = self.match(_REDIRECTION)
        assert found
        start = (found[1] or "") + found[2]
        if found[3]:
            return f"{found[1] or ''}{found[2][0]}&{found[3]}"
        target = self.take(_WORD)
        if not target:
            self.errors.append(f"`{found[2]}` has no file")
            return ""
        if target[0].lower().rstrip(":") == "nul":
            return f"{start} /dev/null"
        name = re.sub(r'["^]', "", target[0])
        return f"{start} {path(self.slots.word(name))}"

    def command_text(self, text: str) -> str:
        """Translate one command, which has no operators or redirections left."""
        found = re.match(_NAME, text)
        name, rest = "", ""
        if found:
            name, rest = found[found.lastindex or 0].lower(), text[found.end() :].strip()
        handlers: dict[str, Callable[[str], str]] = {
            "echo": self.echo,
            "set": self.assignment,
            "call": self.call,
            "start": self.start,
            "cmd": self.new_cmd,
        }
        if name in handlers:
            return handlers[name](rest)
        if name in _SILENT:
            self.may_jump |= name in ("goto", "exit")
            return ":"
        if name in COMMANDS:
            return translate_command(name, split_words(rest, self.slots, for_program=False))
        return self.program(text)

    def program(self, text: str) -> str:
        found = re.match(r'(?s)((?:"[^"]*"?|[^\s"])+)(.*)', text)
        if not found:
            return ":"
        first = (split_words(found[1], self.slots, for_program=False) or [UNKNOWN])[0]
        words = split_words(found[2], self.slots)
        program = program_word(first)
        name = (literal(program) or "").rpartition("/")[2]
        if name == "cmd" or program in (('"$COMSPEC"',), ("$COMSPEC",)):
            return self.new_cmd(found[2])
        if name in PROGRAMS:
            return translate_command(name, words)
        code = run_program(program, words)
        if literal(program) == name:  # cmd looks in the current folder first.
            return f"{code}; {or_script(first, words)}"
        if not re.search(r"\.\w+$", program[-1]):
            return f"{code}; {or_script(program, words)}"
        return code

    def echo(self, text: str) -> str:
        if text.lower() in ("on", "off"):
            return ":"
        return f"echo {quoted(self.slots.word(text))}"

    def assignment(self, text: str) -> str:
        if not text:
            return "env"
        found = re.fullmatch(r'(?is)(/[ap]\s*)?("?)([^="]+)=(.*)', text)
        if not found:  # It prints the variables whose names start so.
            return f"env | grep -i {quoted(self.slots.word('^' + text))}"
        value = found[4]
        if found[2] or re.fullmatch(r'"[^"]*"', value):
            value = value.rpartition('"')[0].removeprefix('"')
        word = UNKNOWN if found[1] else self.slots.word(value)
        return f"export {environment_name(found[3].strip())}={native(word)}"

    def call(self, text: str) -> str:
        label = re.match(r":(\S+)(.*)", text)
        if not label:
            return self.nested(self.command_text, text)
        name = label[1].lower()
        if name not in self.called_labels:
            self.called_labels.append(name)
        return command(_function_name(name), map(native, split_words(label[2], self.slots, for_program=False)))

    def start(self, text: str) -> str:
        """The first word in quotes is the title of the window."""
        steps: list[str] = []
        has_title = False
        while True:
            found = re.match(r'\s*(/\w+|"[^"]*")\s*', text)
            if not found or (found[1][0] == '"' and has_title):
                return f"( {''.join(steps)}{self.nested(self.command_text, text.strip())} )"
            has_title |= found[1][0] == '"'
            text = text[found.end() :]
            value = re.match(_WORD, text)
            if found[1].lower() in _START_VALUE_SWITCHES and value:
                text = text[value.end() :]
                if found[1].lower() == "/d":
                    steps.append(self.command_text(f"cd {value[0]}") + "; ")

    def new_cmd(self, arguments: str) -> str:
        """`cmd /c` takes off the first and the last quote, unless they are only around the path of a program."""
        found = re.match(r"(?is)\s*(?:/+[^ckr\s/][^\s/]*\s*)*/+[ckr]\s*(.*)", arguments)
        if not found:
            return "sh" if "?" not in arguments else ":"  # It runs its input.
        text = found[1]
        if text.startswith('"') and not re.fullmatch(r'(?i)"[a-z]:\\[^"&|]*\.(exe|cmd|bat)"[^"]*', text):
            text = "".join(text[1:].rsplit('"', 1))
        code = self.nested(self.translate, text)
        word = self.slots.word(text)
        if literal(word) is None and literal(word[:1]) is None:  # The variable may hold a whole line.
            code += f"; eval {quoted(word[:1])}"
        return f"( {code} )"

    def nested(self, translate: Callable[[str], str], text: str) -> str:
        self.descend()
        code = translate(text)
        self.depth -= 1
        return code


def _function_name(label: str) -> str:
    return "label_" + re.sub(r"(?a)\W", "_", label)


def _maybe(code: str) -> str:
    return f"if ((condition)); then {code}; fi"
