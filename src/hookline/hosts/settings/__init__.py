"""How Hookline is registered with each agent. Each module defines a `SETTINGS`, which a usual hook call never needs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from hookline.base import paths, system
from hookline.base.problems import Problem
from hookline.hosts.base import Json
from hookline.hosts.settings.managed import NOT_MANAGED, Managed
from hookline.hosts.settings.switches import Switch


class Settings(NamedTuple):
    """How Hookline is registered with an agent."""

    file: str
    user_file: str  # relative to the home folder, unless a variable moves it; see `user_path`
    programs: tuple[str, ...]  # finding one on the PATH means that the agent is in use
    next_steps: str  # what the user has to do after `hookline init`
    user_steps: str = ""  # the same after a user-level install
    steps_after_change: str = ""  # and after Hookline's entries have been replaced
    handler: Callable[[str, str], Json] = lambda native, command: {}  # the entry for one of the agent's events
    plugin: Callable[[Mapping[str, Any]], str] | None = None  # or else a whole file, from each event's command
    windows_key: str = ""  # the key of an entry that holds its command for Windows; without one, one line serves both
    windows_shells: tuple[str, ...] = ("powershell",)  # what it may start that command with, apart from Git Bash
    marks: tuple[str, ...] = ()  # paths that show that the agent is in use, if not the folder of `file`
    grouped: bool = True  # handlers sit in {"hooks": [...]} groups
    finds_root: bool = True  # started in a subfolder, it still loads the project's entries
    local_file: str = ""  # a second file that is not committed
    # Files beside its settings file. An event in the first that exists takes the place of that event in the settings.
    overridden_by: tuple[str, ...] = ()
    managed: Managed = NOT_MANAGED  # its system settings, if they can hold hooks
    # Each variable that moves the user's files, with the path in the home folder that its value takes the place of.
    moved_by: Mapping[str, str] = {}
    # The files that can switch hooks off, the weakest first. They are absolute, or relative to the project.
    # A name that ends in ".d" is a folder of JSON files.
    layers: Callable[[], Sequence[str]] = tuple
    switches: Callable[[], Sequence[Switch]] = tuple
    also_reads: tuple[str, ...] = ()  # other files that bear on hooks: absolute, in the project, or starting with ~/
    required: Mapping[str, Any] = {}  # top-level keys without which the file is not valid
    start: str = "."  # shell text for the folder that the agent was started in
    user_start: str = ""  # the same for a user-level entry, if it differs
    # Whether the agent will run the hooks in a settings file of this project, or with None the user's; None if unknown.
    trusted: Callable[[str | None, str], bool | None] = lambda project_dir, file: None
    timeout_unit: str = "seconds"
    anchor: str = ""  # shell text for the project's root, if the agent may run a hook elsewhere
    unset: tuple[str, ...] = ()  # variables that hooks copied from another agent rely on, and this one does not set
    chokes_on: tuple[str, ...] = ()  # which of "comment", "trailing comma" and "BOM" make the agent ignore the file
    faults: Callable[[Json], Iterable[Problem]] = lambda settings: ()  # what else in the file disables hooks

    def user_path(self) -> str:
        """The file that a user-level install writes to, where an agent that has this environment reads it."""
        return self.in_home(self.user_file)

    def in_home(self, name: str) -> str:
        """The absolute path of a file of the agent's that is at `name` in the home folder unless it is moved."""
        path = os.path.join(paths.home(), name)
        variable = self.mover_of(name)
        if variable:
            usual_place = os.path.join(paths.home(), self.moved_by[variable])
            path = os.path.join(os.path.expanduser(os.environ[variable]), os.path.relpath(path, usual_place))
        return os.path.abspath(path)

    def mover_of(self, name: str) -> str | None:
        """The variable that is set and moves this file of the home folder."""
        for variable, place in self.moved_by.items():
            if os.environ.get(variable) and (not place or system.is_inside(name, place)):
                return variable
        return None

    def all_files(self) -> tuple[str, ...]:
        """Every file that can add hooks or switch them off: absolute, or relative to a project or the home folder."""
        files = [self.file, self.local_file, self.user_file, self.user_path(), *self.layers()]
        files += self.managed.all_files()
        for name in self.also_reads:
            if name.startswith("~/"):
                files.append(self.in_home(name.removeprefix("~/")))
            else:
                files.append(name)
        return tuple(dict.fromkeys(file for file in files if file))
