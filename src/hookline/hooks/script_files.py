"""Find the scripts in a source's event folders."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from hookline.base import system
from hookline.base.errors import closest
from hookline.base.file_changes import FileChanges
from hookline.base.lazy import lazy
from hookline.base.problems import Problem
from hookline.engine.hook import Hook, broken_hooks
from hookline.engine.sources import Source
from hookline.model.event_types import EVENTS, EventName

SCRIPTS_FOLDER = "hooks"
SCORPIOX_FOLDER = ".scorpiox/hooks"
SCORPIOX_PREFIX = ".scorpiox/"  # what the names of the hooks in that folder start with
DISABLED_SUFFIX = ".disabled"
BACKUP_SUFFIXES = ("~", ".bak", ".orig", ".rej", ".swp", ".swo", ".tmp", ".old", ".save", ".sample")
DATA_SUFFIXES = (".md", ".txt", ".rst", ".json", ".toml", ".yaml", ".yml", ".csv", ".log", ".pyc")

_run_script = lazy("hookline.hooks.scripts", "run_script")  # only an event with a script pays for importing subprocess


def _letters(folder_name: str) -> str:
    return folder_name.lower().replace("-", "").replace("_", "")


_EVENT_BY_LETTERS: dict[str, EventName] = {_letters(name): name for name in EVENTS}
# Scripts for Claude Code are often kept in folders that have its names for the events.
_EVENT_BY_LETTERS |= {"pretooluse": "pre-tool", "posttooluse": "post-tool", "userpromptsubmit": "pre-prompt"}


def event_for_folder(name: str) -> EventName | None:
    return _EVENT_BY_LETTERS.get(_letters(name))


class ScriptFinder:
    def __init__(self, project_dir: str, changes: FileChanges) -> None:
        self.project_dir = project_dir
        self.changes = changes
        self.notices: list[Problem] = []  # about files that look like hooks and will never run

    def find(self, source: Source) -> list[Hook]:
        """The source's script hooks, in the order of their file names."""
        hooks = list(self._in_hooks_folder(os.path.join(source.folder(self.project_dir), SCRIPTS_FOLDER), ""))
        if source.reads_project:
            hooks += self._in_hooks_folder(os.path.join(self.project_dir, SCORPIOX_FOLDER), SCORPIOX_PREFIX)
        return sorted(hooks, key=lambda hook: os.path.basename(hook.file).lower())

    def _in_hooks_folder(self, hooks_folder: str, prefix: str) -> Iterator[Hook]:
        shown = system.relative_path(hooks_folder, self.project_dir)
        for entry in self._listed(hooks_folder):
            path = os.path.join(hooks_folder, entry)
            names = self._listed(path)
            event = event_for_folder(entry)
            if event and not os.path.isfile(path):
                yield from _scripts(path, names, event, prefix)
                continue
            meant = names and closest(_letters(entry), _EVENT_BY_LETTERS, cutoff=0.85)
            if meant:
                event = _EVENT_BY_LETTERS[meant]
                text = f'{shown}/{entry} is not an event, so its scripts never run. Rename it to "{event}"'
                yield from broken_hooks(prefix + entry, "script", path, Problem("misspelt-event-folder", text), [event])
            elif (names or os.path.isfile(path)) and not entry.endswith(DISABLED_SUFFIX):
                text = (
                    f"{shown}/{entry} never runs: a script goes in a folder named for its event, such as "
                    f"{shown}/pre-tool/. If it is not a hook, start its name with _."
                )
                self.notices.append(Problem("script-never-runs", text, path))

    def _listed(self, folder: str) -> list[str]:
        return [name for name in self.changes.listdir(folder) if could_be_hook(name)]


def could_be_hook(name: str) -> bool:
    lower = name.lower()
    if lower.startswith(("_", ".", "#")) or lower in ("readme", "license"):
        return False
    return not lower.endswith(BACKUP_SUFFIXES + DATA_SUFFIXES)


def _scripts(folder: str, names: list[str], event: EventName, prefix: str) -> Iterator[Hook]:
    for name in names:
        file = os.path.join(folder, name)
        if os.path.isdir(file):
            continue
        hook_name = f"{prefix}{event}/{name.removesuffix(DISABLED_SUFFIX)}"
        run = partial(_run_script, file, prefix == SCORPIOX_PREFIX)
        yield Hook(hook_name, event, "script", run, file, enabled=not name.endswith(DISABLED_SUFFIX))
