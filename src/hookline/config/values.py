"""A checked config as typed values. Only this module and entries.py read its tables by key.

These are plain classes, and not the Structs of schema.py, because importing msgspec would slow every one-shot call.
"""

from __future__ import annotations

from collections.abc import Mapping

from hookline.base.quick_typing import TYPE_CHECKING, Any, get_args
from hookline.config import match_keys
from hookline.engine.hook import Hook, Mode, OnFailure
from hookline.model import verdict
from hookline.model.event_types import EventName

if TYPE_CHECKING:
    from hookline.config.entries import Extends, Imported

Table = Mapping[str, Any]

VERSION = 1
DEFAULT_EVENT: EventName = "pre-tool"

# The keys of a rule that give a fixed verdict, each with the function that makes it from the key's text.
ACTIONS = {
    "deny": verdict.deny,
    "ask": verdict.ask,
    "allow": verdict.allow,
    "halt": verdict.halt,
    "context": verdict.context,
    "warn": verdict.warn,
}
# Lists of tables at the top level that belong to the pack of the same name. The module has its SHAPE and mistakes().
PACK_SECTIONS = {"deploy": "hookline.packs.deploy.schema"}


class HookSettings:
    """The options and match keys that any hook can be given. An option that is None was not given."""

    OPTIONS = frozenset(("timeout", "on_failure", "background", "max_denials", "mode", "locked"))

    def __init__(self, table: Table) -> None:
        self.timeout: float | None = table.get("timeout")
        self.on_failure: OnFailure | None = table.get("on_failure")
        self.background: bool | None = table.get("background")
        self.max_denials: int | None = table.get("max_denials")
        self.mode: Mode | None = table.get("mode")
        self.locked: bool | None = table.get("locked")
        self.match_keys = match_keys.keys_in(table)

    def apply_options(self, hook: Hook) -> Hook:
        if self.timeout is not None:
            hook = hook._replace(timeout=self.timeout)
        if self.on_failure is not None:
            hook = hook._replace(on_failure=self.on_failure)
        if self.background is not None:
            hook = hook._replace(background=self.background)
        if self.max_denials is not None:
            hook = hook._replace(max_denials=self.max_denials)
        if self.mode is not None:
            hook = hook._replace(mode=self.mode)
        if self.locked is not None:
            hook = hook._replace(locked=self.locked)
        return hook


class Rule(HookSettings):
    """One `[[rule]]`, at one of its events."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.name: str = table["name"]
        self.event: EventName = table.get("on", DEFAULT_EVENT)
        self.run: str | None = table.get("run")
        self.per_package: str | list[str] | bool = table.get("per_package", False)
        self.budget: int | None = table.get("budget")
        self.rewrite: str | None = table.get("rewrite")
        self.redact: tuple[str, ...] = tuple(match_keys.as_list(table.get("redact", ())))
        self.matches: tuple[str, ...] = tuple(match_keys.as_list(table.get("matches", ())))
        self.ignores: tuple[str, ...] = tuple(match_keys.as_list(table.get("ignores", ())))
        self.verdict = verdict.SILENCE
        for key, make_verdict in ACTIONS.items():
            text = table.get(key, False)
            if text is True:  # `deny = true` is a denial with no reason
                self.verdict = self.verdict.merge(make_verdict(""))
            elif text is not False:
                self.verdict = self.verdict.merge(make_verdict(text))

    @property
    def is_advisory(self) -> bool:
        """Whether a failure of `run` is only a warning."""
        return bool(self.run and self.verdict.warnings and not self.verdict.decision)


def rules_of(table: Table) -> list[Rule]:
    """A rule for each event in the table's `on`."""
    if not isinstance(table.get("on"), list):
        return [Rule(table)]
    return [Rule({**table, "on": event}) for event in dict.fromkeys(table["on"])]


class Config:
    """One config.toml. `label` is what messages call the file."""

    def __init__(self, tables: Table, file: str, label: str) -> None:
        self.file = file
        self.label = label
        self.disabled: tuple[str, ...] = tuple(tables.get("disabled", ()))
        self.install: str | None = tables.get("install")
        self.rules = [rule for table in tables.get("rule", ()) for rule in rules_of(table)]
        self.extends: list[Extends] = []
        self.imported: list[Imported] = []
        if "extends" in tables or "imported" in tables:
            from hookline.config import entries

            self.extends = [entries.Extends.of(table) for table in tables.get("extends", ())]
            self.imported = [entries.Imported(**table) for table in tables.get("imported", ())]
        self.hook_settings = {name: HookSettings(table) for name, table in tables.get("hook", {}).items()}
        self.wrappers: Mapping[str, Table] = tables.get("wrappers", {})  # in the form that the shell reader takes
        self.program_options: Mapping[str, Table] = tables.get("options", {})
        # The packs that are on. Each table is checked against the pack's own options when the pack is loaded.
        self.packs: dict[str, Table] = dict(tables.get("packs", {}))
        for name, table in self.packs.items():
            for_hooks = hook_options_in(table)
            if for_hooks:
                self.packs[name] = {key: value for key, value in table.items() if key not in for_hooks}
                self.hook_settings[name] = HookSettings({**for_hooks, **tables.get("hook", {}).get(name, {})})
        for name in PACK_SECTIONS:
            if tables.get(name):
                self.packs[name] = {"guards": tables[name]}


def hook_options_in(pack_table: Table) -> Table:
    """The options that are for the pack's hooks. The pack may have its own with these names and other values."""
    options = {}
    if pack_table.get("mode") in get_args(Mode):
        options["mode"] = pack_table["mode"]
    if isinstance(pack_table.get("locked"), bool):
        options["locked"] = pack_table["locked"]
    return options
