"""Decide whether a hook's match keys hold for an event.

A shell line holds many commands, and each may touch many files. All the keys have to hold for one and
the same of these, and so does `unless`: an exception for one command never excuses the next.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hookline.base.fit import Fit
from hookline.engine.conditions import Condition, Target
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Command


class Match:
    """The commands and files of a call that a hook's keys hold for."""

    __slots__ = ("commands", "paths", "sure")

    def __init__(self, sure: bool = True, commands: tuple[Command, ...] = (), paths: tuple[str, ...] = ()) -> None:
        self.sure = sure  # false if the match depends on a part of the line that cannot be known
        self.commands = commands
        self.paths = paths


class Matcher:
    def __init__(self, keys: Mapping[str, Any], conditions: Mapping[str, Condition], unless: Matcher | None) -> None:
        self.keys = keys  # as the user wrote them
        self.conditions = conditions  # by key, in the order in which they are tested
        self.unless = unless
        self.per_command = self.per_file = self.may_hang = False
        parts: list[Condition | Matcher] = list(conditions.values())
        if unless:
            parts.append(unless)
        for part in parts:
            self.per_command |= part.per_command
            self.per_file |= part.per_file
            self.may_hang |= part.may_hang

    def values(self, key: str) -> list[str]:
        if key not in self.conditions:
            return []
        return self.conditions[key].values

    def uses(self, key: str) -> bool:
        """Whether the key is among the hook's own, or in its `unless`."""
        return key in self.keys or (self.unless is not None and self.unless.uses(key))

    def match(self, event: Event) -> Match | None:
        if not self.keys:
            return Match()
        sure, possible = [], []
        for target in self._targets(event):
            fit = self._fit(event, target)
            if fit is Fit.YES:
                sure.append(target)
            elif fit is Fit.MAYBE:
                possible.append(target)
        targets = sure or possible
        if not targets:
            return None
        commands = {id(target.command): target.command for target in targets if target.command}
        paths = dict.fromkeys(target.path for target in targets if target.path)
        return Match(bool(sure), tuple(commands.values()), tuple(paths))

    def _targets(self, event: Event) -> list[Target]:
        """The call, split only as finely as the keys need. Reading a line and finding its files both take time."""
        if event.tool_kind == "shell" and not self.per_command:
            return [Target()]
        targets: list[Target] = []
        if self.per_command and event.reading:
            targets += self._shell_targets(event)
        if self.per_file:
            targets += [Target(path=path, written=written) for path, written in event.named_files.items()]
        return targets or [Target(written=event.tool_kind == "write")]

    def _shell_targets(self, event: Event) -> Iterator[Target]:
        for position, command in enumerate(event.commands):
            files = event.touched[position] if self.per_file else None
            if files and (files.reads or files.writes):
                yield from (Target(command, path) for path in files.reads)
                yield from (Target(command, path, written=True) for path in files.writes)
            else:
                yield Target(command)
        if not event.commands or (event.reading and event.reading.error):
            yield Target()  # stands for the part of the line that could not be read

    def _fit(self, event: Event, target: Target) -> Fit:
        fit = Fit.YES
        for condition in self.conditions.values():
            fit = min(fit, condition.fit(event, target))
            if not fit:
                return fit
        if self.unless and self.unless._fit(event, target) is Fit.YES:
            return Fit.NO
        return fit


MATCH_EVERYTHING = Matcher({}, {}, None)
