"""Follows Python, Node and other interpreters: `python -m`, and the program text that the line gives them."""

from __future__ import annotations

import re

from hookline.shell.bash.flow import launch_through
from hookline.shell.bash.guesses import guess_from_arguments, guess_from_text
from hookline.shell.bash.placeholders import MARK, PLACEHOLDER, UNKNOWN_TEXT
from hookline.shell.bash.programs.source_files import follow_file, follow_text
from hookline.shell.bash.scripts import inline_files
from hookline.shell.bash.state import Context, State
from hookline.shell.options import Arguments, Flag, is_option, take_option


class _Language:
    def __init__(self, program_options: str, value_options: str, info_options: str = "-v") -> None:
        self.program_options = program_options.split()  # Their value is the program's text.
        self.value_options = self.program_options + value_options.split()
        self.info_options = ["--version", "-V", "--help", "-h", *info_options.split()]  # They run no program.


_PYTHON = _Language("-c", "-m -W -X", info_options="")
_NODE = _Language("-e -p -pe --eval --print", "-r --require --import --input-type --loader")
_PERL_OR_RUBY = _Language("-e -E", "-I -M -r")
# A call that runs a command in Perl, Ruby, PHP, Lua, R or Julia, to the end of its statement.
_RUNS_TEXT = r"(?:\b(?:system2?|exec|os\.execute|shell_exec|passthru|popen|spawn|qx)\b|%x|`)[^;\n]*"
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
    "lua": _Language("-e", "-l"),
    "luajit": _Language("-e", "-l -j"),
    "Rscript": _Language("-e", ""),
    "julia": _Language("-e -E --eval --print", "-L -J -t -p"),
    "fish": _Language("-c --command", ""),
}
_READERS = {_PYTHON: "python", _NODE: "node"}  # The languages whose subprocess calls are read exactly.


def run_interpreter(state: State, name: str, argv: list[str], context: Context, index: int) -> None:
    """`name` is the interpreter's name without its version."""
    language = _LANGUAGES[name]
    own, rest_start = _own_options(language, argv)
    if language is _PYTHON and own.values("-m"):
        _run_module(state, argv, own.values("-m")[0], rest_start, context, index)
        return
    rest = argv[rest_start:]
    inline_texts = own.values(*language.program_options)
    output = None
    if inline_texts:
        output = _follow_text(state, name, [argv[0], "-c", *rest], inline_texts[0], context, index)
    elif own.has(*language.info_options):
        pass
    elif not rest or rest[0] in ("-", "/dev/stdin"):
        output = _follow_text(state, name, [argv[0], "-", *rest[1:]], context.input_text(), context, index)
    else:
        _note_script(state, language, argv, rest_start, context, index)
        _follow_script(state, name, [argv[0], *rest], context, index)
    if output is None or MARK in output:
        context.print_unknown()
    elif context.stdout is not None:
        context.stdout.append(state.guess(output) + "\n")


def run_source_file(state: State, name: str, argv: list[str], context: Context, index: int) -> None:
    """Follow a Python or JavaScript file that is named in the place of a program. `name` is its interpreter."""
    context.print_unknown()
    _follow_script(state, name, [name, *argv], context, index)


def _follow_script(state: State, name: str, argv: list[str], context: Context, index: int) -> None:
    """`argv` is the interpreter, the file and its arguments. The program may run those arguments, too."""
    guess_from_arguments(state, argv[1:], context, index)
    written = state.written_files.get(state.path(argv[1]) or argv[1])
    if written:
        _follow_text(state, name, argv, written, context, index)
    elif _LANGUAGES[name] in _READERS:
        follow_file(state, _READERS[_LANGUAGES[name]], argv, context, index)


def _own_options(language: _Language, argv: list[str]) -> tuple[Arguments, int]:
    """The interpreter's own options, and the position after them. Those after `-c` or `-m` are the program's."""
    flags: list[Flag] = []
    position = 1
    while position < len(argv) and is_option(argv[position]):
        position = take_option(argv, position, language.value_options, flags)
        if flags and flags[-1][0] in (*language.program_options, "-m"):
            break
    return Arguments((), tuple(flags)), position


def _run_module(state: State, argv: list[str], module: str, rest_start: int, context: Context, index: int) -> None:
    """`python -m pip install` counts as `pip install`, run through `python -m`. A local module is followed too."""
    *prefix, last = argv[:rest_start]
    if last != module:  # `-mpip`
        prefix.append(last.removesuffix(module))
    launch_through(state, tuple(prefix), [module, *argv[rest_start:]], context)
    for suffix in ".py", "/__main__.py":
        file = module.replace(".", "/") + suffix
        follow_file(state, "python", [argv[0], file, *argv[rest_start:]], context, index)


def _note_script(
    state: State, language: _Language, argv: list[str], position: int, context: Context, index: int
) -> None:
    """Note that the interpreter runs the file `argv[position]`."""
    script = argv[position]
    state.commands[index] = state.commands[index]._replace(script=state.placeholders.render(script))
    if language is _PYTHON and re.search(r"(?:^|/)bin/[\w-]+$", script):  # An installed program, such as `bin/pytest`.
        state.record(argv[position:], context.through(state.render(argv[:position])))


def _follow_text(state: State, name: str, argv: list[str], text: str, context: Context, index: int) -> str | None:
    """Follow a program that the line holds. Return the line that it prints, if that is known."""
    text = inline_files(state, text)
    if text and text != UNKNOWN_TEXT:
        state.commands[index] = state.commands[index]._replace(source=state.placeholders.render(text))
    if MARK in text and re.search(f"(?m)^{PLACEHOLDER}$", text):
        state.mark_unread(index)
    if _LANGUAGES[name] in _READERS:
        return follow_text(state, _READERS[_LANGUAGES[name]], argv, text, context, index)
    if name == "fish":
        guess_from_text(state, text, context, index)
    else:
        for call in re.findall(_RUNS_TEXT, text):
            guess_from_text(state, call, context, index)
    return None
