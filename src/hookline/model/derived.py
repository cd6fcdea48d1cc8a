"""The values of an event that follow from its tool input and folder, whichever agent it came from."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial

from hookline.base import git, system
from hookline.base.lazy import lazy
from hookline.base.quick_typing import TYPE_CHECKING, TypeVar
from hookline.model import branches, tool_arguments
from hookline.model.event import Event, HookEvent, LazyFields
from hookline.model.reading import WrapperTables, read_line

if TYPE_CHECKING:
    from hookline.shell import Files

AnyEvent = TypeVar("AnyEvent", bound=Event)

_files_of = lazy("hookline.shell", "files")  # a one-shot call imports the shell reader only for a shell line


def complete(event: AnyEvent, wrappers: WrapperTables = ()) -> AnyEvent:
    """The event with its derived values, each of which is computed when a hook first uses it."""
    return event.replace(lazy={**_DERIVED, "reading": partial(read_line, wrappers=wrappers)})


def _touched(event: Event) -> tuple[Files, ...]:
    return tuple(map(_files_of, event.commands))


def _named_files(event: Event) -> dict[str, bool]:
    return tool_arguments.files(event.tool_name, event.tool_input, event.cwd)


def _reads(event: Event) -> tuple[str, ...]:
    paths = [path for path, written in event.named_files.items() if not written]
    for files in event.touched:
        paths += map(str, files.reads)
    return tuple(dict.fromkeys(paths))


def _writes(event: Event) -> tuple[str, ...]:
    paths = [path for path, written in event.named_files.items() if written]
    for files in event.touched:
        paths += map(str, files.writes)
    return tuple(dict.fromkeys(paths))


class _Spellings(dict[str, set[str]]):
    def __missing__(self, path: str) -> set[str]:
        """A hook can match a file that is not among the event's paths, such as one deep in a large folder."""
        return {path, git.real_path(path)}


def _spellings(event: Event) -> dict[str, set[str]]:
    spellings = _Spellings()
    real_folders: dict[str, str] = {}  # a line can touch many thousands of files, which are in far fewer folders
    for path in event.paths:
        folder, name = os.path.split(path)
        if system.IS_WINDOWS or name in ("", os.curdir, os.pardir) or os.path.islink(path):
            spellings[path] = {path, git.real_path(path)}
            continue
        if folder not in real_folders:
            real_folders[folder] = _follow_links(folder, event.project_dir)
        spellings[path] = {path, os.path.join(real_folders[folder], name)}
    return spellings


def _follow_links(path: str, project_dir: str) -> str:
    """Quicker than `realpath`, which looks at every part. The project's own path is known to have no links."""
    if system.IS_WINDOWS:  # `islink` does not see a junction
        return git.real_path(path)
    part = path
    while part != project_dir:
        if not system.is_inside(part, project_dir) or os.path.islink(part):
            return git.real_path(path)
        part = os.path.dirname(part)
    return path


def _content(event: Event) -> str:
    return tool_arguments.content(event.tool_name, event.tool_input)


def _branch(event: Event) -> str:
    """The branch of the folder where the call takes effect: `cd ../other && git push` pushes the other's branch."""
    if isinstance(event, HookEvent) and event.matched_commands:
        return branches.at(event, event.matched_commands[0])[-1]
    return git.branch(event.cwd)


def _changed_paths(event: Event) -> tuple[str, ...]:
    from hookline.checkpoints.turns import Turn  # few projects need it

    return Turn(event.project_dir, event.session_id).changed_paths(event.work_dir)


def _work_dir(event: Event) -> str:
    return git.work_dir(event.project_dir, event.cwd)


def _named_urls(event: Event) -> tuple[str, ...]:
    from hookline.model import urls

    return urls.named_urls(event)


def _urls(event: Event) -> tuple[str, ...]:
    from hookline.model import urls

    return urls.all_urls(event)


def _environment(event: Event) -> Mapping[str, str]:
    return os.environ


# No lambdas, because on Windows an event is pickled for another process.
_DERIVED: LazyFields = {
    "touched": _touched,
    "named_files": _named_files,
    "reads": _reads,
    "writes": _writes,
    "spellings": _spellings,
    "content": _content,
    "named_urls": _named_urls,
    "urls": _urls,
    "environment": _environment,
    "branch": _branch,
    "changed_paths": _changed_paths,
    "work_dir": _work_dir,
}
