"""`hookline import`: turn the command hooks in Claude Code's settings into hooks that run on every agent."""

import json
import re
import shlex
from collections.abc import Collection
from typing import Any, NamedTuple

from hookline.config.values import MAX_TIMEOUT, Imported
from hookline.hooks.pack_setup import Entry
from hookline.install import toml
from hookline.install.setup import Setup
from hookline.model.event_types import EVENTS

SOURCE = "claude"  # scripts are given events in this agent's terms, so its hooks need no translation
_EVENT_BY_SCRIPT_NAME = {event_type.script_name: name for name, event_type in EVENTS.items()}
_KNOWN_KEYS = {"type", "command", "args", "timeout", "async", "onFailure", "statusMessage", "description"}


class Outcome(NamedTuple):
    entry: Entry
    name: str = ""  # of the imported hook
    obstacle: str = ""  # or else why it stays where it is


def import_entries(setup: Setup, file: str) -> list[Outcome]:
    """Plan the import of the hooks in `file`, and say what becomes of each."""
    outcomes = []
    for entry in setup.entries():
        if entry.file != file:
            continue
        obstacle = _obstacle(entry)
        if obstacle:
            outcomes.append(Outcome(entry, obstacle=obstacle))
        else:
            outcomes.append(Outcome(entry, _copy_into_config(setup, entry)))
            setup.unregister(entry)
    return outcomes


def _copy_into_config(setup: Setup, entry: Entry) -> str:
    """Returns the hook's name. If the config already has the same hook, that one is used."""
    table = _as_table(entry)
    existing = setup.config().imported
    for imported in existing:
        if imported == Imported(imported.name, **table):
            return imported.name
    name = _new_name(entry, {imported.name for imported in existing})
    setup.append_config(toml.array_table("imported", {"name": name, **table}))
    return name


def _obstacle(entry: Entry) -> str:
    if entry.handler.get("type") != "command" or not entry.command:
        return f'only commands can be imported, and its type is "{entry.handler.get("type")}"'
    if entry.event not in _EVENT_BY_SCRIPT_NAME:
        return f"the other agents have no {entry.event} event"
    unknown_keys = sorted(entry.handler.keys() - _KNOWN_KEYS)
    if unknown_keys:
        return f'only Claude Code knows what "{unknown_keys[0]}" means'
    timeout = entry.handler.get("timeout", MAX_TIMEOUT)
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or timeout <= 0:
        return f"its timeout is {json.dumps(timeout)}, and not a number of seconds above 0"
    if entry.matcher != "*":
        try:
            re.compile(entry.matcher)
        except re.error as error:
            return f"Python cannot read its matcher as a regular expression: {error}"
    return ""


def _as_table(entry: Entry) -> dict[str, Any]:
    """The keys of an `[[imported]]`, but for its name and those that have their default."""
    table: dict[str, Any] = {"on": _EVENT_BY_SCRIPT_NAME[entry.event]}
    if entry.matcher:
        table["matcher"] = entry.matcher
    table["command"] = _shell_line(entry)
    if "timeout" in entry.handler:
        table["timeout"] = min(entry.handler["timeout"], MAX_TIMEOUT)
    if entry.handler.get("async") is True:
        table["background"] = True
    if entry.handler.get("onFailure") == "block":
        table["on_failure"] = "deny"
    return table


def _shell_line(entry: Entry) -> str:
    if "args" not in entry.handler:
        return entry.command
    # Claude Code runs such a command with no shell, and fills in only this one variable.
    line = shlex.join(map(str, [entry.command, *entry.handler["args"]]))
    return line.replace("${CLAUDE_PROJECT_DIR}", """'"$CLAUDE_PROJECT_DIR"'""")


def _new_name(entry: Entry, taken: Collection[str]) -> str:
    """After the script that it runs, or else its first word."""
    word = re.search(r"[\w-]+(?=\.(?:sh|py|[mc]?js|ts|rb)\b)", entry.command) or re.search(r"[\w-]+", entry.command)
    stem = f"imported/{word[0]}" if word else "imported/hook"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
