"""How Hookline is registered with each agent. Each module defines a `SETTINGS`, which a usual hook call never needs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hookline.base.problems import Problem
from hookline.hosts.base import Json


class Settings(NamedTuple):
    """How Hookline is registered with an agent."""

    file: str
    user_file: str  # relative to the home folder
    programs: tuple[str, ...]  # finding one on the PATH means that the agent is in use
    next_steps: str  # what the user has to do after `hookline init`
    user_steps: str = ""  # the same after a user-level install
    handler: Callable[[str, str], Json] = lambda native, command: {}  # the entry for one of the agent's events
    plugin: Callable[[Mapping[str, str]], str] | None = None  # or else a whole file, from each event's command
    marks: tuple[str, ...] = ()  # paths that show that the agent is in use, if not the folder of `file`
    grouped: bool = True  # handlers sit in {"hooks": [...]} groups
    local_file: str = ""  # a second file that is not committed
    also_reads: tuple[str, ...] = ()  # other files that can add hooks or switch them off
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
