"""Read and check one TOML file of a pack's rules."""

import re
import tomllib

from hookline.base.errors import HooklineError, suggest
from hookline.config import check
from hookline.config.match_keys import Mistakes
from hookline.config.values import ACTIONS, Table

TOP_LEVEL_KEYS = ("rule", "group")


def read_rules(file: str) -> list[Table]:
    """The file's `[[rule]]` tables. Raises a HooklineError that lists all its mistakes."""
    try:
        with open(file, encoding="utf-8-sig") as opened:
            tables = tomllib.loads(opened.read())
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise HooklineError(f"{file}: not valid TOML: {error}.", code="config") from None
    check.raise_mistakes(file, "", _check_file(tables))
    return list(tables.get("rule", ()))


def _check_file(tables: Table) -> Mistakes:
    for key in tables:
        if key not in TOP_LEVEL_KEYS:
            yield key, f"unknown key. {suggest(key, TOP_LEVEL_KEYS)}"
    rules = tables.get("rule", [])
    if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
        yield "rule", "start each with [[rule]], in double brackets."
        return
    for rule in rules:
        for key, text in _check_rule(rule):
            yield f'[[rule]] "{rule.get("name", "")}" {key}'.strip(), text


def _check_rule(rule: Table) -> Mistakes:
    as_in_config = dict(rule)
    if "run" in rule:
        yield "run", "a pack's rule cannot run a shell line. Declare it with @hook."
    if "judge" in rule:
        if not re.fullmatch(r"[\w.]+:\w+", str(as_in_config.pop("judge"))):
            yield "judge", 'expected a module and a function, such as "my_pack.checks:is_risky".'
        if rule.keys().isdisjoint(ACTIONS):  # the judge gives the verdict
            as_in_config["warn"] = "any action"
    yield from check.check_rule(as_in_config)
