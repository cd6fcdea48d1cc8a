"""Guards for any tool that pushes a folder to a platform and can pull it back: `[[deploy]]` in the config.

This file only declares the hooks. Their code is imported when a push matches, so other commands do not pay for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from hookline import Pack, hook, lazy

TIMEOUT = 120


class Guard(NamedTuple):
    """One `[[deploy]]` table. `schema.py` describes the keys. An optional key that is not set is empty."""

    name: str
    push: str | Sequence[str]
    folder: str
    lint: str = ""
    pull: str = ""
    target: str = ""
    ignore: Sequence[str] = ()
    timeout: float = TIMEOUT


def guards_in(options: dict[str, Any]) -> list[Guard]:
    """The pack's options are the `[[deploy]]` tables, which have already been checked against the schema."""
    return [Guard(**table) for table in options.get("guards", ())]


def hooks(project_dir: str, options: dict[str, Any]) -> None:
    for guard in guards_in(options):
        if guard.target:
            _declare(guard, "pre-tool", "target", "check_target")
        if guard.lint:
            _declare(guard, "pre-tool", "lint", "check_lint")
        if guard.pull:
            _declare(guard, "pre-tool", "drift", "check_drift")
            _declare(guard, "post-tool", "sync", "sync_after_push")


def _declare(guard: Guard, event: str, step: str, function: str) -> None:
    handler = partial(lazy(f"{__name__}.handlers", function), guard=guard)
    hook(event, name=f"{guard.name}.{step}", command=guard.push, timeout=guard.timeout, together=True)(handler)


pack = Pack(hooks, dict, commands=lazy(f"{__name__}.cli", "commands"))
