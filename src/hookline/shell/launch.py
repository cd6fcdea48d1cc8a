"""Lists a program, and then whatever that program would run."""

from __future__ import annotations

import re
from functools import partial

from hookline.base.shells import SHELLS

from .flow import subshell
from .holes import MARK, UNSEEN
from .model import Glob, Inside, program_name
from .options import Arguments
from .output import print_output
from .scripts import run_executable, run_shell, shell_text
from .state import Context, State
from .syntax import check_depth
from .wrappers import INTERPRETERS, PACKAGE_MANAGERS, SCRIPT_RUNNERS, Wrapper, unwrap

_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_TEXT_TOOLS = ("cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "head", "tail", "xargs", "jq", "yq")


def launch(state: State, argv: list[str], context: Context) -> None:
    place = state.record(argv, context)
    program = program_name(argv[0])
    if ("/" in argv[0] or MARK in argv[0]) and run_executable(state, argv, context, place):
        return
    if wrapped := unwrap(program, argv, state.wrappers):
        subshell(state, lambda: _run_wrapped(state, argv, *wrapped, context, place))
    elif program in SHELLS:
        run_shell(state, argv, context, place)
    elif program.rstrip("0123456789.") in INTERPRETERS:
        from .interpreters import run_interpreter

        run_interpreter(state, program.rstrip("0123456789."), argv, context, place)
    elif program == "find":
        _find(state, argv, context)
    elif program in ("make", "gmake"):
        from .make import run_make

        subshell(state, lambda: run_make(state, argv, context, place))
    elif program in PACKAGE_MANAGERS:
        from .packages import run_package_script

        subshell(state, lambda: run_package_script(state, program, argv, context, place))
    elif program in SCRIPT_RUNNERS:
        from .packages import run_package_scripts

        subshell(state, lambda: run_package_scripts(state, program, argv, context, place))
    else:
        print_output(state, program, argv, context)


def launch_through(state: State, step: tuple[str, ...], argv: list[str], context: Context) -> None:
    """Follow a command that another starts. `step` is what that adds to its `via`."""
    state.depth += 1
    try:
        check_depth(state.depth)
        state.scope.spend(1)
        launch(state, argv, context.but(via=(*context.via, type(step)(map(state.holes.spell, step)))))
    finally:
        state.depth -= 1


def _run_wrapped(
    state: State, argv: list[str], wrapper: Wrapper, own: Arguments, start: int, context: Context, place: int
) -> None:
    program = program_name(argv[0])
    if own.has(*wrapper.inert.split()):
        print_output(state, program, argv, context)
        return
    for folder in own.values(*wrapper.chdir.split()):
        state.enter(state.path(folder))
    while start < len(argv):
        if assignment := re.match(r"(?s)(\w+)=(.*)", argv[start]):
            context = context.but(env=(*context.env, (assignment[1], assignment[2])))
        elif program != "env" or start + 1 == len(argv) or not _is_file_text(state, argv[start]):
            break
        start += 1
    words, rest = tuple(argv[:start]), argv[start:]
    if texts := own.values(*wrapper.text.split()):
        for text in texts:
            shell_text(state, " ".join([text, *map(quote, rest)]), (program,), context, place)
    elif wrapper.joins and rest and not (program == "tmux" and rest[1:]):  # tmux runs several words with no shell.
        if program == "parallel":
            rest = [word.replace("{}", UNSEEN) for word in rest if word != ":::"]
        shell_text(state, " ".join(rest), (program,), context, place)
    elif program == "xargs" and rest:
        for command in _xargs(state, own, rest, context.stdin):
            launch_through(state, words, command, context.but(stdin=None))
    elif rest:
        launch_through(state, words, rest, context)
    elif program == "su" or (program == "sudo" and own.has("-s", "-i")):
        run_shell(state, ["sh"], context, place)


def _is_file_text(state: State, word: str) -> bool:
    """Whether a word is text from a file. In `env $(cat .env | xargs) make`, that is variables and not a program."""
    hole = state.holes.whole(word)
    if hole is None or not (hole.feeders or hole.file):
        return False
    return all(feeder.program in _TEXT_TOOLS for feeder in hole.feeders)


def quote(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _xargs(state: State, own: Arguments, command: list[str], stdin: str | None) -> list[list[str]]:
    """The commands that xargs makes from its input."""
    markers = own.values("-I", "--replace") or (["{}"] if own.has("-i", "--replace") else [])
    unreadable = own.has("-0", "--null", "-d", "--delimiter", "-a", "--arg-file")
    if not stdin or unreadable or len(stdin) > 2000 or set(stdin) & {MARK, "'", '"', "\\"}:
        stdin = state.holes.new(markers[0] if markers else "…")
    if markers:
        lines = [line.lstrip() for line in stdin.split("\n") if line.strip()]
        return [[word.replace(markers[0], line) for word in command] for line in lines]
    items, counts = stdin.split(), own.values("-n", "--max-args")
    if own.has("-L"):
        return [command + line.split() for line in stdin.split("\n") if line.strip()]
    size = int(counts[0]) if counts and counts[0].isdecimal() and len(counts[0]) < 9 else len(items)
    return [command + items[at : at + size] for at in range(0, len(items), size or 1)] or [command]


def _find(state: State, argv: list[str], context: Context) -> None:
    def run(action: str, command: list[str]) -> None:
        if action.endswith("dir"):
            state.enter(None)
        found = state.holes.new("{}")
        words = [word if isinstance(word, Glob) else word.replace("{}", found) for word in command]
        launch_through(state, Inside(("find", action)), words, context)

    action = ""
    command: list[str] = []
    for word in argv[1:]:
        if not action:
            action, command = word if word in _FIND_ACTIONS else "", []
        elif word == ";" or (word == "+" and command[-1:] == ["{}"]):
            if command:
                subshell(state, partial(run, action, command))
            action = ""
        else:
            command.append(word)
    context.print_unknown()
