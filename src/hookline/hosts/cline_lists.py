"""Cline's tools that take a list, such as several commands. Each item is judged as a call of its own.

Cline accepts many shapes besides the one that it shows the model: a bare string, a bare item, and other keys.
"""

import re
import shlex
from itertools import groupby

from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any, NamedTuple
from hookline.hosts.base import Incoming, Json


class ListTool(NamedTuple):
    list_keys: tuple[str, ...]  # where the list can be, the usual key first
    value_keys: tuple[str, ...]  # where an item can have its main value, likewise
    takes_objects: bool = False  # the usual item is an object, and not the value alone


LIST_TOOLS = {
    "run_commands": ListTool(("commands",), ("command", "cmd")),
    "read_files": ListTool(("files", "file_paths", "paths"), ("path", "file_path", "filePath"), takes_objects=True),
    "search_codebase": ListTool(("queries",), ("pattern",)),
    "fetch_web_content": ListTool(("requests",), ("url",), takes_objects=True),
}
_HERE_DOCUMENT = r"""(?<!<)<<-?\s*(?:"([^"]+)"|'([^']+)'|([A-Za-z0-9_./-]+))"""


def split(incoming: Incoming) -> list[Incoming]:
    """The call once for each item, with that item as its input. There is always at least one."""
    name = incoming.text("tool_name")
    if name not in LIST_TOOLS:
        return [incoming]
    tool = LIST_TOOLS[name]
    items = _items(incoming.payload.get("tool_input"), tool)
    if not items:
        raise HooklineError(f'the call to {name} holds no "{tool.list_keys[0]}"')
    if name == "run_commands":
        items = [{"command": _line(item)} for item in items]
    return [incoming._replace(payload=incoming.payload | {"tool_input": item}) for item in items]


def as_list(name: str, item: Json) -> Json:
    """The input of a call that has only this item."""
    if name not in LIST_TOOLS:
        return item
    tool = LIST_TOOLS[name]
    if tool.takes_objects:
        return {tool.list_keys[0]: [item]}
    return {tool.list_keys[0]: [item[tool.value_keys[0]]]}


def _items(given: object, tool: ListTool) -> list[Json]:
    """All that Cline could take for an item, each as an object with the usual key."""
    usual_key = tool.value_keys[0]
    if isinstance(given, str):
        return [{usual_key: given}]
    if isinstance(given, list):
        if usual_key == "command":
            given = _with_whole_commands(given)
        return [item for each in given for item in _items(each, tool)]
    if not isinstance(given, dict):
        return []
    listed = _items([given.get(key) for key in tool.list_keys], tool)
    others = {key: value for key, value in given.items() if key not in (*tool.list_keys, *tool.value_keys)}
    return listed + [{usual_key: given[key], **others} for key in tool.value_keys if isinstance(given.get(key), str)]


def _line(item: Json) -> str:
    """A command that has `args` is a program, which Cline starts without a shell."""
    if isinstance(item.get("args"), list) and item["args"]:
        return shlex.join(map(str, [item["command"], *item["args"]]))
    return str(item["command"])


def _with_whole_commands(items: list[Any]) -> list[Any]:
    """If a here-document spans several strings in a row, Cline runs them as one command."""
    joined: list[Any] = []
    for are_strings, group in groupby(items, lambda item: isinstance(item, str)):
        in_a_row = list(group)
        joined += _join_here_documents(in_a_row) if are_strings else in_a_row
    return joined


def _join_here_documents(lines: list[str]) -> list[str]:
    commands = []
    start = 0
    trimmed = [line.strip() for line in lines]
    while start < len(lines):
        end = start
        opened = re.search(_HERE_DOCUMENT, lines[start])
        delimiter = "".join(opened.groups("")) if opened else None
        if delimiter and delimiter in trimmed[start + 1 :]:
            end = trimmed.index(delimiter, start + 1)
        commands.append("\n".join(lines[start : end + 1]))
        start = end + 1
    return commands
