"""Saves what git could not bring back, and adds `hookline undo`. This pack is on by default, and never blocks a call.

Every hook call loads this file, so it only declares the hooks. Their code is imported when one of them matches.
"""

from __future__ import annotations

from hookline import Event, Pack, hook, lazy

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from typing import Any

TIMEOUT = 60
# Commands that can lose work without naming the files. discards.py looks at each more closely.
MAY_DISCARD = (
    "git reset|clean|checkout|restore|switch|stash|rm|checkout-index|read-tree|submodule|worktree|merge|rebase|am"
    "|cherry-pick|revert|apply",
    "rm|mv|unlink|shred|truncate|rimraf|cp|rsync|patch|unzip|tar",
)
# The same for staged versions and stash entries, and git_only.py.
MAY_FORGET = ("git reset|checkout|restore|switch|stash|rm|add|stage|update-index", "git commit -a|--all")

_check_options = lazy(f"{__name__}.saving", "limits_from")


def hooks(project_dir: str, options: dict[str, Any]) -> None:
    if options:
        _check_options(options)

    def declare(name: str, event_name: str, module: str, function: str, **match: Any) -> None:
        run = lazy(f"{__name__}.{module}", function)

        @hook(event_name, name=name, timeout=TIMEOUT, on_failure="warn", **match)
        def save(event: Event) -> Any:
            return run(event, options)

    declare("prompt", "pre-prompt", "saving", "at_prompt")
    declare("prompt", "session-start", "saving", "at_start")
    declare("git", "pre-tool", "git_only", "before_git_forgets", command=MAY_FORGET)
    declare("files", "pre-tool", "saving", "before_writes", tool="write", path="**")
    declare("discards", "pre-tool", "discards", "before_discards", command=MAY_DISCARD)


pack = Pack(hooks, dict, commands=lazy(f"{__name__}.cli", "commands"))
