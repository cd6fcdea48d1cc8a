"""The values of an event that follow from its tool input and folder, whichever agent it came from."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hookline.base import git, paths
from hookline.model import branches
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Files, Reading

PATH_KEYS = ("file_path", "notebook_path", "path", "paths")
CONTENT_KEYS = ("content", "new_string", "new_source")

Wrappers = Sequence[Mapping[str, Any]]


def complete(event: Event, wrappers: Wrappers = ()) -> Event:
    return event.replace(lazy={**_FACTS, "reading": lambda event: _reading(event, wrappers)})


def _reading(event: Event, wrappers: Wrappers) -> Reading | None:
    """It is read with each config's wrappers apart, so that a project's hide nothing from the user's hooks."""
    if event.tool_name != "Bash":
        return None
    from hookline import shell

    home = paths.home()
    first, *others = (shell.read(event.command, event.cwd, home=home, wrappers=each) for each in wrappers or [{}])
    for other in others:
        known = {command[:2] for command in first.commands}
        first = first._replace(commands=first.commands + tuple(c for c in other.commands if c[:2] not in known))
    return first


def _touched(event: Event) -> tuple[Files, ...]:
    from hookline.shell import files

    return tuple(map(files, event.commands))


def _files(event: Event, written: bool) -> tuple[str, ...]:
    if event.reading:
        return tuple(dict.fromkeys(path for each in event.touched for path in (each.writes if written else each.reads)))
    if written != (event.tool_kind == "write"):
        return ()
    named = [event.tool_input.get(key) for key in PATH_KEYS]
    flat = [path for value in named for path in (value if isinstance(value, list) else [value])]
    paths = [path for path in flat if path and isinstance(path, str) and "\0" not in path]
    return tuple(os.path.normpath(os.path.join(event.cwd, os.path.expanduser(path))) for path in paths)


def _resolved(path: str, project_dir: str) -> str:
    """The project's own path has no links in it, and nearly always the rest has none either."""
    part = path
    while part.startswith(f"{project_dir}/") and not os.path.islink(part):
        part = part.rpartition("/")[0]
    return path if part == project_dir else os.path.realpath(path)


def _content(event: Event) -> str:
    if event.tool_kind != "write":
        return ""
    edits = [event.tool_input, *(event.tool_input.get("edits") or ())]
    return "\n".join(str(edit[key]) for edit in edits for key in CONTENT_KEYS if key in edit)


def _branch(event: Event) -> str:
    """That of the folder where the call takes effect: `cd ../other && git push` pushes the other's branch."""
    if event.matched_commands:
        return branches.at(event, event.matched_commands[0])[-1]
    return git.branch(event.cwd)


_FACTS: dict[str, Callable[[Event], Any]] = {
    "touched": _touched,
    "reads": lambda event: _files(event, written=False),
    "writes": lambda event: _files(event, written=True),
    "spellings": lambda event: {path: {path, _resolved(path, event.project_dir)} for path in event.paths},
    "content": _content,
    "branch": _branch,
    "work_dir": lambda event: git.work_dir(event.project_dir, event.cwd),
}
