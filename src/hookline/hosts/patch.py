"""Turn the text of an `apply_patch` call into one Write or Edit for each file."""

from __future__ import annotations

import os
import re

from hookline.model.event import Event

# As lenient as Codex, which trims each line before it looks for these.
_HEADER = r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$"


def split(event: Event, patch: str) -> list[Event]:
    pieces = re.split(_HEADER, patch)[1:]
    events = []
    for action, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        lines = body.split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
        tool_input: dict[str, object] = {"file_path": os.path.normpath(os.path.join(event.cwd, name))}
        if action == "Add File":
            tool, tool_input["content"] = "Write", new and new + "\n"
        elif action == "Delete File":
            tool, tool_input["content"], tool_input["deleted"] = "Write", "", True
        else:
            tool, tool_input["old_string"], tool_input["new_string"] = "Edit", old, new
        events.append(event.replace(tool_name=tool, tool_input=tool_input, rewritable=False))
    return events or [event.replace(tool_name="Edit", tool_input={"new_string": patch}, rewritable=False)]
