"""`hookline import`: turn the command hooks in Claude Code's settings into hooks that run on every agent."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from hookline.config.values import MAX_TIMEOUT, Imported
from hookline.hooks.pack_setup import Entry
from hookline.install.setup import Setup
from hookline.install.toml import array_table
from hookline.model.event_types import EVENTS as EVENT_TYPES

SOURCE = "claude"  # the agent whose terms all scripts are spoken to in
EVENTS = {event_type.script_name: name for name, event_type in EVENT_TYPES.items()}
CARRIED = {"type", "command", "args", "timeout", "async", "onFailure", "statusMessage", "description"}


def adopt(work: Setup, file: str) -> list[dict[str, Any]]:
    """Plan the import of what is in `file`, and say for each entry what becomes of it."""
    have = list(work.config().imported)
    report = []
    for entry in [each for each in work.entries() if each.file == file]:
        said = {"event": entry.event, "command": entry.command, "name": None, "left": _obstacle(entry)}
        if not said["left"]:
            table = _table(entry)
            same = next((old for old in have if old == Imported(old.name, **table)), None)
            said["name"] = name = same.name if same else _name(entry, {old.name for old in have})
            if not same:
                have.append(Imported(name, **table))
                work.append_config(array_table("imported", {"name": name, **table}))
            work.unregister(entry)
        report.append(said)
    return report


def _obstacle(entry: Entry) -> str | None:
    if entry.handler.get("type") != "command" or not entry.command:
        return f'only commands can be imported, and its type is "{entry.handler.get("type")}"'
    if entry.event not in EVENTS:
        return f"the other agents have no {entry.event} event"
    if extra := sorted(entry.handler.keys() - CARRIED):
        return f'only Claude Code knows what "{extra[0]}" means'
    if not _is_seconds(timeout := entry.handler.get("timeout", 1)):
        return f"its timeout is {json.dumps(timeout)}, and not a number of seconds above 0"
    try:
        re.compile("" if entry.matcher == "*" else entry.matcher)
    except re.error as error:
        return f"Python cannot read its matcher as a regular expression: {error}"
    return None


def _is_seconds(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value > 0


def _table(entry: Entry) -> dict[str, Any]:
    handler, command = entry.handler, entry.command
    if "args" in handler:  # such a command gets no shell, and only this one variable
        words = shlex.join(map(str, [command, *handler["args"]]))
        command = words.replace("${CLAUDE_PROJECT_DIR}", """'"$CLAUDE_PROJECT_DIR"'""")
    table: dict[str, Any] = {"on": EVENTS[entry.event], "matcher": entry.matcher, "command": command}
    if "timeout" in handler:
        table["timeout"] = min(handler["timeout"], MAX_TIMEOUT)
    table |= {"background": handler.get("async") is True, "on_failure": handler.get("onFailure") == "block" and "deny"}
    return {key: value for key, value in table.items() if value}


def _name(entry: Entry, taken: set[str]) -> str:
    """After the script that it runs, or else its first word."""
    word = re.search(r"[\w-]+(?=\.(?:sh|py|[mc]?js|ts|rb)\b)", entry.command) or re.search(r"[\w-]+", entry.command)
    stem = f"imported/{word[0] if word else 'hook'}"
    return next(name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
