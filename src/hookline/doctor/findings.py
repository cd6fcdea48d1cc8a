"""A problem that `hookline doctor` has found, with its repair if there is a safe one."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from hookline.base import system

Repair = Callable[[], object]


class Finding(NamedTuple):
    level: Literal["fault", "warning"]
    """A fault stops a hook from running. A warning is about something that might."""
    where: str
    text: str
    """What is wrong, and what to do."""
    repair: Repair | None = None
    """Set only where the repair is safe to make without asking."""


def edit_file(file: Path, change: Callable[[str], str]) -> Repair:
    """A repair that passes the text of a file through `change`."""

    def repair() -> None:
        old = file.read_bytes().decode(errors="surrogateescape")
        system.write_atomically(file, change(old).encode(errors="surrogateescape"))

    return repair
