"""Records a program, and then follows whatever that program would run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hookline.base.shells import SHELLS
from hookline.shell.bash.flow import launch_through, subshell
from hookline.shell.bash.output import print_output
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Glob, Inside, program_name
from hookline.shell.wrappers import may_wrap, unwrap

_INTERPRETERS = ("python", "pypy", "node", "nodejs", "perl", "ruby", "php", "fish")
_VERSION_CHARACTERS = "0123456789."  # As in `python3.12`.
_BUILTINS_THAT_RUN_TEXT = ("eval", "trap", "source", ".")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def launch(state: State, argv: list[str], context: Context) -> None:
    index = state.record(argv, context)
    if "/" in argv[0] or MARK in argv[0]:
        from hookline.shell.bash.scripts import run_executable

        if run_executable(state, argv, context, index):
            return
    program = program_name(argv[0])
    call = unwrap(program, argv, state.wrappers)
    if call:
        from hookline.shell.bash.wrapped import run_wrapped

        subshell(state, lambda: run_wrapped(state, argv, call, context, index))
    elif program in _FOLLOWERS:
        _FOLLOWERS[program](state, argv, context, index)
    elif program.rstrip(_VERSION_CHARACTERS) in _INTERPRETERS:
        from hookline.shell.bash.programs.interpreters import run_interpreter

        run_interpreter(state, program.rstrip(_VERSION_CHARACTERS), argv, context, index)
    else:
        print_output(state, program, argv, context)


def may_start_commands(argv: Sequence[str]) -> bool:
    """A quick test. If it is false, there is nothing to follow in the command."""
    name = argv[0]
    if "/" in name or "@" in name or name in _FOLLOWERS or name in _BUILTINS_THAT_RUN_TEXT:
        return True
    return name.rstrip(_VERSION_CHARACTERS) in _INTERPRETERS or may_wrap(argv)


def _shell(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.scripts import run_shell

    run_shell(state, argv, context, index)


def _make(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.make import run_make

    subshell(state, lambda: run_make(state, argv, context, index))


def _package_manager(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.packages import run_package_script

    subshell(state, lambda: run_package_script(state, argv, context, index))


def _script_runner(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.packages import run_matching_scripts

    subshell(state, lambda: run_matching_scripts(state, argv, context, index))


def _find(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow the command of each `-exec` and the like."""
    action = None
    command: list[str] = []
    for word in argv[1:]:
        if action is None:
            if word in _FIND_ACTIONS:
                action, command = word, []
        elif word == ";" or (word == "+" and command[-1:] == ["{}"]):
            if command:
                subshell(state, partial(_run_find_action, state, action, command, context))
            action = None
        else:
            command.append(word)
    context.print_unknown()


def _run_find_action(state: State, action: str, command: list[str], context: Context) -> None:
    if action.endswith("dir"):  # It runs in the folder of each file that is found.
        state.change_folder(None)
    found_file = state.placeholders.add("{}")
    argv = [word if isinstance(word, Glob) else word.replace("{}", found_file) for word in command]
    launch_through(state, Inside(("find", action)), argv, context)


# The programs that run commands in a way of their own. For one that just takes a command, see `shell.wrappers`.
_FOLLOWERS: dict[str, Callable[[State, list[str], Context, int], None]] = {
    **dict.fromkeys(SHELLS, _shell),
    **dict.fromkeys(("make", "gmake"), _make),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _package_manager),
    **dict.fromkeys(("run-s", "run-p", "npm-run-all"), _script_runner),
    "find": _find,
}
