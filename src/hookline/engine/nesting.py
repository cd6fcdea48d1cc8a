"""Keep a hook that starts an agent, such as `claude -p` at a stop, from setting itself off without end.

While a hook runs, a variable names it. An agent that the hook starts inherits the variable and hands it to its own
hooks, so Hookline can skip that one hook there. Every other hook still guards the inner agent.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from hookline.engine.hook import Hook

VARIABLE = "INSIDE_HOOKLINE"  # one hook on each line


def is_already_running(hook: Hook) -> bool:
    return not hook.pure and _identity(hook) in os.environ.get(VARIABLE, "").split("\n")


def variables_for(hooks: Iterable[Hook]) -> dict[str, str]:
    """The variable to set while these hooks run. A pure hook starts no program, and so needs none."""
    running = [_identity(hook) for hook in hooks if not hook.pure]
    if not running:
        return {}
    return {VARIABLE: "\n".join([*os.environ.get(VARIABLE, "").splitlines(), *running])}


def _identity(hook: Hook) -> str:
    return f"{hook.name} at {hook.event} in {hook.file}"
