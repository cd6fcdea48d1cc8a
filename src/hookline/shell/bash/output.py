"""What a few simple programs print or write to a file, in case the line runs that text or uses it as a word."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from hookline.base.quick_typing import TypeAlias
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.state import Context, State
from hookline.shell.downloads import saves
from hookline.shell.model import Command
from hookline.shell.options import without_dashes

_SILENT = ("mkdir", "rm", "touch", "chmod", "sleep")
_Printer: TypeAlias = Callable[[State, list[str], Context], str | None]
"""Takes a program's arguments and returns what it prints, or None if that is not known."""


def print_output(state: State, program: str, argv: list[str], context: Context) -> None:
    """Note the files that a program fills, and what it prints if anything will read that."""
    if program in _FILE_WRITERS:
        _FILE_WRITERS[program](state, argv, context)
    if context.stdout is None or program in _SILENT:
        return
    text = None
    if program in _PRINTERS:
        text = _PRINTERS[program](state, argv[1:], context)
    if text is None:
        context.print_unknown()
    else:
        state.scope.spend(len(text) / 50_000)
        context.stdout.append(text)


def _operands(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _write_tee(state: State, argv: list[str], context: Context) -> None:
    for key in filter(None, map(state.file_key, _operands(argv[1:]))):
        state.write(key, context.stdin or UNKNOWN_TEXT, append="-a" in argv or "--append" in argv)


def _write_copy(state: State, argv: list[str], context: Context) -> None:
    names = _operands(argv[1:])
    if len(names) != 2:
        return
    source, target = names[0], state.path(names[1])
    if target:
        state.write(target, _cat(state, [source], context) or UNKNOWN_TEXT, append=False)


def _write_download(state: State, argv: list[str], context: Context) -> None:
    """What is on disk under that name now is not what a later command will find."""
    for path in filter(None, map(state.path, saves(Command(tuple(argv), None)))):
        state.write(path, UNKNOWN_TEXT, append=False)


def _echo(state: State, words: list[str], context: Context) -> str:
    options = ""
    while words and words[0] != "-" and words[0].rstrip("neE") == "-":
        options += words[0]
        words = words[1:]
    text = " ".join(words)
    if "e" in options:
        text = _unescape(text)
    if "n" in options:
        return text
    return text + "\n"


def _print(state: State, words: list[str], context: Context) -> str | None:
    """The `print` of zsh, with no option but `-r`."""
    if words[:1] == ["-r"]:
        return " ".join(without_dashes(words[1:])) + "\n"
    if words and words[0].startswith("-"):
        return None
    return _unescape(" ".join(words)) + "\n"


def _unescape(text: str) -> str:
    from hookline.shell.bash.escapes import unescape

    # An escaped NUL would look like the start of a placeholder, so it becomes unknown text.
    return MARK.join(unescape(piece).replace(MARK, UNKNOWN_TEXT) for piece in text.split(MARK))


def printf(state: State, words: list[str], context: Context) -> str | None:
    """What `printf` prints, if its format has only the simplest conversions."""
    template, *values = without_dashes(words) or [""]
    pieces = re.split(r"(%.?)", template)
    conversions = pieces[1::2]
    if not set(conversions) <= {"%s", "%b", "%d", "%%"}:
        return None
    first_literal, *literals = map(_unescape, pieces[::2])
    values_per_round = len(conversions) - conversions.count("%%")
    rounds = 1
    if values and values_per_round:  # The format is used again until no value is left.
        rounds = len(range(0, len(values), values_per_round))
    remaining = iter(values)
    printed = []
    for _ in range(rounds):
        state.scope.spend(len(pieces) / 20 + len(template) / 500)
        printed.append(first_literal)
        for conversion, literal in zip(conversions, literals, strict=True):
            printed += (_convert(conversion, remaining), literal)
    return "".join(printed)


def _convert(conversion: str, values: Iterator[str]) -> str:
    if conversion == "%%":
        return "%"
    if conversion == "%b":
        return _unescape(next(values, ""))
    return next(values, "")


def _cat(state: State, words: list[str], context: Context) -> str | None:
    contents = []
    for word in words or ["-"]:
        if word == "-":
            contents.append(context.stdin or UNKNOWN_TEXT)
            continue
        if word.startswith("-"):
            return None
        path = state.path(word)
        if not path:
            return None
        contents.append(state.written_files.get(path) or state.placeholders.add_file(path) + "\n")
    return "".join(contents)


def _base64(state: State, words: list[str], context: Context) -> str | None:
    """Only the decoding of its input."""
    from binascii import a2b_base64

    if words not in (["-d"], ["-D"], ["--decode"]) or not context.stdin or MARK in context.stdin:
        return None
    try:
        return a2b_base64(context.stdin).decode().replace(MARK, UNKNOWN_TEXT)
    except ValueError:
        return None


def _which(state: State, words: list[str], context: Context) -> str | None:
    """The name is given in place of its path, because either one runs the same program."""
    names = _operands(words)
    if len(names) != 1:
        return None
    return names[0] + "\n"


def _type(state: State, words: list[str], context: Context) -> str | None:
    if words and words[0] in ("-p", "-P"):
        return _which(state, words, context)
    return None


def _git(state: State, words: list[str], context: Context) -> str | None:
    if words != ["rev-parse", "--show-toplevel"]:
        return None
    folder = state.scope.text(CWD)
    while folder:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder + "\n"
        folder = folder.rpartition("/")[0]
    return None


def _line_template(program: str, state: State, words: list[str], context: Context) -> str | None:
    from hookline.shell.bash.programs.templates import line_template

    return line_template(program, words)


def _jq(state: State, words: list[str], context: Context) -> str | None:
    from hookline.shell.bash.programs.settings_files import jq_output

    return jq_output(state, words, context) or _line_template("jq", state, words, context)


def _path_printer(change: Callable[[State, str], str | None]) -> _Printer:
    """The printer for a program that takes one path and prints it in another form."""

    def printer(state: State, words: list[str], context: Context) -> str | None:
        paths = [word for word in words if word not in ("--", "-f")]
        if len(paths) != 1 or not state.path(paths[0]):
            return None
        result = change(state, paths[0])
        return result and result + "\n"

    return printer


_FILE_WRITERS = {"tee": _write_tee, "cp": _write_copy, "curl": _write_download, "wget": _write_download}


_PRINTERS: dict[str, _Printer] = {
    "echo": _echo,
    "print": _print,
    "printf": printf,
    "cat": _cat,
    "base64": _base64,
    "tee": lambda state, words, context: context.stdin,
    "git": _git,
    **{program: partial(_line_template, program) for program in ("sed", "awk")},
    "jq": _jq,
    "which": _which,
    "command": _which,
    "type": _type,
    "pwd": lambda state, words, context: state.scope.text(CWD),
    "dirname": _path_printer(lambda state, path: posixpath.dirname(path.rstrip("/") or "/") or "."),
    "basename": _path_printer(lambda state, path: posixpath.basename(path.rstrip("/"))),
    "realpath": _path_printer(State.path),
    "readlink": _path_printer(State.path),
}
