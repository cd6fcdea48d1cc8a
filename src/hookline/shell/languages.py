"""Choose the reader for a line's language."""

from collections.abc import Mapping
from typing import Any

from hookline.shell.bash import reader as bash
from hookline.shell.model import Reading


def read(
    line: str,
    cwd: str | None,
    *,
    home: str,
    wrappers: Mapping[str, Mapping[str, Any]] | None = None,
    language: str = "posix",
) -> Reading:
    """The commands that `line` would execute if it were run in `cwd`. `language` is "posix" or "powershell".

    `wrappers` adds to the programs that run another, as in `{"doppler run": {"values": ["-p"], "operands": 0}}`.
    Raises `TooDeep` if the line nests too deeply or would take too much work.
    """
    if language == "powershell":
        return _read_powershell(line, cwd, home, wrappers)
    return bash.read(line, cwd, home=home, wrappers=wrappers)


def _read_powershell(
    line: str, cwd: str | None, home: str, wrappers: Mapping[str, Mapping[str, Any]] | None
) -> Reading:
    from hookline.shell.powershell.statements import to_posix  # Most calls never need it.

    errors: list[str] = []
    reading = bash.read(to_posix(line, errors), cwd, home=home, wrappers=wrappers)
    return reading._replace(error=next(iter(errors), reading.error), texts=(line, *reading.texts))
