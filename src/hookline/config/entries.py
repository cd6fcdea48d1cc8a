"""The entries of `[[imported]]` and `extends`, as typed values. Few configs have any, so few calls import this."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookline.engine.hook import MAX_TIMEOUT, OnFailure
from hookline.model.event_types import EventName


class Imported(NamedTuple):
    """One `[[imported]]`. The defaults are Claude Code's: it waits ten minutes, and runs the tool if a hook fails."""

    name: str
    on: EventName
    command: str
    matcher: str = ""
    timeout: float = MAX_TIMEOUT
    on_failure: OnFailure = "warn"
    background: bool = False
    max_denials: int | None = None
    agent: str = "claude"  # that it was written for
    event: str = ""  # that agent's name for the event; empty for Claude Code's name for `on`
    plugin: str = ""  # the folder of its Claude Code plugin
    instead_of: str = ""  # the name of another agent's version of the same hook
    only_if: str = ""  # a permission rule of Claude Code, which calls this key `if`
    cwd: str = ""
    env: Mapping[str, str] = {}


class Extends(NamedTuple):
    """One shared policy in `extends`."""

    name: str
    git: str
    ref: str
    path: str

    @classmethod
    def of(cls, table: Mapping[str, Any]) -> "Extends":
        folders = [part for part in table.get("path", "").replace("\\", "/").split("/") if part not in ("", ".")]
        # By default it is named after its folder, or else after its repository.
        parts = [*re.split(r"[/:\\]", table["git"]), *folders]
        telling = [part.removesuffix(".git") for part in parts if part and not part.startswith(".")] or ["policy"]
        name = table.get("name") or re.sub(r"[^A-Za-z0-9_]+", "-", telling[-1]).strip("-") or "policy"
        return cls(name, table["git"], table.get("ref", "HEAD"), "/".join(folders))
