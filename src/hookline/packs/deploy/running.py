"""Run the commands that a guard is configured with."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hookline import HooklineError, run

if TYPE_CHECKING:
    from hookline import Finished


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
