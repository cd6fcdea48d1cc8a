"""Guards for any tool that pushes a folder somewhere and can pull it back: `[[deploy]]` in the config."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hookline import Event, Pack, Verdict, hook

if TYPE_CHECKING:
    import click

TIMEOUT = 120


def later(module: str, function: str, table: Any) -> Callable[[Event], Verdict | list[Verdict] | None]:
    """A handler whose code is imported only when it matches, so that other commands pay nothing for it."""
    return lambda event: getattr(import_module(module), function)(event, table)


def hooks(project_dir: str, options: dict[str, Any]) -> None:
    for table in options.get("guards", ()):
        # Each step, and the key without which there is no such step.
        for step, key in ("target", "target"), ("lint", "lint"), ("drift", "pull"), ("sync", "pull"):
            if key in table:
                hook(
                    "post-tool" if step == "sync" else "pre-tool",
                    name=f"{table['name']}.{step}",
                    command=table["push"],
                    timeout=table.get("timeout", TIMEOUT),
                    together=True,
                )(later(f"{__name__}.generic", step, table))


def commands() -> Iterable[click.Command]:
    from hookline.packs.deploy.commands import deploy

    return [deploy]


pack = Pack(hooks, dict, commands=commands)
