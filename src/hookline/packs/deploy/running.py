"""Run the commands that a guard is configured with."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hookline import HooklineError, run

if TYPE_CHECKING:
    from hookline.hooks.process import Finished


def shell_line(line: str, **values: str) -> list[str]:
    """The argv for a line with `{name}` in it. The values are passed as arguments, so none is read as shell text."""
    numbers = {f"{{{name}}}": number for number, name in enumerate(values, 1)}
    text, inside = "", [""]  # the quotes and brackets that are open
    pieces = iter(re.findall(r"\{\w+\}|\$\(|.", line, re.DOTALL))
    for piece in pieces:
        quote = inside[-1] if inside[-1] in ("'", '"') else ""
        if piece in numbers:
            piece = f'{quote}"${{{numbers[piece]}}}"{quote}'
        elif piece == quote or (piece == ")" and inside[-1].endswith("(")):
            inside.pop()
        elif piece == "\\" and quote != "'":
            piece += next(pieces, "")
        elif (piece == "$(" and quote != "'") or (piece in ("'", '"', "(") and not quote):
            inside.append(piece)
        text += piece
    return ["/bin/sh", "-c", text, "sh", *values.values()]


def attempt(what: str, argv: Sequence[str], cwd: str, timeout: float, env: Mapping[str, str] | None = None) -> Finished:
    """A program that cannot be started, or overruns, is an error that names `what`."""
    try:
        # A moment short of the hook's own limit, so that the message is this one and nothing is left running.
        return run(argv, cwd=cwd, env=env or dict(os.environ), timeout=round(max(timeout - 1, timeout * 0.7), 1))
    except HooklineError as error:
        raise HooklineError(f"{what} failed: {error}") from None


def failure(what: str, done: Finished) -> HooklineError:
    return HooklineError(f"{what} failed with status {done.code}:\n{output(done, 1500)}")


def output(done: Finished, most: int = 6000) -> str:
    return (done.stdout + done.stderr).strip()[-most:]


def words(text: str) -> list[str]:
    return [os.path.expanduser(word) for word in shlex.split(text)]
