"""Find every mistake in a config at once, each with its place and a way to fix it."""

import re
import shlex
import tomllib
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, get_type_hints

import msgspec

from hookline.base.errors import HooklineError, suggest
from hookline.base.lazy import import_name, lazy
from hookline.base.placeholders import shell_line
from hookline.config import extends, match_keys, schema
from hookline.config.match_keys import KEY_NAMES, Mistakes
from hookline.config.values import ACTIONS, DEFAULT_EVENT, PACK_SECTIONS, VERSION, Table, hook_options_in
from hookline.model.event_types import EVENTS

TableCheck = Callable[[Table], Mistakes]

_check_requires = lazy("hookline.config.requires", "check_requires")  # it imports packaging

# msgspec's names for types, and what someone who writes TOML calls them.
_TYPE_NAMES = {
    "`str`": "a string",
    "`bool | str`": "a string",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}


def parse(raw: bytes, label: str = ".hookline/config.toml") -> dict[str, Any]:
    """The tables of a config that has no mistakes. `label` is what messages call the file."""
    try:
        tables = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise _error(label, [f"line {line} is not UTF-8. Save the file as UTF-8."]) from None
    except tomllib.TOMLDecodeError as error:
        message = f"not valid TOML: {error}."
        if "'\\'" in str(error):  # tomllib has no error codes
            message += " Put a regular expression in 'single quotes'."
        raise _error(label, [message]) from None
    if "requires" in tables:  # first, since any other mistake may be a key that a newer Hookline knows
        raise_mistakes(label, "", _check_requires(tables))
    version = tables.get("version")
    if isinstance(version, int) and version > VERSION:
        raise _error(label, [f"version: format {version} is from a newer Hookline. Upgrade Hookline."])
    raise_mistakes(label, "", _check_config(tables))
    raise_mistakes(label, "", _check_install(tables.get("install", "")))
    return tables


def _check_install(source: str) -> Mistakes:
    """The launcher has to read this key with no Python, and hands it to pip as one word."""
    if source.startswith("-") or not source.isprintable() or any(character in source for character in "\"'\\"):
        yield "install", 'expected one URL or path with no quote or backslash, such as "git+https://HOST/hookline@TAG".'


def convert(table: Table, shape: type | None, label: str, place: str) -> Any:
    """A pack's table as an instance of its options type."""
    raise_mistakes(label, place, _check_table(table, shape))
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:  # from the type's own __post_init__
        raise _error(label, [f"{place}: {error}"]) from None


def raise_mistakes(label: str, place: str, mistakes: Mistakes) -> None:
    """Raise one error that lists all the mistakes, if there are any."""
    messages = [f"{key}: {text}" for key, text in _under(place, mistakes)]
    if messages:
        raise _error(label, messages)


def _error(label: str, messages: list[str]) -> HooklineError:
    return HooklineError("\n".join(f"{label}: {message}" for message in messages), code="config")


def _under(place: str, mistakes: Mistakes) -> Mistakes:
    return ((f"{place} {key}".strip(), text) for key, text in mistakes)


def _check_config(tables: Table) -> Mistakes:
    yield from _check_table(tables, schema.Config, skip=("extends", *_LISTS_OF_TABLES, *_NAMED_TABLES))
    yield from _check_extends(tables.get("extends", []))
    names_seen: set[str] = set()
    for key, check in _LISTS_OF_TABLES.items():
        yield from _check_list_of_tables(key, tables.get(key, []), check, names_seen)
    for key, check in _NAMED_TABLES.items():
        yield from _check_named_tables(key, tables.get(key, {}), check)
    packs = tables.get("packs")
    for name in PACK_SECTIONS:
        if isinstance(packs, dict) and isinstance(packs.get(name), dict):
            for key in packs[name]:
                if key not in hook_options_in(packs[name]):
                    yield f"[packs.{name}] {key}", f"this pack has no options. Write each of its guards as [[{name}]]."


def _check_extends(value: object) -> Mistakes:
    if not (isinstance(value, list) and all(isinstance(table, dict) for table in value)):
        yield "extends", 'expected a list of tables, as in [{ git = "https://example.com/policy", ref = "v3" }].'
        return
    well_formed = []
    for number, table in enumerate(value, 1):
        mistakes = list(_check_table(table, schema.Extends)) or list(extends.check_policy(table))
        yield from _under(f"extends number {number}", iter(mistakes))
        if not mistakes:
            well_formed.append(table)
    yield from extends.check_names_differ(well_formed)


def _check_list_of_tables(key: str, value: object, check: TableCheck, names_seen: set[str]) -> Mistakes:
    if not (isinstance(value, list) and all(isinstance(table, dict) for table in value)):
        yield key, f"start each with [[{key}]], in double brackets."
        return
    for number, table in enumerate(value, 1):
        name = str(table.get("name", ""))
        if not name:
            yield from _under(f"[[{key}]] number {number}", check(table))
            continue
        yield from _under(f'[[{key}]] "{name}"', check(table))
        if name in names_seen:
            yield f'[[{key}]] "{name}" name', "an earlier rule has this name. Give each its own."
        names_seen.add(name)


def _check_named_tables(key: str, value: object, check: TableCheck) -> Mistakes:
    if not (isinstance(value, dict) and all(isinstance(table, dict) for table in value.values())):
        yield key, f'write each as a table, [{key}."NAME"].'
        return
    for name, table in value.items():
        yield from _under(f'[{key}."{name}"]', check(table))
        if key == "options" and (len(name.split()) not in (1, 2) or re.search(r"[/|*]", name)):
            yield f'[{key}."{name}"]', 'expected the name of one program, or that and one subcommand: "git push".'


def check_rule(rule: Table) -> Mistakes:
    events = match_keys.as_list(rule.get("on", DEFAULT_EVENT))
    if not events:
        yield "on", "the list is empty, so the rule never runs. Name an event."
    yield from dict.fromkeys(mistake for event in events for mistake in _check_rule_at(rule, str(event)))


def _check_rule_at(rule: Table, event: str) -> Mistakes:
    yield from (("on", text) for text in match_keys.check_event_name(event))
    yield from _check_table(rule, schema.Rule, skip=(*KEY_NAMES, "on"))
    yield from match_keys.check_all_keys(match_keys.keys_in(rule), event)
    yield from _check_actions(rule, event)
    yield from _check_halt(rule, event)
    yield from _check_redact(rule, event)
    yield from _check_rewrite(rule, event)
    yield from _check_per_package(rule)
    if "budget" in rule and rule.get("allow", False) is not False:
        yield "budget", "it would allow only the calls past the budget. Put the budget on a rule that asks or denies."
    if "max_denials" in rule and event in EVENTS and EVENTS[event].denial != "resumes work":
        yield "max_denials", f"it limits denied stops, so it does nothing at {event}. Remove it."


def _check_actions(rule: Table, event: str) -> Mistakes:
    actions = [key for key in (*ACTIONS, "run", "redact", "rewrite") if rule.get(key, False) is not False]
    decisions = [key for key in actions if key in ("deny", "ask", "allow")]
    if not actions:
        yield "", "it does nothing. Give it deny, ask, allow, halt, context, warn, redact, rewrite or run."
    if len(decisions) > 1:
        yield decisions[1], f"a rule takes one decision, and this one also has {decisions[0]}."
    if "run" in rule and "deny" in decisions:
        yield "deny", "it would deny whatever `run` finds. Remove it: a failure of `run` is the denial."
    try:
        shell_line(str(rule.get("run", "")), paths=[])
    except HooklineError as error:
        yield "run", str(error)
    for decision in decisions:
        if event in EVENTS and decision not in EVENTS[event].decisions:
            yield decision, f"a hook cannot {decision} at {event}. Use context or warn."
        elif rule.get("background") is True:
            yield decision, f"a hook in the background cannot {decision}. Remove background."


def _check_halt(rule: Table, event: str) -> Mistakes:
    if rule.get("halt", False) is False:
        return
    if event in EVENTS and not EVENTS[event].can_halt:
        yield "halt", f"a hook cannot halt at {event}, because there is nothing left to stop."
    if rule.get("background") is True:
        yield "halt", "a hook in the background cannot halt. Remove background."


def _check_redact(rule: Table, event: str) -> Mistakes:
    if not isinstance(rule.get("redact"), str | list):
        return
    if event in EVENTS and EVENTS[event].subject != "tool result":
        yield "redact", f'it changes a tool\'s result, and there is none at {event}. Add on = "post-tool".'
    if rule.get("background") is True:
        yield "redact", "a hook in the background cannot change the result. Remove background."
    for pattern in match_keys.as_list(rule["redact"]):
        try:
            re.compile(str(pattern))
        except re.error as error:
            yield "redact", f"it is not a regular expression: {error}."


def _check_rewrite(rule: Table, event: str) -> Mistakes:
    if not isinstance(rule.get("rewrite"), str):
        return
    if "command" not in rule:
        yield "rewrite", "it replaces the words that `command` matched, and this rule has no `command`."
    if event in EVENTS and EVENTS[event].rewrites != "tool_input":
        yield "rewrite", f'it changes a command before it runs, which cannot be done at {event}. Use on = "pre-tool".'
    if rule.get("background") is True:
        yield "rewrite", "a hook in the background cannot change the call. Remove background."
    for key in "deny", "halt":
        if rule.get(key, False) is not False and "run" not in rule:
            yield "rewrite", f"the new command would never run, because of `{key}`. Remove one of the two."
    if not _is_plain_words(rule["rewrite"]):
        yield "rewrite", 'expected plain words, such as "pnpm add". For other shell syntax, use a Python handler.'


def _check_per_package(rule: Table) -> Mistakes:
    if not rule.get("per_package"):
        return
    if "run" not in rule:
        yield "per_package", "it says where `run` runs, and this rule has no `run`."
    if "changed" not in rule and "path" not in rule:
        yield "per_package", 'packages are found from the matched files. Add `path`, or at a stop changed = "**".'
    for name in match_keys.as_list(rule["per_package"]):
        if isinstance(name, str) and (re.search(r"[/\\|,{]", name) or name.lower() in ("true", "false")):
            yield "per_package", f'"{name}" is not the name of one file. Give true, or a list such as ["go.mod"].'


def _is_plain_words(text: str) -> bool:
    try:
        words = shlex.split(text)
    except ValueError:
        return False
    unquoted = re.sub(r"'[^']*'", "", text)
    return bool(words) and not re.search(r"[;&|<>()$`*\n]|(?<!\S)[~#]", unquoted)


def _check_imported(table: Table) -> Mistakes:
    yield from _check_table(table, schema.Imported)
    yield from (("on", text) for text in match_keys.check_event_name(table.get("on", DEFAULT_EVENT)))


def _check_pack_section(name: str, table: Table) -> Mistakes:
    yield from _check_table(table, schema.pack_section_shape(name))
    yield from import_name(PACK_SECTIONS[name], "mistakes")(table)


def _check_hook_settings(table: Table) -> Mistakes:
    yield from _check_table(table, schema.HookOptions, skip=KEY_NAMES)
    yield from match_keys.check_keys(match_keys.keys_in(table), None)


def _check_wrapper(table: Table) -> Mistakes:
    return _check_table(table, schema.Wrapper)


def _check_program_options(table: Table) -> Mistakes:
    mistakes = list(_check_table(table, schema.ProgramOptions))
    yield from mistakes
    if mistakes:
        return
    for key, names in table.items():
        for name in names:
            if not re.fullmatch(r"--?[^\s=|,-][^\s=|,]*", name):
                yield key, f'"{name}" is not one option. Give each with its dashes, as in ["-e", "--env"].'


_LISTS_OF_TABLES: dict[str, TableCheck] = {
    "rule": check_rule,
    **{name: partial(_check_pack_section, name) for name in PACK_SECTIONS},
    "imported": _check_imported,
}
_NAMED_TABLES = {"hook": _check_hook_settings, "wrappers": _check_wrapper, "options": _check_program_options}


def _check_table(table: Table, shape: type | None, skip: tuple[str, ...] = ()) -> Mistakes:
    """Check the keys and their types. msgspec stops at the first mistake, so it is given one key at a time."""
    fields = _fields(shape)
    for key, value in table.items():
        if key not in fields:
            yield key, f"unknown key. {_hint_for_unknown_key(key, value, shape)}"
        elif key not in skip:
            try:
                msgspec.convert(value, fields[key].annotation)
            except msgspec.ValidationError as error:
                yield key, _reword(str(error), value, fields[key].annotation)
    for key, field in fields.items():
        if field.required and key not in table:
            yield key, "it is missing."


class _Field(NamedTuple):
    annotation: Any
    required: bool


@cache
def _fields(shape: type | None) -> dict[str, _Field]:
    if shape is None:
        return {}
    hints = get_type_hints(shape, include_extras=True)
    info: Any = msgspec.inspect.type_info(shape)
    return {field.encode_name: _Field(hints[field.name], field.required) for field in info.fields}


def _hint_for_unknown_key(key: str, value: object, shape: type | None) -> str:
    if shape is not schema.Config and key in ("disabled", "version", "requires", "install", "extends"):
        return "Move it to the top of the file, above the first [table]."
    if key == "mode" and shape is not schema.Config:
        return 'A pack or a rule takes mode = "audit" or "enforce". For any other hook, set it under [hook."NAME"].'
    if shape is schema.HookOptions and isinstance(value, dict):
        return 'Put a name that has a dot in quotes, as in [hook."safety.self"].'
    return suggest(key, _fields(shape))


def _reword(message: str, value: object, annotation: Any) -> str:
    """msgspec's message, in the words of someone who writes TOML. Its errors have no codes to go by."""
    choices = getattr(annotation, "__args__", ())
    if choices and message.startswith("Invalid enum value"):
        return f'"{value}" is not a choice. {suggest(str(value), map(str, choices))}'
    message = re.sub("`[^`]+`", lambda name: _TYPE_NAMES.get(name[0], name[0]), message)
    return f"{message[0].lower()}{message[1:]}."
