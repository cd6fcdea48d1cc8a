"""Choose the reader for a line's language."""

from __future__ import annotations

from collections.abc import Mapping

from hookline.base import system
from hookline.base.quick_typing import Any
from hookline.shell.bash import reader as bash
from hookline.shell.model import Command, Glob, Reading, WindowsGlob


def read(
    line: str,
    cwd: str | None,
    *,
    home: str,
    wrappers: Mapping[str, Mapping[str, Any]] | None = None,
    language: str = "posix",
) -> Reading:
    """The commands that `line` would execute in `cwd`. `language` is "posix", "powershell" or "cmd".

    `wrappers` adds to the programs that run another, as in `{"doppler run": {"values": ["-p"], "operands": 0}}`.
    Raises `TooDeep` if the line nests too deeply or would take too much work.
    """
    if language == "posix":
        return bash.read(line, cwd, home=home, wrappers=wrappers)
    errors: list[str] = []
    reading = bash.read(_translate(line, language, errors), cwd, home=home, wrappers=wrappers)
    if system.IS_WINDOWS:
        reading = reading._replace(commands=tuple(map(_with_windows_globs, reading.commands)))
    return reading._replace(error=next(iter(errors), reading.error), texts=(line, *reading.texts))


def _with_windows_globs(command: Command) -> Command:
    return command._replace(argv=tuple(WindowsGlob(word) if type(word) is Glob else word for word in command.argv))


def _translate(line: str, language: str, errors: list[str]) -> str:
    """Most calls need neither reader."""
    if language == "powershell":
        from hookline.shell.powershell import statements

        return statements.to_posix(line, errors)
    if language == "cmd":
        from hookline.shell.cmd import grammar

        return grammar.to_posix(line, errors)
    raise ValueError(f'"{language}" is no shell language. Use "posix", "powershell" or "cmd".')
