"""The commands that run another command, or text."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable

from hookline.base.quick_typing import NamedTuple
from hookline.shell.powershell.parameters import Parameters, forget_arguments, pass_arguments
from hookline.shell.powershell.signatures import SIGNATURES
from hookline.shell.powershell.values import Argument, program_words
from hookline.shell.translation import (
    UNKNOWN,
    Slots,
    Word,
    as_one,
    command,
    literal,
    native,
    path,
    program_word,
    quoted,
    run_program,
    unread,
    without_commands,
    written_as,
)

_SHELL_VALUE_OPTIONS = (
    *("executionpolicy", "ep", "windowstyle", "outputformat", "of", "inputformat", "if", "version"),
    *("configurationname", "configurationfile", "custompipename", "settingsfile", "psconsolefile"),
)
_WSL_VALUE_OPTIONS = ("-d", "--distribution", "--distribution-id", "-u", "--user", "--shell-type")
_NO_SYNTAX = r"""[^'"`;&|<>()]*"""
_WSL_RUN_OPTIONS = ("-e", "--exec", "--", "--system", "~")


class Call(NamedTuple):
    arguments: list[Argument]
    piped: list[Word] | None
    translate: Callable[[str], str]
    """Translates more PowerShell text."""
    run_cmd: Callable[[list[Word]], str]
    """Translates `cmd` with these arguments."""

    def words(self) -> list[Word]:
        return program_words(self.arguments)


def _run_text(words: list[Word], call: Call) -> str:
    """Run words as PowerShell text. If some of it is a variable or a command's output, it is also read as POSIX."""
    slots = Slots("".join(part for word in words for part in word))
    code = slots.fill(call.translate(" ".join(slots.text(without_commands(word)) for word in words)))
    if all(literal(word) is not None for word in words):
        return code
    if words[0][0].lstrip().startswith("& "):  # The call operator would be a mistake in POSIX.
        words = [(words[0][0].lstrip()[2:], *words[0][1:]), *words[1:]]
    return f"{code}; {command('eval', map(quoted, words))}"


def run_block(block: Argument, arguments: list[Argument]) -> str:
    assignments, _ = pass_arguments(block.declared, arguments)
    return "; ".join([*assignments, block.block or ":", *forget_arguments(block.declared)])


def _invoke_expression(call: Call) -> str:
    words = [word for argument in call.arguments if not argument.bare.startswith("-") for word in argument.words]
    if not words and call.piped in (None, [UNKNOWN]):
        return "sh"
    return _run_text(words or call.piped or [], call)


def _invoke_command(call: Call) -> str:
    """A block that runs on another machine is judged as if it ran here."""
    given = Parameters(call.arguments, "scriptblock|command= filepath|pspath= argumentlist|args=", "")
    values = [Argument([word]) for word in given.words("argumentlist")]
    steps = [run_block(argument, values) for argument in call.arguments if argument.block is not None]
    steps += [run_program(program_word(("./", *word)), given.words("argumentlist")) for word in given.words("path")]
    return f"( {'; '.join(steps) or ':'} )"


def _start_process(call: Call) -> str:
    """The program gets one line, in which only spaces and double quotes are special."""
    given = Parameters(call.arguments, SIGNATURES["start-process"], "path argumentlist")
    if given.is_dry_run():
        return ":"
    words = [_without_spaces(program_word(word)) for word in given.words("path")] + given.words("argumentlist")
    slots = Slots("".join(part for word in words for part in word))
    line = " ".join(slots.text(without_commands(word)) for word in words)
    texts = [text.replace('"', "") for text in re.findall(r'(?:"[^"]*"|\S)+', line)]
    code = slots.fill(call.translate(" ".join(["&", *map(as_argument, texts)])))
    if any(literal(word) is None for word in words):  # A variable may hold several words.
        code += f"; {command('eval', [quoted(slots.word(text)) for text in texts if re.fullmatch(_NO_SYNTAX, text)])}"
    outputs = given.paths("redirectstandardoutput") + given.paths("redirectstandarderror")
    code = command(as_one(code), [f"> {output}" for output in outputs])
    steps = [f"cd {each}" for each in given.paths("workingdirectory")]
    if "verb" in given or "credential" in given:  # An `allow` rule for the program does not cover running it so.
        steps.append("runas")
    return f"( {'; '.join([*steps, code])} )"


def as_argument(text: str) -> str:
    """The PowerShell that gives a command this text."""
    if re.fullmatch(r"--?\w*", text):
        return text
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def _without_spaces(program: Word) -> Word:
    """A program in a folder such as `Program Files` is named without the folder, so that it stays one word."""
    text = literal(program) or ""
    if " " in text:
        return (text.rpartition("/")[2],)
    return program


def _powershell(call: Call) -> str:
    arguments = list(call.arguments)
    steps: list[str] = []
    while arguments and re.fullmatch(r"(--?|/)[a-zA-Z]+", _text(arguments[0])):
        option = _text(arguments.pop(0)).lstrip("-/").lower()
        value = program_words(arguments[:1])
        if "command".startswith(option) or option in ("cwa", "commandwithargs"):
            break
        if "file".startswith(option) and value and value != [("-",)]:
            return f"( {'; '.join([*steps, _run_file(value[0], program_words(arguments[1:]))])} )"
        if option == "ec" or "encodedcommand".startswith(option):
            return f"( {'; '.join([*steps, _run_encoded(value, call)])} )"
        if option == "wd" or (len(option) > 1 and "workingdirectory".startswith(option)):
            steps.append(command("cd", map(path, value)))
            del arguments[:1]
        elif any(name.startswith(option) for name in _SHELL_VALUE_OPTIONS):
            del arguments[:1]
    rest = call._replace(arguments=[argument for argument in arguments if _text(argument) != "-"])
    if rest.arguments and rest.arguments[0].block is not None:
        steps.append(run_block(rest.arguments[0], rest.arguments[2:]))  # `-args` stands between the two.
    elif rest.arguments or call.piped is not None:
        steps.append(_run_text(rest.words(), call) if rest.arguments else _invoke_expression(rest))
    return f"( {'; '.join(steps) or ':'} )"


def _text(argument: Argument) -> str:
    return "".join(literal(word) or "" for word in argument.words)


def _run_file(script: Word, words: list[Word]) -> str:
    return command("source", [path(script), *map(native, words)])


def _import_module(call: Call) -> str:
    scripts = [word for word in call.words() if word and word[-1].lower().endswith((".ps1", ".psm1"))]
    return "; ".join(_run_file(script, []) for script in scripts) or ":"


def _run_encoded(words: list[Word], call: Call) -> str:
    try:
        text = base64.b64decode("".join(literal(word) or "?" for word in words), validate=True).decode("utf-16-le")
    except ValueError:
        return f"{command(':', map(quoted, words))}; {unread('-EncodedCommand')}"
    return call.translate(text)


def _cmd(call: Call) -> str:
    return call.run_cmd(call.words())


def _wsl(call: Call) -> str:
    """Unless it has `--exec`, the words go through a shell."""
    words = call.words()
    steps = []
    has_shell = True
    while words and (literal(words[0]) or "").startswith(("-", "~")):
        option = literal(words.pop(0))
        if option in ("--cd", "~"):
            folder = [words.pop(0)] if option == "--cd" and words else [("~",)]
            steps.append(command("cd", map(path, folder)))
        elif option in _WSL_VALUE_OPTIONS:
            del words[:1]
        elif option not in _WSL_RUN_OPTIONS:  # As in `wsl --list`, which runs no command.
            return ":"
        elif option != "--system":
            has_shell = option == "--"
            break
    if not words:
        steps.append("sh")
    elif len(words) > 1 and not (has_shell and any(re.fullmatch(r"\S*[;&|<>$]\S*", literal(w) or "") for w in words)):
        steps.append(" ".join(map(native, words)))
    else:
        steps.append(command("eval", map(native, words)))
    return f"( {'; '.join(steps)} )"


def _for_each(call: Call) -> str:
    blocks = [argument.block or command(":", map(quoted, argument.words)) for argument in call.arguments]
    return f"{command('for psitem in', map(native, call.piped or [UNKNOWN]))}; do {'; '.join(blocks) or ':'}; done"


_LAUNCHERS: dict[str, Callable[[Call], str]] = {
    "invoke-expression iex": _invoke_expression,
    "invoke-command icm": _invoke_command,
    "start-job sajb": _invoke_command,
    "start-process start saps": _start_process,
    "import-module ipmo": _import_module,
    "pwsh": _powershell,
    "powershell": _powershell,
    "foreach-object foreach %": _for_each,
    "cmd": _cmd,
    "wsl": _wsl,
}
LAUNCHER_NAMES = {name: names for names in _LAUNCHERS for name in names.split()}


def run_launcher(name: str, call: Call) -> str:
    names = LAUNCHER_NAMES[name]
    return f"{_LAUNCHERS[names](call)}; {written_as(names.split()[0], call.words())}"
