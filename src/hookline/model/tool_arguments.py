"""What a tool's arguments show that it does: the shell line that it runs, and the files that it reads or writes."""

from __future__ import annotations

import os
from collections.abc import Mapping

from hookline.base import system
from hookline.base.lazy import lazy
from hookline.base.quick_typing import Any
from hookline.model.tools import UNKNOWN_KINDS, kind_of

PATH_KEYS = ("file_path", "notebook_path", "path", "paths")
CONTENT_KEYS = ("content", "new_string", "new_source")

ToolInput = Mapping[str, Any]

# Most one-shot calls need none of these.
_unknown_line = lazy("hookline.model.unknown_tools.lines", "shell_line")
_unknown_language = lazy("hookline.model.unknown_tools.lines", "language")
_unknown_with_new_line = lazy("hookline.model.unknown_tools.lines", "with_new_line")
_unknown_files = lazy("hookline.model.unknown_tools.paths", "files")
_named_by_filter = lazy("hookline.model.file_search", "named_by_filter")


def shell_line(tool_name: str, tool_input: ToolInput) -> str:
    """Empty if the call runs none."""
    kind = kind_of(tool_name)
    if kind == "shell":
        return str(tool_input.get("command", ""))
    if kind in UNKNOWN_KINDS and tool_input:
        return str(_unknown_line(tool_name, tool_input))
    return ""


def shell_language(tool_name: str, tool_input: ToolInput) -> str:
    if tool_name == "PowerShell":
        return "powershell"
    if kind_of(tool_name) in UNKNOWN_KINDS and tool_input:
        return str(_unknown_language(tool_name, tool_input))
    return "posix"


def rewritten(tool_name: str, old_input: ToolInput, new_input: ToolInput) -> ToolInput:
    """The new input, with a rewritten `command` under the key where the tool takes its line."""
    if kind_of(tool_name) in UNKNOWN_KINDS and "command" in new_input:
        return dict(_unknown_with_new_line(tool_name, old_input, new_input))
    return new_input


def files(tool_name: str, tool_input: ToolInput, cwd: str) -> dict[str, bool]:
    """The absolute path of each file that the arguments name, and whether it is written."""
    if kind_of(tool_name) == "shell" or not tool_input:
        return {}
    if kind_of(tool_name) in UNKNOWN_KINDS:
        return dict(_unknown_files(tool_name, tool_input, cwd))
    values = []
    for key in PATH_KEYS:
        value = tool_input.get(key)
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    names = [value for value in values if value and isinstance(value, str) and "\0" not in value]
    paths = [system.absolute_path(os.path.expanduser(name), cwd) for name in names]
    if tool_name == "Grep":
        paths += _filtered_files(tool_input.get("glob"), paths or [cwd])
    return dict.fromkeys(paths, kind_of(tool_name) == "write")


def _filtered_files(file_filter: object, roots: list[str]) -> list[str]:
    if not isinstance(file_filter, str) or "\0" in file_filter:
        return []
    folders = [root for root in roots if not os.path.isfile(root)]
    return [os.path.normpath(path) for folder in folders for path in _named_by_filter(file_filter, folder)]


def content(tool_name: str, tool_input: ToolInput) -> str:
    """The text that the call writes into a file."""
    if kind_of(tool_name) != "write":
        return ""
    edits = [tool_input, *(tool_input.get("edits") or ())]
    return "\n".join(str(edit[key]) for edit in edits for key in CONTENT_KEYS if key in edit)
