"""The commands that run another command, or text."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from typing import NamedTuple

from hookline.shell.powershell.cmdlets import Parameters
from hookline.shell.powershell.values import (
    UNKNOWN,
    Argument,
    Expansion,
    Word,
    command,
    literal,
    native,
    path,
    quoted,
    unread,
    with_slashes,
)

_SHELL_VALUE_OPTIONS = ("executionpolicy", "ep", "windowstyle", "outputformat", "inputformat", "version")
_WSL_VALUE_OPTIONS = ("-d", "--distribution", "-u", "--user", "--cd")


class Call(NamedTuple):
    arguments: list[Argument]
    piped: list[Word] | None
    translate: Callable[[str], str]
    """Translates more PowerShell text."""

    def words(self) -> list[Word]:
        return [word for argument in self.arguments for word in argument.words]


def program_word(word: Word) -> Word:
    """The program as Windows finds it, where case and `.exe` do not count."""
    *start, last = with_slashes(word) or ("",)
    if isinstance(last, Expansion):
        return (*start, last)
    folder, slash, name = last.rpartition("/")
    if name.lower().endswith(".exe") or not (start or slash or name.endswith(".ps1")):
        name = re.sub(r"\.(exe|cmd|bat|com)$", "", name.lower())
    return (*start, folder + slash + name)


def _run_text(words: list[Word], call: Call) -> str:
    """Run words as PowerShell text. If some of it is a variable or a command's output, it is also read as POSIX."""
    known = " ".join("".join("${…}" if isinstance(part, Expansion) else part for part in word) for word in words)
    if all(literal(word) is not None for word in words):
        return call.translate(known)
    return f"{call.translate(known)}; {command('eval', map(quoted, words))}"


def _invoke_expression(call: Call) -> str:
    words = [word for argument in call.arguments if not argument.bare.startswith("-") for word in argument.words]
    if not words and call.piped in (None, [UNKNOWN]):
        return "sh"
    return _run_text(words or call.piped or [], call)


def _start_process(call: Call) -> str:
    """The program gets one line, which it splits at spaces."""
    given = Parameters(call.arguments, ["path", "argumentlist"], None)
    program = [_without_spaces(program_word(word)) for word in given.words("path")]
    folder = [f"cd {each}; " for each in given.paths("workingdirectory")]
    return f"( {''.join(folder)}{_run_text(program + given.words('argumentlist'), call)} )"


def _without_spaces(program: Word) -> Word:
    """A program in a folder such as `Program Files` is named without the folder, so that it stays one word."""
    text = literal(program) or ""
    if " " in text:
        return (text.rpartition("/")[2],)
    return program


def _powershell(call: Call) -> str:
    arguments = list(call.arguments)
    steps = []
    while arguments and arguments[0].bare.startswith("-") and arguments[0].bare != "-":
        option = arguments.pop(0).bare.lstrip("-").lower()
        value = [word for argument in arguments[:1] for word in argument.words]
        if "command".startswith(option) or "file".startswith(option):
            break
        if option == "ec" or "encodedcommand".startswith(option):
            return f"( {_run_encoded(value, call)} )"
        if option in ("wd", "workingdirectory"):
            steps.append(command("cd", map(path, value)))
            del arguments[:1]
        elif any(name.startswith(option) for name in _SHELL_VALUE_OPTIONS):
            del arguments[:1]
    rest = call._replace(arguments=[argument for argument in arguments if argument.bare != "-"])
    if rest.arguments and rest.arguments[0].block is not None:
        steps.append(rest.arguments[0].block)
    elif rest.arguments or call.piped is not None:
        steps.append(_run_text(rest.words(), call) if rest.arguments else _invoke_expression(rest))
    return f"( {'; '.join(steps) or 'pwsh'} )"


def _run_encoded(words: list[Word], call: Call) -> str:
    try:
        text = base64.b64decode("".join(literal(word) or "?" for word in words), validate=True).decode("utf-16-le")
    except ValueError:
        return f"{command(':', map(quoted, words))}; {unread('-EncodedCommand')}"
    return call.translate(text)


def _cmd(call: Call) -> str:
    """The file commands of cmd are aliases in PowerShell too, so its line is read as PowerShell."""
    words = [tuple(map(_from_cmd, word)) for word in call.words()]
    return f"( {_run_text(words, call)} )"


def _from_cmd(part: str) -> str:
    if isinstance(part, Expansion):
        return part
    part = re.sub(r"(?i)(?<!\S)/s(?=[\s/]|$)", "-Recurse ", part)
    part = re.sub(r"(?i)(?<!\S)(/[cdfkqy])+(?!\S)", "", part)
    return re.sub(r"%(\w+)%", r"${env:\1}", part)


def _wsl(call: Call) -> str:
    words = call.words()
    while words and (literal(words[0]) or "").startswith("-"):
        if literal(words.pop(0)) in _WSL_VALUE_OPTIONS:
            del words[:1]
    if len(words) > 1 and all(literal(word) not in ("&&", ";", "|", "||") for word in words):
        return f"( {' '.join(map(native, words))} )"
    return f"( {command('eval', map(native, words))} )"


def _for_each(call: Call) -> str:
    blocks = [argument.block or command(":", map(quoted, argument.words)) for argument in call.arguments]
    return f"{command('for psitem in', map(native, call.piped or [UNKNOWN]))}; do {'; '.join(blocks) or ':'}; done"


def _set_alias(call: Call) -> str:
    given = Parameters(call.arguments, ["name", "value"], None)
    name = "".join(literal(word) or "" for word in given.words("name")).lower()
    target = " ".join(quoted(program_word(word)) for word in given.words("value"))
    return f'function {quoted((name or "_",))} {{ {target} "$@"; }}'


LAUNCHERS: dict[str, Callable[[Call], str]] = {
    **dict.fromkeys(("invoke-expression", "iex"), _invoke_expression),
    **dict.fromkeys(("start-process", "start", "saps"), _start_process),
    **dict.fromkeys(("pwsh", "powershell"), _powershell),
    **dict.fromkeys(("foreach-object", "foreach", "%"), _for_each),
    **dict.fromkeys(("set-alias", "new-alias", "sal"), _set_alias),
    "cmd": _cmd,
    "wsl": _wsl,
}
