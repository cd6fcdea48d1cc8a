"""What can be wrong with match keys. A key that could never match is a guard that never fires, so it is refused."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hookline import hosts
from hookline.base.errors import closest, suggest
from hookline.base.globs import Globs
from hookline.engine.matcher import KEYS, is_kind
from hookline.model.event import EVENTS, STOP_EVENTS, TOOL_EVENTS, TOOL_KINDS

_ONLY_AT = {
    "tool": TOOL_EVENTS,
    "command": TOOL_EVENTS,
    "path": TOOL_EVENTS,
    "content": TOOL_EVENTS + STOP_EVENTS,
    "prompt": ("pre-prompt", "subagent-start"),
}


def in_event(event: object) -> Iterator[str]:
    if not isinstance(event, str) or event not in EVENTS:
        yield f'there is no event "{event}". {suggest(str(event), EVENTS)}'


def in_keys(keys: Mapping[str, Any], event: str | None) -> Iterator[tuple[str, str]]:
    """Each key that is wrong, with what is wrong. `event` is None where it is not known."""
    for key, value in keys.items():
        values = [value] if isinstance(value, str) else value
        if key not in KEYS:
            yield key, f"unknown key. {suggest(key, KEYS)}"
        elif key == "unless" and isinstance(value, Mapping):
            yield from ((f"unless.{inner}", text) for inner, text in in_keys(value, event))
        elif key == "unless":
            yield key, 'expected a table of match keys, such as { branch = "dev" }.'
        elif not (isinstance(values, list | tuple) and values and all(v and isinstance(v, str) for v in values)):
            yield key, "expected a string or a list of strings, and none of them empty."
        elif event in EVENTS and event not in _ONLY_AT.get(key, EVENTS):
            yield key, f"can never match at {event}. It works at {', '.join(_ONLY_AT[key])}."
        else:
            yield from ((key, text) for each in values if (text := _in_value(key, each)))


def _in_value(key: str, value: str) -> str | None:
    if key == "host" and value not in hosts.NAMES:
        return f'there is no agent "{value}". {suggest(value, hosts.NAMES)}'
    if key == "tool" and not is_kind(value) and value.isalpha() and (kind := closest(value, TOOL_KINDS, 0.8)):
        return None if value.lower() == kind else f'there is no kind of tool "{value}". Did you mean "{kind}"?'
    if key == "tool" and re.search("[|,]", value):
        return f'"{value}" is not the name of a tool. Give alternatives as a list, such as ["Write", "Edit"].'
    try:
        if key in ("content", "prompt"):
            re.compile(value)
        elif key == "path" and "[" in value:
            Globs([value]).match("/file", "/")
        elif key == "command":
            from hookline.shell import Pattern

            Pattern(value)
    except re.error as error:
        return f'"{value}" is not a valid {"glob" if key == "path" else "regular expression"}: {error}.'
    except ValueError as error:
        return str(error)
    return None
