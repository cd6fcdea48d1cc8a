"""The values of an event that follow from its tool input and folder, whichever agent it came from."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from hookline import git
from hookline.event import Event

if TYPE_CHECKING:
    from hookline.shell import Reading

PATH_KEYS = ("file_path", "notebook_path", "path", "paths")
CONTENT_KEYS = ("content", "new_string", "new_source")


def complete(event: Event, wrappers: Mapping[str, Any]) -> Event:
    return event.replace(lazy={**_FACTS, "reading": lambda event: _reading(event, wrappers)})


def _reading(event: Event, wrappers: Mapping[str, Any]) -> Reading | None:
    if event.tool_name != "Bash":
        return None
    from hookline import shell

    return shell.read(event.command, event.cwd, home=os.path.expanduser("~"), wrappers=wrappers or None)


def _files(event: Event, written: bool) -> tuple[str, ...]:
    if event.reading:
        from hookline import shell

        touched = (shell.files(command) for command in event.commands)
        return tuple(dict.fromkeys(path for each in touched for path in (each.writes if written else each.reads)))
    if written != (event.tool_kind == "write"):
        return ()
    named = [event.tool_input.get(key) for key in PATH_KEYS]
    flat = [path for value in named for path in (value if isinstance(value, list) else [value])]
    paths = [path for path in flat if path and isinstance(path, str) and "\0" not in path]
    return tuple(os.path.normpath(os.path.join(event.cwd, os.path.expanduser(path))) for path in paths)


def _content(event: Event) -> str:
    if event.tool_kind != "write":
        return ""
    edits = [event.tool_input, *(event.tool_input.get("edits") or ())]
    return "\n".join(str(edit[key]) for edit in edits for key in CONTENT_KEYS if key in edit)


def _branch(event: Event) -> str:
    """That of the folder where the call takes effect: `cd ../other && git push` pushes the other's branch."""
    if event.matched_commands:
        from hookline import shell

        return git.branch(shell.workdir(event.matched_commands[0]) or event.cwd)
    return git.branch(event.cwd)


_FACTS: dict[str, Callable[[Event], Any]] = {
    "reads": lambda event: _files(event, written=False),
    "writes": lambda event: _files(event, written=True),
    "spellings": lambda event: {path: {path, os.path.realpath(path)} for path in event.paths},
    "content": _content,
    "branch": _branch,
    "work_dir": lambda event: git.counterpart(event.project_dir, event.cwd),
}
