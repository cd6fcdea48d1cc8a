"""The way in: from a line to its commands."""

from __future__ import annotations

from hookline.base import system
from hookline.shell.bash.flow import run_traps
from hookline.shell.bash.launch import launch, may_hide_commands, may_start_commands
from hookline.shell.bash.parser import Parser, plain_words
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.scope import CWD, FOLDER_STACK, Scope, scalar
from hookline.shell.bash.state import Context, State
from hookline.shell.bash.walk import walk, walk_nested
from hookline.shell.model import Command, Reading, TooDeep, absolute_path
from hookline.shell.wrappers import UserWrappers


def read(line: str, cwd: str | None, *, home: str, wrappers: UserWrappers | None = None) -> Reading:
    """List the commands that `line` would execute if bash ran it in `cwd`.

    `wrappers` adds to the programs that run another, as in `{"doppler run": {"values": ["-p"], "operands": 0}}`.
    Raises `TooDeep` if the line nests too deeply or would take too much work.
    """
    folder = absolute_path(cwd or "", None)
    words = plain_words(line)
    # Many lines are this simple, and need no parsing.
    if words and not wrappers and not may_start_commands(words) and not may_hide_commands(words):
        return Reading((Command(words, folder),), None, (line,))

    line = line.replace(MARK, "")  # Bash drops NUL characters too.
    here = scalar(folder and system.with_slashes(folder))
    at_home = (system.with_slashes(home),)
    scope = Scope({CWD: here, "PWD": here, "HOME": at_home, system.HOME_VARIABLE: at_home, FOLDER_STACK: ()})
    state = State(scope, wrappers, walk_nested, launch)
    state.texts.append(line)
    try:
        walk(state, Parser(line, 0, state.errors).script(), Context())
        run_traps(state)
    except RecursionError:
        raise TooDeep("the shell line nests too deeply; split it into simpler commands") from None
    first_error = next(iter(state.errors), None)
    return Reading(tuple(state.commands), first_error, tuple(state.texts))
