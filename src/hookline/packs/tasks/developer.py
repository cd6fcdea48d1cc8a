"""Read .developer, which says who works in this clone, and find that person's journal."""

from __future__ import annotations

import re

from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import Workspace


def field(copies: list[Workspace], key: str) -> str:
    """The value of a `key=value` line. The file is not committed, so it may be in only one of the worktrees."""
    for copy in copies:
        value = _read_fields(copy.path(".developer")).get(key)
        if value:
            return value
    return ""


@files.cache_until_changed
def _read_fields(path: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for line in files.read_or_empty(path).split("\n"):
        key, _, value = line.partition("=")
        fields.setdefault(key.strip(), value.strip())
    return fields


def current_journal(workspace: Workspace, name: str) -> str | None:
    """The journal with the highest number, relative to the workspace folder."""
    journals = {}
    for file_name in files.list_folder(workspace.path("workspace", name)).files:
        match = re.fullmatch(r"journal-(\d+)\.md", file_name)
        if match:
            journals[int(match[1])] = f"workspace/{name}/{file_name}"
    if not journals:
        return None
    return journals[max(journals)]
