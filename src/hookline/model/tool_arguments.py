"""What a tool's arguments show that it does: the shell line that it runs, and the files that it reads or writes."""

import os
from collections.abc import Mapping
from typing import Any

from hookline.model.tools import kind_of

PATH_KEYS = ("file_path", "notebook_path", "path", "paths")
CONTENT_KEYS = ("content", "new_string", "new_source")

ToolInput = Mapping[str, Any]


def shell_line(tool_name: str, tool_input: ToolInput) -> str:
    """Empty if the call runs none."""
    if kind_of(tool_name) != "shell":
        return ""
    return str(tool_input.get("command", ""))


def files(tool_name: str, tool_input: ToolInput, cwd: str) -> dict[str, bool]:
    """The absolute path of each file that the arguments name, and whether it is written."""
    if kind_of(tool_name) == "shell":
        return {}
    values = []
    for key in PATH_KEYS:
        value = tool_input.get(key)
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    names = [value for value in values if value and isinstance(value, str) and "\0" not in value]
    paths = [os.path.normpath(os.path.join(cwd, os.path.expanduser(name))) for name in names]
    return dict.fromkeys(paths, kind_of(tool_name) == "write")


def content(tool_name: str, tool_input: ToolInput) -> str:
    """The text that the call writes into a file."""
    if kind_of(tool_name) != "write":
        return ""
    edits = [tool_input, *(tool_input.get("edits") or ())]
    return "\n".join(str(edit[key]) for edit in edits for key in CONTENT_KEYS if key in edit)
