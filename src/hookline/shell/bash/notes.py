"""Acts on the notes that a translation from PowerShell or cmd puts after a command. A note is no command itself."""

from __future__ import annotations

from hookline.shell.bash.scripts import load_file
from hookline.shell.bash.state import Context, State
from hookline.shell.model import WRITTEN_AS, Inside

_SCRIPT_SUFFIXES = (".ps1", ".bat", ".cmd")


def follow_note(state: State, argv: list[str], context: Context) -> None:
    if len(argv) < 2 or not state.commands:
        return
    if argv[0] == WRITTEN_AS:
        _note_spelling(state, argv[1:], context)
    else:
        _run_local_script(state, argv[1:], context)


def _note_spelling(state: State, argv: list[str], context: Context) -> None:
    """So a rule on `Remove-Item` matches, though the command is `rm`."""
    state.record(argv, context.through(Inside(("spelling",))).replace(redirects=()))
    spelling = state.commands.pop()
    last = state.commands[-1]
    state.commands[-1] = last._replace(guesses=(*last.guesses, spelling))


def _run_local_script(state: State, argv: list[str], context: Context) -> None:
    """Windows finds a script without its suffix."""
    names = [argv[0] + suffix for suffix in _SCRIPT_SUFFIXES]
    if argv[0].lower().endswith(_SCRIPT_SUFFIXES):
        names = [argv[0]]
    for name in names:
        path = state.path(name)
        if path and load_file(state, path) is not None:
            state.launch(state, [path, *argv[1:]], context)
