"""Git's settings for a folder. This starts git, so it is only for rare cases, such as an alias."""

import subprocess
from collections.abc import Iterable

_TIMEOUT = 5


def settings(folder: str | None, given: Iterable[str] = ()) -> dict[str, list[str]]:
    """Every value of each setting, by its name in lower case. `given` has the values of git's `-c` options."""
    pairs = [entry.partition("\n") for entry in _output(folder, "config", "--list", "-z").split("\0")]
    pairs += [entry.partition("=") for entry in given]
    values: dict[str, list[str]] = {}
    for name, _, value in pairs:
        values.setdefault(name.lower(), []).append(value)
    return values


def refs(folder: str) -> list[str]:
    """The full names of the repository's branches, remote branches and tags."""
    return _output(folder, "for-each-ref", "--format=%(refname)").split()


def _output(folder: str | None, *words: str) -> str:
    """It is empty if git is missing or the folder is. The line's own git command could not run there either."""
    try:
        done = subprocess.run(
            ["git", *words], cwd=folder or "/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT
        )
    except (OSError, ValueError):
        return ""
    return done.stdout.decode(errors="replace")
