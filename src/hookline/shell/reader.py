"""The way in: from a line to its commands."""

from __future__ import annotations

from .flow import run_traps
from .model import Command, Reading, TooDeep
from .parser import Parser, plain_words
from .scope import CWD, FOLDER_STACK, Scope
from .state import Context, State, UserWrappers, absolute
from .walk import nested, walk
from .wrappers import is_ordinary


def read(line: str, cwd: str | None, *, home: str, wrappers: UserWrappers | None = None) -> Reading:
    """List the commands that `line` would execute if bash ran it in `cwd`.

    `wrappers` adds to the programs that run another, as in `{"doppler run": {"values": ["-p"], "operands": 0}}`.
    Raises `TooDeep` if the line nests too deeply or would take too much work.
    """
    folder = absolute(cwd, None) if cwd else None
    if (words := plain_words(line)) and not wrappers and is_ordinary(words):
        return Reading((Command(words, folder),), None, (line,))
    line = line.replace("\0", "")  # Bash drops them too, and here they mark holes.
    here = (folder,) if folder else None
    state = State(Scope({CWD: here, "PWD": here, "HOME": (home,), FOLDER_STACK: ()}), wrappers, nested)
    state.texts.append(line)
    try:
        walk(state, Parser(line, 0, state.errors).script(), Context())
        run_traps(state)
    except RecursionError:
        raise TooDeep("the shell line nests too deeply; split it into simpler commands") from None
    return Reading(tuple(state.commands), state.errors[0] if state.errors else None, tuple(state.texts))
