"""Follows Python, Node and other interpreters: `python -m`, and the program text that the line gives them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from hookline.shell.bash.flow import launch_through, subshell
from hookline.shell.bash.guesses import guess, guess_from_arguments, guess_from_text
from hookline.shell.bash.placeholders import MARK, PLACEHOLDER, UNKNOWN_TEXT
from hookline.shell.bash.programs.node import node_calls
from hookline.shell.bash.scripts import MAX_FILE_SIZE, inline_files, load_file, run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Inside
from hookline.shell.options import Arguments, Flag, is_option, take_option

_SubprocessCall: TypeAlias = tuple[str | list[str], str | None]
"""A shell line or an argv, and the folder to run it in."""


class _Language:
    def __init__(self, program_options: str, value_options: str, info_options: str = "-v") -> None:
        self.program_options = program_options.split()  # Their value is the program's text.
        self.value_options = self.program_options + value_options.split()
        self.info_options = ["--version", "-V", "--help", "-h", *info_options.split()]  # They run no program.


_PYTHON = _Language("-c", "-m -W -X", info_options="")
_NODE = _Language("-e -p -pe --eval --print", "-r --require --import --input-type --loader")
_PERL_OR_RUBY = _Language("-e -E", "-I -M -r")
# A call that runs a command in Perl, Ruby or PHP, to the end of its statement.
_RUNS_TEXT = r"(?:\b(?:system|exec|shell_exec|passthru|popen|spawn|qx)\b|%x|`)[^;\n]*"
_LANGUAGES = {
    "python": _PYTHON,
    "pypy": _PYTHON,
    "node": _NODE,
    "nodejs": _NODE,
    "tsx": _NODE,
    "ts-node": _NODE,
    "perl": _PERL_OR_RUBY,
    "ruby": _PERL_OR_RUBY,
    "php": _Language("-r", "-d"),
    "fish": _Language("-c --command", ""),
}


def run_interpreter(state: State, name: str, argv: list[str], context: Context, index: int) -> None:
    """`name` is the interpreter's name without its version."""
    language = _LANGUAGES[name]
    own, rest_start = _own_options(language, argv)
    if language is _PYTHON and own.values("-m"):
        _run_module(state, argv, own.values("-m")[0], rest_start, context)
        return
    context.print_unknown()
    inline_texts = own.values(*language.program_options)
    if inline_texts:
        text = inline_texts[0]
    elif own.has(*language.info_options):
        return
    elif rest_start >= len(argv) or argv[rest_start] in ("-", "/dev/stdin"):
        text = context.input_text()
    else:
        text = _note_script(state, language, argv, rest_start, context, index)
        _guess_from_file(state, name, argv[rest_start:], context, index)
    _follow_program(state, name, inline_files(state, text), context, index)


def run_source_file(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow a Python or JavaScript file that is named in the place of a program."""
    context.print_unknown()
    name = "python" if argv[0].endswith(".py") else "node"
    _guess_from_file(state, name, argv, context, index)
    _follow_program(state, name, inline_files(state, _written_text(state, argv[0])), context, index)


def _written_text(state: State, script: str) -> str:
    return state.written_files.get(state.path(script) or script, "")


def _guess_from_file(state: State, name: str, argv: list[str], context: Context, index: int) -> None:
    """The program `argv[0]` may run its arguments. Nothing shows which of its own subprocess calls it will reach."""
    guess_from_arguments(state, argv, context, index)
    if _written_text(state, argv[0]):
        return
    text = load_file(state, state.path(argv[0])) or ""
    if _call_finder(_LANGUAGES[name], text):
        state.texts.append(text)
        follow = partial(_run_calls, state, name, text, context, index)
        guess(state, index, partial(with_step_limit, state, index, follow))


def _own_options(language: _Language, argv: list[str]) -> tuple[Arguments, int]:
    """The interpreter's own options, and the position after them. Those after `-c` or `-m` are the program's."""
    flags: list[Flag] = []
    position = 1
    while position < len(argv) and is_option(argv[position]):
        position = take_option(argv, position, language.value_options, flags)
        if flags and flags[-1][0] in (*language.program_options, "-m"):
            break
    return Arguments((), tuple(flags)), position


def _run_module(state: State, argv: list[str], module: str, rest_start: int, context: Context) -> None:
    """`python -m pip install` counts as `pip install`, run through `python -m`."""
    *prefix, last = argv[:rest_start]
    if last != module:  # `-mpip`
        prefix.append(last.removesuffix(module))
    launch_through(state, tuple(prefix), [module, *argv[rest_start:]], context)


def _note_script(
    state: State, language: _Language, argv: list[str], position: int, context: Context, index: int
) -> str:
    """Note that the interpreter runs the file `argv[position]`. Return its text, if the line itself wrote it."""
    script = argv[position]
    text = _written_text(state, script)
    state.commands[index] = state.commands[index]._replace(script=state.placeholders.render(script))
    if language is _PYTHON and re.search(r"(?:^|/)bin/[\w-]+$", script):  # An installed program, such as `bin/pytest`.
        state.record(argv[position:], context.through(state.render(argv[:position])))
    return text


def _follow_program(state: State, name: str, text: str, context: Context, index: int) -> None:
    if text and text != UNKNOWN_TEXT:
        state.commands[index] = state.commands[index]._replace(source=state.placeholders.render(text))
    if MARK in text and re.search(f"(?m)^{PLACEHOLDER}$", text):
        state.mark_unread(index)
    if name == "fish":
        guess_from_text(state, text, context, index)
    elif name in ("perl", "ruby", "php"):
        for call in re.findall(_RUNS_TEXT, text):
            guess_from_text(state, call, context, index)
    else:
        _run_calls(state, name, text, context, index)


def _run_calls(state: State, name: str, text: str, context: Context, index: int) -> None:
    find_calls = _call_finder(_LANGUAGES[name], text)
    if find_calls is None:
        return
    if len(text) > MAX_FILE_SIZE:
        state.mark_unread(index)
        return
    state.scope.spend(len(text) / 100)
    inner = context.replace(stdin=None, stdout=None)
    for call in find_calls(text):
        subshell(state, partial(_run_call, state, name, call, inner, index))


def _call_finder(language: _Language, text: str) -> Callable[[str], Iterator[_SubprocessCall]] | None:
    """The function that finds the subprocess calls in this program, unless it surely has none."""
    if language is _PYTHON and ("subprocess" in text or "system" in text or "popen" in text):
        from hookline.shell.bash.programs.python import python_calls  # It imports `ast`, which is slow.

        return python_calls
    if language is _NODE and "child_process" in text:
        return node_calls
    return None


def _run_call(state: State, name: str, call: _SubprocessCall, context: Context, index: int) -> None:
    command, folder = call
    if folder is not None:
        state.change_folder(state.path(folder))
    if isinstance(command, str):
        run_in_new_shell(state, command, (name,), context, index)
    elif command:
        launch_through(state, Inside((name,)), command, context)
