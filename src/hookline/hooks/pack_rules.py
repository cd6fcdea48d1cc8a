"""A pack's rules, from a folder of TOML files. docs/packs.md describes their format.

A pack may have hundreds, and a one-shot call loads them all. So the checked tables come from a cache, and a rule's
matcher and verdict are built only when a call needs them.
"""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from hookline.base import paths, system
from hookline.base.file_changes import is_installed, stamp
from hookline.base.lazy import import_name, lazy
from hookline.base.quick_typing import Any, cast
from hookline.config.match_keys import as_list, build_matcher, keys_in
from hookline.config.values import DEFAULT_EVENT, HookSettings, Rule, Table
from hookline.engine.hook import Hook
from hookline.engine.matcher import Matcher
from hookline.hooks import handlers, rules
from hookline.model.event import HookEvent
from hookline.model.verdict import Verdict

_read_rules = lazy("hookline.hooks.pack_rule_files", "read_rules")  # it imports msgspec and tomllib


def declare_rules(folder: str | os.PathLike[str]) -> None:
    """Declare the rules of each TOML file in the folder, in the order of the files' names."""
    hooks = [hook for table in _checked_tables(os.path.abspath(folder)) for hook in _as_hooks(table)]
    handlers.declare(hooks)


def _checked_tables(folder: str) -> list[Table]:
    files = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if _is_rule_file(name)]
    # The stamp of this module changes when Hookline is upgraded, and with it the checks.
    key = str([files, *map(stamp, files), stamp(__file__)])
    caches = _cache_files(folder)
    for cache in caches:
        with suppress(OSError, ValueError, TypeError, EOFError), open(cache, "rb") as cache_file:
            cached_key, cached_tables = marshal.loads(cache_file.read())
            if cached_key == key:
                return list(cached_tables)

    tables = [_with_tuples(table) for file in files for table in _read_rules(file)]
    for cache in caches:
        with suppress(Exception):  # without a cache, calls are only slower
            _write_cache(cache, marshal.dumps([key, tables]))
            break
    return tables


def _cache_files(folder: str) -> list[str]:
    """An installed pack's cache lies beside its byte code, for every home folder, unless that is read-only."""
    in_state_folder = system.mirror_path(folder, os.path.join(paths.root(), "pack-rules")) + ".cache"
    if is_installed(folder):
        # Windows and WSL can share a checkout, and its paths differ between them.
        name = "windows-rules.cache" if system.IS_WINDOWS else "rules.cache"
        return [os.path.join(folder, "__pycache__", name), in_state_folder]
    return [in_state_folder]


def _write_cache(cache: str, data: bytes) -> None:
    if system.is_inside(cache, paths.root()):
        paths.make(os.path.dirname(cache))
    else:
        os.makedirs(os.path.dirname(cache), exist_ok=True)
    system.write_atomically(cache, data, 0o644)
    system.remove_drafts(cache)


def _with_tuples(table: Table) -> Table:
    """The table with its lists of texts in the form that a `Hook` has them, so that no call has to convert them."""
    lists = {key: tuple(as_list(table[key])) for key in ("matches", "ignores", "redact") if key in table}
    return {**table, **lists}


def _is_rule_file(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith((".", "#"))


def _as_hooks(table: Table) -> list[Hook]:
    run = partial(_verdict, table)
    matcher = cast(Matcher, _LazyMatcher(keys_in(table)))
    hooks = []
    for event in as_list(table.get("on", DEFAULT_EVENT)):
        hook = Hook(
            table["name"],
            event,
            "pack",
            run,
            "",  # whoever collects it knows the file
            matcher,
            pure=not table.get("background") and "budget" not in table,
            matches=table.get("matches", ()),
            ignores=table.get("ignores", ()),
            redacts=table.get("redact", ()),
        )
        if not HookSettings.OPTIONS.isdisjoint(table):
            hook = HookSettings(table).apply_options(hook)
        hooks.append(hook)
    return hooks


class _LazyMatcher:
    """It stands for a `Matcher`, which it builds when anything but its keys is needed."""

    _matcher: Matcher | None = None

    def __init__(self, keys: Mapping[str, Any]) -> None:
        self.keys = keys

    def __getattr__(self, name: str) -> Any:
        if self._matcher is None:
            self._matcher = build_matcher(self.keys)
        value = getattr(self._matcher, name)
        setattr(self, name, value)  # a matcher never changes, and this method is slow to reach
        return value


def _verdict(table: Table, event: HookEvent) -> Verdict:
    if "judge" not in table:
        return rules.verdict_of(Rule(table), event)
    judge: Callable[[HookEvent], Any] = import_name(*table["judge"].split(":"))

    def handler(event: HookEvent) -> handlers.HandlerResult:
        answer = judge(event)
        if answer is True:
            return rules.verdict_of(Rule(table), event)
        if answer is False:
            return None
        return cast(handlers.HandlerResult, answer)

    handler.__module__ = judge.__module__  # code from outside Hookline is called with more care
    return handlers.as_hook_function(handler)(event)
