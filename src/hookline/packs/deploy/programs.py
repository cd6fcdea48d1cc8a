"""Run the lint and pull commands of a guard."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from hookline import Finished, HooklineError, run

ERROR_OUTPUT_LIMIT = 1500  # characters


def run_step(
    step: str, argv: Sequence[str], cwd: str, timeout: float, env: Mapping[str, str] | None = None
) -> Finished:
    """Run a program. If it cannot start or takes too long, the error names the `step`, such as "the lint"."""
    # Stop a little before the hook's own timeout, so that the user gets this message and nothing is left running.
    own_timeout = round(max(timeout - 1, timeout * 0.7), 1)
    try:
        return run(argv, cwd=cwd, env=env or dict(os.environ), timeout=own_timeout)
    except HooklineError as error:
        raise HooklineError(f"{step} failed: {error}") from None


def step_failed(step: str, result: Finished) -> HooklineError:
    return HooklineError(f"{step} failed with status {result.code}:\n{output_tail(result, ERROR_OUTPUT_LIMIT)}")


def output_tail(result: Finished, limit: int = 6000) -> str:
    output = (result.stdout + result.stderr).strip()
    return output[-limit:]
