"""Packs: named sets of hooks that a project turns on with `[packs.NAME]`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from hookline import config
from hookline.base.errors import HooklineError, suggest
from hookline.engine.hook import Hook
from hookline.hooks import handlers

if TYPE_CHECKING:
    import click

    from hookline.install.setup import Setup

# Found without importlib.metadata, whose import alone would double the cost of a cold call.
BUILT_IN = {name: f"hookline.packs.{name}" for name in ("safety", "deploy", "cxas", "tasks")}


class Pack(NamedTuple):
    """What a package offers under the `hookline.packs` entry point.

    `hooks(project_dir, options)` declares the hooks, with `@hook`. `options` is a dataclass, TypedDict or
    msgspec Struct, of which the pack's table in the config is made into an instance.
    """

    hooks: Callable[[str, Any], None]
    options: type | None = None
    detect: Callable[[str], bool] = lambda project_dir: False  # whether `init` should turn it on
    install: Callable[[Setup], None] = lambda setup: None  # its part in each `init`, while it is on
    checks: Callable[[str, Any], Iterable[str]] = lambda project_dir, options: ()  # what is amiss, with the fix
    commands: Callable[[], Iterable[click.Command]] = tuple


def names() -> list[str]:
    from importlib.metadata import entry_points

    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group="hookline.packs").names)]))


def wanted(loaded: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The packs that a config turns on, each with its table."""
    guards = {"deploy": {"guards": loaded["deploy"]}} if loaded.get("deploy") else {}
    return {**loaded.get("packs", {}), **guards}


def find(name: str) -> Pack:
    if name in BUILT_IN:
        pack = import_module(BUILT_IN[name]).pack
    else:
        from importlib.metadata import entry_points

        entries = entry_points(group="hookline.packs")
        if name not in entries.names:
            raise HooklineError(f'no pack "{name}" is installed beside Hookline. {suggest(name, names())}')
        pack = entries[name].load()
    if not isinstance(pack, Pack):
        raise HooklineError(f'the entry point of the pack "{name}" is not a hookline.Pack')
    return pack


def options(name: str, pack: Pack, table: Mapping[str, Any]) -> Any:
    if pack.options is dict:
        return dict(table)
    if not table and not getattr(pack.options, "__required_keys__", None):
        with suppress(TypeError):  # with nothing to check, there is no need to import the checker
            return pack.options and pack.options()
    from hookline.config.check import convert

    return convert(table, pack.options, f"[packs.{name}]")


def pack_options(project_dir: str, name: str) -> Any:
    """For a pack's commands: its options in this project, or None if it is not on."""
    tables = wanted(config.load(f"{project_dir}/{config.FILE}"))
    return options(name, find(name), tables[name]) if name in tables else None


def load(name: str, table: Mapping[str, Any], project_dir: str, config_file: str) -> list[Hook]:
    pack = find(name)
    chosen = options(name, pack, table)
    with handlers.collecting() as found:
        pack.hooks(project_dir, chosen)
    return [each._replace(name=f"{name}.{each.name}", kind="pack", file=config_file) for each in found]


def check(tables: Mapping[str, Mapping[str, Any]], project_dir: str) -> list[str]:
    """What the packs that are on find amiss in the project."""
    found = []
    for name, table in tables.items():
        pack = find(name)
        found += [f"{name}: {text}" for text in pack.checks(project_dir, options(name, pack, table))]
    return found
