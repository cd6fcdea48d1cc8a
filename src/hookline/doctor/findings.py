"""A problem that `hookline doctor` has found, with its repair if there is a safe one."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from hookline.base import paths, system
from hookline.base.problems import describe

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


def or_fault(where: str, findings: Iterable[Finding]) -> list[Finding]:
    """Run a check that is a generator. If it cannot finish, that is a fault too, and the other checks go on."""
    found = []
    try:
        for finding in findings:
            found.append(finding)
    except Exception as error:
        found.append(could_not_check(where, error))
    return found


def could_not_check(where: str, error: Exception) -> Finding:
    if isinstance(error, PermissionError) and error.filename:
        cause = f"{error.filename} cannot be read ({error.strerror}). Give this user the right to read it"
    else:
        cause = describe(error).text.rstrip(".")
    return Finding("fault", where, f"it could not be checked: {cause}.")


def shown(path: str, root: str) -> str:
    """A path as a finding gives it: relative to the project, or starting with ~, if it lies in either."""
    if system.is_inside(path, root) and root != paths.home():
        return system.relative_path(path, root)
    if system.is_inside(path, paths.home()):
        return os.path.join("~", system.relative_path(path, paths.home()))
    return path
