"""The values of an event that follow from its tool input and folder, whichever agent it came from.

The shell reader is imported inside functions, because a one-shot call about any other tool does not need it.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from hookline.base import git, paths, system
from hookline.model import branches
from hookline.model.event import Event, HookEvent, LazyFields

if TYPE_CHECKING:
    from hookline.shell import Files, Reading

PATH_KEYS = ("file_path", "notebook_path", "path", "paths")
CONTENT_KEYS = ("content", "new_string", "new_source")

AnyEvent = TypeVar("AnyEvent", bound=Event)
WrapperTables = Sequence[Mapping[str, Any]]  # the `[wrappers]` of each config


def complete(event: AnyEvent, wrappers: WrapperTables = ()) -> AnyEvent:
    """The event with its derived values, each of which is computed when a hook first uses it."""
    return event.replace(lazy={**_DERIVED, "reading": partial(_reading, wrappers=wrappers)})


def _reading(event: Event, wrappers: WrapperTables) -> Reading | None:
    """The line is read once for each config, so that a project's wrappers hide nothing from the user's hooks."""
    if event.tool_kind != "shell":
        return None
    from hookline import shell

    readings = [shell.read(event.command, event.cwd, home=paths.home(), wrappers=table) for table in wrappers or [{}]]
    combined = readings[0]
    for reading in readings[1:]:
        known = {(command.argv, command.cwd) for command in combined.commands}
        new = tuple(command for command in reading.commands if (command.argv, command.cwd) not in known)
        combined = combined._replace(commands=combined.commands + new)
    return combined


def _touched(event: Event) -> tuple[Files, ...]:
    from hookline import shell

    return tuple(map(shell.files, event.commands))


def _reads(event: Event) -> tuple[str, ...]:
    if event.reading:
        return tuple(dict.fromkeys(path for files in event.touched for path in files.reads))
    if event.tool_kind == "write":
        return ()
    return _paths_in_input(event)


def _writes(event: Event) -> tuple[str, ...]:
    if event.reading:
        return tuple(dict.fromkeys(path for files in event.touched for path in files.writes))
    if event.tool_kind == "write":
        return _paths_in_input(event)
    return ()


def _paths_in_input(event: Event) -> tuple[str, ...]:
    values = []
    for key in PATH_KEYS:
        value = event.tool_input.get(key)
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    names = [value for value in values if value and isinstance(value, str) and "\0" not in value]
    return tuple(os.path.normpath(os.path.join(event.cwd, os.path.expanduser(name))) for name in names)


def _spellings(event: Event) -> dict[str, set[str]]:
    return {path: {path, _follow_links(path, event.project_dir)} for path in event.paths}


def _follow_links(path: str, project_dir: str) -> str:
    """Quicker than `realpath`, which looks at every part. The project's own path is known to have no links."""
    part = path
    while part != project_dir:
        if not system.is_inside(part, project_dir) or os.path.islink(part):
            return os.path.realpath(path)
        part = os.path.dirname(part)
    return path


def _content(event: Event) -> str:
    if event.tool_kind != "write":
        return ""
    edits = [event.tool_input, *(event.tool_input.get("edits") or ())]
    return "\n".join(str(edit[key]) for edit in edits for key in CONTENT_KEYS if key in edit)


def _branch(event: Event) -> str:
    """The branch of the folder where the call takes effect: `cd ../other && git push` pushes the other's branch."""
    if isinstance(event, HookEvent) and event.matched_commands:
        return branches.at(event, event.matched_commands[0])[-1]
    return git.branch(event.cwd)


def _work_dir(event: Event) -> str:
    return git.work_dir(event.project_dir, event.cwd)


_DERIVED: LazyFields = {
    "touched": _touched,
    "reads": _reads,
    "writes": _writes,
    "spellings": _spellings,
    "content": _content,
    "branch": _branch,
    "work_dir": _work_dir,
}
