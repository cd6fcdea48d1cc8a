"""Decide whether a hook's match keys hold for an event.

A shell line holds many commands, and each may touch many files or push many branches. All the keys have to hold
for one and the same of these, and so does `unless`: an exception for one command never excuses the next.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from hookline.base.fit import Fit
from hookline.base.globs import PossiblePath
from hookline.base.lazy import lazy
from hookline.base.quick_typing import TYPE_CHECKING, Any
from hookline.engine.conditions import CommandCondition, Condition, Target
from hookline.engine.path_condition import PathCondition
from hookline.model import branches
from hookline.model.event import Event
from hookline.model.reading import guesses

if TYPE_CHECKING:
    from hookline.shell import Command, Files

_KEYS_FOR_GUESSES = frozenset(("command", "path", "domain"))

_requested_urls = lazy("hookline.shell.urls", "requested_urls")


class Match:
    """The commands and files of a call that a hook's keys hold for."""

    __slots__ = ("certain", "commands", "paths", "sure")

    def __init__(self, sure: bool = True, commands: tuple[Command, ...] = (), paths: tuple[str, ...] = ()) -> None:
        self.sure = sure  # false if the match depends on a part of the line that cannot be known
        self.commands = commands
        self.paths = paths
        self.certain = self  # the part that an allow may rest on


def _match_of(targets: list[Target], sure: bool) -> Match:
    commands = {id(target.command): target.command for target in targets if target.command}
    paths = dict.fromkeys(target.path for target in targets if target.path)
    return Match(sure, tuple(commands.values()), tuple(paths))


def _files_of(guess: Command) -> Files:
    from hookline.shell import files  # a one-shot call imports the shell reader only for a shell line

    return files(guess)


def _without_relative(files: Files) -> Files:
    """A path in a folder that is not known may be in the project, unless its command runs on another machine."""
    reads, writes = (tuple(path for path in paths if not isinstance(path, PossiblePath)) for paths in files)
    return files._replace(reads=reads, writes=writes)


def _for_each_url(event: Event, targets: list[Target]) -> list[Target]:
    """An exception or an allow for one host must not cover another in the same command."""
    if event.named_urls and all(target.command for target in targets):
        targets = [*targets, Target()]
    split = []
    for target in targets:
        urls = _requested_urls(target.command) if target.command else event.named_urls
        split += [target.at_url(url) for url in urls] or [target]
    return split


class Matcher:
    def __init__(
        self, keys: Mapping[str, Any], conditions: Mapping[str, Condition], unless: Sequence[Matcher] | None
    ) -> None:
        self.keys = keys  # as the user wrote them
        self.conditions = conditions  # by key, in the order in which they are tested
        self.unless = unless or ()  # any one of them is an exception
        self.per_branch = self.uses("branch")
        self.per_url = self.uses("domain")
        self.per_changed_file = self.uses("changed")
        self.reads_variables = self.uses("env")
        self._call_conditions = [condition for condition in conditions.values() if condition.per_call]
        self._is_about_whole_call = len(self._call_conditions) == len(conditions) and not self.unless
        self.per_command = self.per_file = self.may_hang = False
        parts: list[Condition | Matcher] = list(conditions.values())
        for exception in self.unless:
            parts.append(exception)
            for condition in exception.conditions.values():
                condition.is_exception = True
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
        if key in self.keys:
            return True
        return bool(self.unless) and any(exception.uses(key) for exception in self.unless)

    def all_values(self, key: str) -> list[str]:
        """The values of the key, with those that it has in `unless`."""
        return self.values(key) + [value for exception in self.unless for value in exception.all_values(key)]

    def match(self, event: Event) -> Match | None:
        call = Target()
        for condition in self._call_conditions:
            if not condition.fit(event, call):
                return None
        if not self._is_about_whole_call:
            return self._match_targets(event)
        match = Match()
        if call.is_partial:
            match.certain = Match(sure=False)
        return match

    def _match_targets(self, event: Event) -> Match | None:
        sure, possible, others = [], [], []
        targets = self._targets(event)
        if self.per_url:
            targets = _for_each_url(event, targets)
        for target in targets:
            fit = self._fit(event, target)
            if fit and self._only_shows_help(target):
                fit = Fit.NO
            if fit is Fit.YES and not (target.command and target.command.guessed):
                sure.append(target)
                continue
            others.append(target)
            if fit:
                possible.append(target)
        if not sure and not possible:
            return None
        # A handler sees the possible matches too: a harmless sure one must not hide them.
        match = _match_of(sure + possible, bool(sure))
        if others:
            partly = {id(target.command) for target in others if target.command}
            match.certain = _match_of([target for target in sure if id(target.command) not in partly], bool(sure))
        if any(target.is_partial for target in sure) or any(target.url and not target.command for target in others):
            match.certain = Match(sure=False)
        return match

    def _only_shows_help(self, target: Target) -> bool:
        condition = self.conditions.get("command")
        if not isinstance(condition, CommandCondition) or not target.command or target.path:
            return False
        return condition.excuses_as_help(target.command)

    def _targets(self, event: Event) -> list[Target]:
        """The call, split only as finely as the keys need. Reading a line and finding its files both take time."""
        if self.per_changed_file:
            return [Target(path=path) for path in event.changed_paths] or [Target()]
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
            yield from self._command_targets(event, command, files)
        if not _KEYS_FOR_GUESSES.isdisjoint(self.keys):  # any other hook has matched the command around the guess
            for guess in guesses(event):
                files = _files_of(guess) if self.per_file else None
                yield from self._command_targets(event, guess, files)
        if not event.commands:
            yield Target()

    def _command_targets(self, event: Event, command: Command, files: Files | None) -> Iterator[Target]:
        if files and command.elsewhere:
            files = _without_relative(files)
        path_condition = self.conditions.get("path")
        if files and isinstance(path_condition, PathCondition):
            reads, writes = (path_condition.worth_testing(event, paths) for paths in files)
            files = files._replace(reads=reads, writes=writes)
        each_branch: Sequence[branches.Branch | None] = (None,)
        if self.per_branch and self._may_fit_command(event, command):
            each_branch = branches.of(event, command)
        for branch in each_branch:
            if files and (files.reads or files.writes):
                yield from (Target(command, path, False, branch) for path in files.reads)
                yield from (Target(command, path, True, branch) for path in files.writes)
            else:
                yield Target(command, branch=branch)

    def _may_fit_command(self, event: Event, command: Command) -> bool:
        """Finding a command's branches takes time, so it is skipped for commands that cannot match."""
        return "command" not in self.conditions or bool(self.conditions["command"].fit(event, Target(command)))

    def _fit(self, event: Event, target: Target) -> Fit:
        fit = Fit.YES
        for condition in self.conditions.values():
            fit = min(fit, condition.fit(event, target))
            if not fit:
                return fit
        for exception in self.unless:
            excused = exception._fit(event, target)
            if excused is Fit.YES:
                return Fit.NO
            if excused is Fit.MAYBE:
                fit = Fit.MAYBE
        return fit


MATCH_EVERYTHING = Matcher({}, {}, None)
