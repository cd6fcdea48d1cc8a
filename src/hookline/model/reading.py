"""Read an event's shell line."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from hookline.base import paths
from hookline.base.lazy import lazy
from hookline.base.quick_typing import TYPE_CHECKING, Any
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Command, Reading

WrapperTables = Sequence[Mapping[str, Any]]  # the `[wrappers]` of each config

# A one-shot call imports the shell reader only for a shell line.
_read: Callable[..., Reading] = lazy("hookline.shell", "read")


def read_line(event: Event, wrappers: WrapperTables) -> Reading | None:
    """The line is read once for each config, so that a project's wrappers hide nothing from the user's hooks."""
    if event.tool_kind != "shell" and not event.command:
        return None
    first_table, *other_tables = wrappers or [{}]
    combined = _read_with(first_table, event)
    for table in other_tables:
        reading = _read_with(table, event)
        known = {(command.argv, command.cwd) for command in combined.commands}
        new = tuple(command for command in reading.commands if (command.argv, command.cwd) not in known)
        combined = combined._replace(commands=combined.commands + new)
    return combined


def _read_with(wrappers: Mapping[str, Any], event: Event) -> Reading:
    return _read(event.command, event.cwd, home=paths.home(), wrappers=wrappers, language=event.shell_language)


def guesses(event: Event) -> list[Command]:
    """The commands that the line may also run. They count only where the person can be asked about them."""
    reading = event.reading
    if not reading or "ask" not in event.event_type.decisions:
        return []
    return reading.guesses
