"""What a few simple programs print, for when that is run or used as a word."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from .fetchers import saves
from .holes import MARK, UNSEEN
from .model import Command
from .scope import CWD
from .state import Context, State

_SILENT = ("mkdir", "rm", "touch", "chmod", "sleep")


def print_output(state: State, program: str, argv: list[str], context: Context) -> None:
    if program in ("tee", "cp"):
        _note_files(state, program, argv[1:], context)
    elif program in ("curl", "wget"):  # What is on disk under that name is not what a later command will find.
        for path in filter(None, map(state.path, saves(Command(tuple(argv), None)))):
            state.write(path, UNSEEN, append=False)
    if context.stdout is not None and program not in _SILENT:
        printer = _PRINTERS.get(program)
        text = printer(state, argv[1:], context) if printer else None
        state.scope.spend(len(text or "") / 50_000)
        context.stdout.append(UNSEEN + "\n" if text is None else text)


def _note_files(state: State, program: str, words: list[str], context: Context) -> None:
    names = [word for word in words if not word.startswith("-")]
    if program == "tee":
        for path in filter(None, map(state.file, names)):
            state.write(path, context.stdin or UNSEEN, append="-a" in words or "--append" in words)
    elif len(names) == 2 and (target := state.path(names[1])):
        state.write(target, _cat(state, names[:1], context) or UNSEEN, append=False)


def _echo(state: State, words: list[str], context: Context) -> str:
    count = next((n for n, word in enumerate(words) if len(word) < 2 or word.rstrip("neE") != "-"), len(words))
    options, text = "".join(words[:count]), " ".join(words[count:])
    if "e" in options:
        text = _unescape(text)
    return text if "n" in options else text + "\n"


def _unescape(text: str) -> str:
    from .escapes import unescape

    # A NUL would pass for the start of a hole.
    return MARK.join(unescape(piece).replace(MARK, UNSEEN) for piece in text.split(MARK))


def printf(state: State, words: list[str], context: Context) -> str | None:
    template, *values = (words[1:] if words[:1] == ["--"] else words) or [""]
    pieces = re.split(r"(%.?)", template)
    if any(piece not in ("%s", "%b", "%d", "%%") for piece in pieces[1::2]):
        return None
    pieces[::2] = map(_unescape, pieces[::2])
    text, used = [], 0
    while True:
        state.scope.spend(len(pieces) / 20 + len(template) / 500)
        for index, piece in enumerate(pieces):
            if index % 2 and piece != "%%":
                value = values[used] if used < len(values) else ""
                text.append(_unescape(value) if piece == "%b" else value)
                used += 1
            else:
                text.append("%" if index % 2 else piece)
        if not 0 < used < len(values):
            return "".join(text)


def _cat(state: State, words: list[str], context: Context) -> str | None:
    text = []
    for word in words or ["-"]:
        if word == "-":
            text.append(context.stdin or UNSEEN)
        elif word.startswith("-") or not (path := state.path(word)):
            return None
        else:
            text.append(state.written.get(path) or state.holes.new("…", file=path) + "\n")
    return "".join(text)


def _which(state: State, words: list[str], context: Context) -> str | None:
    """The name stands for its path: either way it is that program which runs."""
    names = [word for word in words if not word.startswith("-")]
    return names[0] + "\n" if len(names) == 1 else None


def _git(state: State, words: list[str], context: Context) -> str | None:
    folder = state.scope.text(CWD) if words == ["rev-parse", "--show-toplevel"] else None
    while folder and not os.path.exists(f"{folder}/.git"):
        folder = folder.rpartition("/")[0]
    return f"{folder}\n" if folder else None


def _template(program: str, state: State, words: list[str], context: Context) -> str | None:
    from .templates import template

    return template(program, words)


def _of_path(change: Callable[[State, str], str | None]) -> Callable[[State, list[str], Context], str | None]:
    def printer(state: State, words: list[str], context: Context) -> str | None:
        words = [word for word in words if word not in ("--", "-f")]
        result = change(state, words[0]) if len(words) == 1 and state.path(words[0]) else None
        return result and result + "\n"

    return printer


_PRINTERS: dict[str, Callable[[State, list[str], Context], str | None]] = {
    "echo": _echo,
    "printf": printf,
    "cat": _cat,
    "tee": lambda state, words, context: context.stdin,
    "git": _git,
    **{program: partial(_template, program) for program in ("sed", "awk", "jq")},
    "which": _which,
    "command": _which,
    "type": lambda state, words, context: _which(state, words, context) if words[:1] in (["-p"], ["-P"]) else None,
    "pwd": lambda state, words, context: state.scope.text(CWD),
    "dirname": _of_path(lambda state, path: os.path.dirname(path.rstrip("/") or "/") or "."),
    "basename": _of_path(lambda state, path: os.path.basename(path.rstrip("/"))),
    "realpath": _of_path(State.path),
    "readlink": _of_path(State.path),
}
