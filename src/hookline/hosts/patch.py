"""Turn the text of an `apply_patch` call into one Write or Edit for each file."""

import re

from hookline.base import system
from hookline.model.event import Event

# As lenient as Codex, which trims each line before it looks for these.
_HEADER = r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$"


def split(call: Event, patch: str) -> list[Event]:
    _preamble, *pieces = re.split(_HEADER, patch)
    if not pieces:
        return [call.replace(tool_name="Edit", tool_input={"new_string": patch})]
    actions, names, bodies = pieces[::3], pieces[1::3], pieces[2::3]
    return [_file_event(call, *section) for section in zip(actions, names, bodies, strict=True)]


def _file_event(call: Event, action: str, name: str, body: str) -> Event:
    path = system.absolute_path(name, call.cwd)
    added = _lines_marked("+", body)
    if action == "Add File":
        if added:
            added += "\n"
        return call.replace(tool_name="Write", tool_input={"file_path": path, "content": added})
    if action == "Delete File":
        return call.replace(tool_name="Write", tool_input={"file_path": path, "content": "", "deleted": True})
    edit = {"file_path": path, "old_string": _lines_marked("-", body), "new_string": added}
    return call.replace(tool_name="Edit", tool_input=edit)


def _lines_marked(sign: str, body: str) -> str:
    return "\n".join(line.removeprefix(sign) for line in body.split("\n") if line.startswith(sign))
