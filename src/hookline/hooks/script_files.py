"""Find the scripts in a project's event folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping

from hookline.base.errors import closest
from hookline.base.file_changes import FileChanges
from hookline.engine.hook import Hook, broken
from hookline.model.event import EVENTS, Event
from hookline.model.verdict import Verdict

SCORPIOX = ".scorpiox/"  # what the names of the hooks in .scorpiox/hooks/ start with
OFF = ".disabled"
NOT_HOOKS = (
    *("~", ".bak", ".orig", ".rej", ".swp", ".swo", ".tmp", ".old", ".save", ".sample"),
    *(".md", ".txt", ".rst", ".json", ".toml", ".yaml", ".yml", ".csv", ".log", ".pyc"),
)
# Scripts for Claude Code are often kept in folders with its names for the events.
ALIASES = {"pretooluse": "pre-tool", "posttooluse": "post-tool", "userpromptsubmit": "pre-prompt"}
_BY_LETTERS = {name.replace("-", ""): name for name in EVENTS} | ALIASES


def find(
    folders: Mapping[str, str], project_dir: str, inputs: FileChanges, notice: Callable[[str], None]
) -> list[Hook]:
    """The script hooks under `folders`, which has a prefix for the names in each, in name order.

    `notice` hears of files that look like hooks and will never run.
    """
    found = [hook for path, prefix in folders.items() for hook in _under(path, prefix, project_dir, inputs, notice)]
    return sorted(found, key=lambda hook: os.path.basename(hook.file).lower())


def _under(
    path: str, prefix: str, project_dir: str, inputs: FileChanges, notice: Callable[[str], None]
) -> Iterator[Hook]:
    top = path.removeprefix(f"{project_dir}/")
    for entry in filter(_counts, inputs.listdir(path)):
        folder = f"{path}/{entry}"
        letters = entry.lower().replace("-", "").replace("_", "")
        names = list(filter(_counts, inputs.listdir(folder)))
        if event := _BY_LETTERS.get(letters):
            yield from _scripts(folder, names, event, prefix)
        elif names and (near := closest(letters, _BY_LETTERS, 0.85)):
            event = _BY_LETTERS[near]
            problem = f'{top}/{entry} is not an event, so its scripts never run. Rename it to "{event}"'
            yield from broken(prefix + entry, "script", folder, problem, (event,))
        elif (names or os.path.isfile(folder)) and not entry.endswith(OFF):
            notice(
                f"{top}/{entry} never runs: a script goes in a folder named for its event, such as {top}/pre-tool/. "
                "If it is no hook, start its name with _."
            )


def _scripts(folder: str, names: list[str], event: str, prefix: str) -> Iterator[Hook]:
    for name in names:
        file = f"{folder}/{name}"
        if not os.path.isdir(file):
            own_name = f"{prefix}{event}/{name.removesuffix(OFF)}"
            yield Hook(own_name, event, "script", _runner(file, bool(prefix)), file, enabled=not name.endswith(OFF))


def _counts(name: str) -> bool:
    lower = name.lower()
    return not (lower.startswith(("_", ".", "#")) or lower.endswith(NOT_HOOKS) or lower in ("readme", "license"))


def _runner(file: str, scorpiox: bool) -> Callable[[Event], Verdict]:
    def run(event: Event) -> Verdict:
        from hookline.hooks import scripts  # only an event that has a script pays for subprocess

        return scripts.run(file, event, scorpiox)

    return run
