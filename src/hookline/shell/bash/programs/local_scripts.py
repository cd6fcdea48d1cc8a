"""Follows scripts that a line runs without naming their paths: through `PATH`, `find`, `xargs` or `run-parts`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from functools import partial

from hookline.base import git
from hookline.base.shells import SHELLS
from hookline.base.system import IS_WINDOWS, is_inside, relative_path, with_slashes
from hookline.shell.bash.flow import launch_through, subshell
from hookline.shell.bash.guesses import guess
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Command, Inside, program_name


def run_from_path(state: State, argv: list[str], context: Context, index: int) -> bool:
    """Follow a program if `PATH` leads to a shell script of the line's or the project's. Return whether it does."""
    for folder in _folders_from_line(state) + _folders_in_project(state):
        path = posixpath.join(folder, argv[0])
        if path in state.written_files or os.path.isfile(path):
            from hookline.shell.bash.scripts import run_executable

            return run_executable(state, [path, *argv[1:]], context, index)
    return False


def _folders_from_line(state: State) -> list[str]:
    text = state.scope.text("PATH") or ""
    entries = text.split(":")
    if IS_WINDOWS:  # `$PWD/bin` starts with a drive there, and PowerShell and cmd put `;` between the entries.
        entries = re.findall(r"(?:[A-Za-z]:)?[^:;]+", text)
    return list(filter(None, map(state.path, entries)))


def _folders_in_project(state: State) -> list[str]:
    """Hidden folders, such as `.venv/bin` and `node_modules/.bin`, hold installed programs and are left out."""
    cwd = state.scope.text(CWD)
    if not cwd or cwd == "/":
        return []
    top = git.top(cwd) or cwd
    entries = filter(None, map(state.path, os.environ.get("PATH", "").split(os.pathsep)))
    return [entry for entry in entries if is_inside(entry, top) and "/." not in "/" + relative_path(entry, top)]


def guess_found_scripts(
    state: State, command: list[str], marker: str, pipeline: Sequence[Command], context: Context, index: int
) -> None:
    """If the command runs the file `marker` as a script, follow each file that the pipeline lists."""
    operands = [word for word in command if not word.startswith("-")]
    if operands and program_name(operands[0]) in SHELLS:
        operands = operands[1:]
    if not pipeline or operands[:1] != [marker]:
        return
    from hookline.shell.bash.scripts import with_step_limit
    from hookline.shell.listed import listed_by

    scripts = list(filter(os.path.isfile, listed_by(pipeline)))

    def follow() -> None:
        for script in scripts:
            argv = [with_slashes(script) if word == marker else word for word in command]
            subshell(state, partial(launch_through, state, Inside(("found",)), argv, context))

    guess(state, index, partial(with_step_limit, state, index, follow))
