"""Find every mistake in a config at once, each with its place and a way to mend it."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec

from hookline.base.errors import HooklineError, suggest
from hookline.base.placeholders import shell_line
from hookline.config import FILE, VERSION, match_keys, schema
from hookline.engine.matcher import KEYS
from hookline.hooks.rules import SAYINGS
from hookline.model.event import EVENTS

_TOML_WORDS = {"`str`": "a string", "`int`": "a whole number", "`float`": "a number", "`bool`": "true or false"}
_TOML_WORDS |= {"`array`": "a list", "`object`": "a table", "`bool | str`": "a string"}

Mistakes = Iterator[tuple[str, str]]  # the key, and what is wrong with it


def parse(raw: bytes) -> dict[str, Any]:
    try:
        config = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise HooklineError(f"{FILE}: line {line} is not UTF-8. Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = " Put a regular expression in 'single quotes'." if "'\\'" in str(error) else ""
        raise HooklineError(f"{FILE}: not valid TOML: {error}.{hint}") from None
    if isinstance(version := config.get("version"), int) and version > VERSION:
        raise HooklineError(f"{FILE}: version: format {version} is from a newer Hookline. Upgrade Hookline.")
    _refuse(_in_config(config))
    return config


def convert(table: Mapping[str, Any], shape: type | None, place: str) -> Any:
    """A pack's table as an instance of its options type."""
    _refuse(_at(place, _in_table(table, shape)))
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:  # from the type's own __post_init__
        raise HooklineError(f"{FILE}: {place}: {error}") from None


def _refuse(found: Mistakes) -> None:
    if lines := [f"{FILE}: {key}: {text}" for key, text in found]:
        raise HooklineError("\n".join(lines))


def _at(place: str, found: Mistakes) -> Mistakes:
    return ((f"{place} {key}".strip(), text) for key, text in found)


def _in_config(config: dict[str, Any]) -> Mistakes:
    tables = {key: config.get(key, {}) for key in ("hook", "wrappers")}
    yield from _in_table(config, schema.Config, skip=(*_LISTS, *tables))
    seen = set()
    for key, check in _LISTS.items():
        listed = config.get(key, [])
        if not (isinstance(listed, list) and all(isinstance(table, dict) for table in listed)):
            yield key, f"start each with [[{key}]], in double brackets."
            continue
        for number, table in enumerate(listed, 1):
            name = str(table.get("name", ""))
            place = f'[[{key}]] "{name}"' if name else f"[[{key}]] number {number}"
            yield from _at(place, check(table))
            if name and name in seen:
                yield f"{place} name", "an earlier rule has this name. Give each its own."
            seen.add(name)
    for key, shape in ("hook", schema.HookOptions), ("wrappers", schema.Wrapper):
        if not (isinstance(tables[key], dict) and all(isinstance(each, dict) for each in tables[key].values())):
            yield key, f'write each as a table, [{key}."NAME"].'
            continue
        for name, table in tables[key].items():
            found = _in_hook(table, shape, None) if key == "hook" else _in_table(table, shape)
            yield from _at(f'[{key}."{name}"]', found)


def _in_rule(rule: dict[str, Any]) -> Mistakes:
    event = str(rule.get("on", "pre-tool"))
    yield from (("on", text) for text in match_keys.in_event(event))
    yield from _in_hook(rule, schema.Rule, event)
    actions = [key for key in (*SAYINGS, "run") if rule.get(key, False) is not False]
    decisions = [key for key in actions if key in ("deny", "ask", "allow")]
    if not actions:
        yield "", "it does nothing. Give it deny, ask, allow, context, warn or run."
    if len(decisions) > 1:
        yield decisions[1], f"a rule takes one decision, and this one also has {decisions[0]}."
    if "run" in rule and "deny" in decisions:
        yield "deny", "it would deny whatever `run` finds. Remove it: a failure of `run` is the denial."
    try:
        shell_line(str(rule.get("run", "")), paths=[])
    except HooklineError as error:
        yield "run", str(error)
    for decision in decisions:
        if event in EVENTS and decision not in EVENTS[event]:
            yield decision, f"a hook cannot {decision} at {event}. Use context or warn."
        elif rule.get("background") is True:
            yield decision, f"a hook in the background cannot {decision}. Remove background."


def _in_imported(table: dict[str, Any]) -> Mistakes:
    yield from _in_table(table, schema.Imported)
    yield from (("on", text) for text in match_keys.in_event(table.get("on", "pre-tool")))


def _in_deploy(table: dict[str, Any]) -> Mistakes:
    yield from _in_table(table, schema.Deploy, skip=("push",))
    yield from (("push", text) for _, text in match_keys.in_keys({"command": table.get("push", "x")}, "pre-tool"))
    if not table.keys() & {"lint", "pull", "target"}:
        yield "", "it checks nothing. Give it lint, pull or target."
    if "{dir}" not in str(table.get("pull", "{dir}")):
        yield "pull", "it must copy into {dir}, or it would overwrite the local folder."


_LISTS = {"rule": _in_rule, "deploy": _in_deploy, "imported": _in_imported}


def _in_hook(table: dict[str, Any], shape: type, event: str | None) -> Mistakes:
    yield from _in_table(table, shape, skip=(*KEYS, "on") if event else KEYS)
    yield from match_keys.in_keys({key: value for key, value in table.items() if key in KEYS}, event)


def _in_table(table: Mapping[str, Any], shape: type | None, skip: tuple[str, ...] = ()) -> Mistakes:
    """msgspec stops at the first mistake, so it is given one key at a time."""
    fields = _fields(shape)
    for key, value in table.items():
        if key not in fields:
            yield key, f"unknown key. {_hint(key, value, shape)}"
        elif key not in skip:
            try:
                msgspec.convert(value, fields[key][0])
            except msgspec.ValidationError as error:
                yield key, _reword(str(error), value, fields[key][0])
    yield from ((key, "it is missing.") for key, (_, required) in fields.items() if required and key not in table)


@cache
def _fields(shape: type | None) -> dict[str, tuple[Any, bool]]:
    """The type of each key, and whether it is required."""
    if shape is None:
        return {}
    from typing import get_type_hints

    hints = get_type_hints(shape, include_extras=True)
    info: Any = msgspec.inspect.type_info(shape)
    return {field.encode_name: (hints[field.name], field.required) for field in info.fields}


def _hint(key: str, value: object, shape: type | None) -> str:
    if shape is not schema.Config and key in ("disabled", "version"):
        return "Move it to the top of the file, above the first [table]."
    if shape is schema.HookOptions and isinstance(value, dict):
        return 'Put a name that has a dot in quotes, as in [hook."safety.self"].'
    return suggest(key, _fields(shape))


def _reword(message: str, value: object, expected: Any) -> str:
    if message.startswith("Invalid enum value") and (choices := getattr(expected, "__args__", ())):
        return f'"{value}" is not a choice. {suggest(str(value), map(str, choices))}'
    message = re.sub("`[^`]+`", lambda word: _TOML_WORDS.get(word[0], word[0]), message)
    return f"{message[0].lower()}{message[1:]}."
