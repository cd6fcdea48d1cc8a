"""The difference between two versions of a text file, for `hookline undo ID --diff`."""

import difflib
import tempfile
from itertools import dropwhile, islice
from pathlib import Path

from hookline import HooklineError, printable, run_git

# difflib may compare each line with each other one, and then takes minutes for a lock file. Git takes longer to start.
_MOST_PAIRS_FOR_DIFFLIB = 250_000
_GIT_DIFF = ("diff", "--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=3")
_TIMEOUT = 60


def hunks(old: bytes, new: bytes) -> list[str]:
    """The lines of a unified diff from its first `@@` on, safe to print. Raises HooklineError or OSError."""
    old_lines, new_lines = _lines(old), _lines(new)
    if len(old_lines) * len(new_lines) <= _MOST_PAIRS_FOR_DIFFLIB:
        return list(islice(difflib.unified_diff(old_lines, new_lines, lineterm=""), 2, None))
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in ("old", old_lines), ("new", new_lines):
            Path(folder, name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        done = run_git(folder, *_GIT_DIFF, "old", "new", timeout=_TIMEOUT)
    if done.code not in (0, 1):
        raise HooklineError(done.stderr.strip())
    return list(dropwhile(lambda line: not line.startswith("@@"), done.stdout.split("\n")[:-1]))


def _lines(content: bytes) -> list[str]:
    lines = printable(content.decode(errors="backslashreplace")).split("\n")
    if lines[-1]:
        return [*lines[:-1], f"{lines[-1]} (no line end)"]
    return lines[:-1]
