"""How to run this installation of Hookline from a shell. It is not on the PATH if a project has brought it."""

import os
import sys

from hookline.base import paths, system


def full_command(shell: str = "powershell") -> str:
    """Shell words that work with any PATH. `shell` matters only on Windows."""
    program = system.own_program()
    if program:
        return system.quote_program(program, shell)
    # Without -P, a folder called `hookline` in the current folder would be run instead.
    return f"{system.quote_program(sys.executable, shell)} -P -m hookline"


def is_first_in(folders: list[str]) -> bool:
    """Whether a shell with these folders on its PATH runs this installation for the name `hookline`."""
    program = system.own_program()
    if not program:
        return False
    for folder in folders:
        found = os.path.join(folder, os.path.basename(program))
        if system.is_executable(found):
            return os.path.isabs(found) and os.path.samefile(found, program)
    return False


def with_runnable_commands(message: str) -> str:
    """One of Hookline's own messages, with each `hookline ...` in a form that works in the user's terminal."""
    # pipx and uv put it in ~/.local/bin, which a terminal has on its PATH even where a desktop app does not.
    if is_first_in([*os.get_exec_path(), os.path.join(paths.home(), ".local", "bin")]):
        return message
    return message.replace("`hookline ", f"`{full_command()} ")
