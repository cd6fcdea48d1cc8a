"""The tool call in a record, as far as the journal has kept it."""

import re
from collections.abc import Callable
from typing import Any

from hookline.base.redact import MASK
from hookline.journal.arguments import MOST_ARGUMENTS, MOST_URLS
from hookline.journal.record import COMMAND_LIMIT, MOST_PATHS
from hookline.journal.store import Record
from hookline.model.event import Event
from hookline.model.tools import UNKNOWN_KINDS, kind_of

# The arguments of shell, read and write tools that can be rebuilt. The journal keeps none of their others.
REBUILT_ARGUMENTS = frozenset(("command", "file_path"))
_VALUE_BY_TEXT = {"True": True, "False": False, "None": None}


def rebuild(record: Record, project_dir: str, complete: Callable[[Event], Event]) -> Event:
    """`complete` adds the values that follow from the tool's input."""
    event = Event(
        "pre-tool",
        host=record["host"],
        project_dir=project_dir,
        cwd=record["cwd"],
        branch=record.get("branch", ""),
        tool_name=record["tool"],
        tool_input=_tool_input(record),
    )
    if "language" in record:
        event = event.replace(shell_language=record["language"])
    event = complete(event)
    if "urls" in record:  # they may have been in a prompt
        return event.replace(named_urls=tuple(record["urls"]))
    if event.tool_kind in UNKNOWN_KINDS and "arguments" in record:
        return _with_recorded_effects(event, record)
    return event


def _tool_input(record: Record) -> dict[str, Any]:
    kind, paths = kind_of(record["tool"]), record.get("paths", [])
    if kind == "shell":
        return {"command": record.get("command", "")}
    if kind in ("read", "write") and len(paths) == 1:
        return {"file_path": paths[0]}
    tool_input = _nested(record.get("arguments", {}))
    if "command" in record and not tool_input:  # version 0.1.0 recorded no arguments
        tool_input["command"] = record["command"]
    if paths and not (kind in UNKNOWN_KINDS and "arguments" in record):
        tool_input["paths"] = paths
    return tool_input


def _nested(arguments: dict[str, str]) -> dict[str, Any]:
    """The journal joins the names of nested arguments with dots, and numbers the items of a list."""
    top: dict[str, Any] = {}
    for name, text in arguments.items():
        table = top
        parts = name.split(".")
        while len(parts) > 1 and isinstance(table.get(parts[0], {}), dict):
            table = table.setdefault(parts.pop(0), {})
        table[".".join(parts)] = _VALUE_BY_TEXT.get(text, text)
    return {name: _with_lists(value) for name, value in top.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if all(name.isdigit() for name in value):
        return [_with_lists(item) for item in value.values()]
    return {name: _with_lists(item) for name, item in value.items()}


def _with_recorded_effects(event: Event, record: Record) -> Event:
    """The recorded line and paths are whole, even where the arguments that held them are not."""
    if event.command != record.get("command", ""):
        event = event.replace(command=record.get("command", ""))
    of_the_line = event.replace(named_files={}).paths
    named = [path for path in record.get("paths", ()) if path not in of_the_line]
    return event.replace(named_files={path: path not in record.get("reads", ()) for path in named})


def has_lost_part_of_line(record: Record) -> bool:
    command = record.get("command", "")
    is_cut = len(command) > COMMAND_LIMIT or command.endswith("…")
    return is_cut or f"\n{MASK}" in command  # the body of a heredoc


def has_lost_part_of_arguments(record: Record) -> bool:
    arguments, paths, urls = record.get("arguments", {}), record.get("paths", []), record.get("urls", [])
    if len(arguments) >= MOST_ARGUMENTS or len(paths) >= MOST_PATHS or len(urls) >= MOST_URLS:
        return True
    return any(map(_is_partial, [*arguments.values(), *paths, *urls]))


def _is_partial(text: str) -> bool:
    return MASK in text or text.endswith("…") or bool(re.search(r"\(\d+ characters\)", text))
