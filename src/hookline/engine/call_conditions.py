"""The match keys that few projects use. They are apart from conditions.py so that other calls need not import them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from hookline.base import git
from hookline.base.fit import Fit
from hookline.base.globs import Globs, PossiblePath
from hookline.base.lazy import lazy
from hookline.engine.conditions import Condition, RegexCondition, Regexes, Target, fit_globs, yes_if
from hookline.engine.path_condition import project_roots
from hookline.model.event import Event

# A one-shot call imports the shell reader only for a shell line.
_workdir = lazy("hookline.shell", "workdir")
_host_of = lazy("hookline.model.url_hosts", "host_of")


class TableCondition(Condition):
    """A key whose value is a table. Every name in it must match, and the values of one name are alternatives."""

    def __init__(self, table: Mapping[str, list[str]], all_keys: Collection[str]) -> None:
        super().__init__(list(table), all_keys)
        self.table = table

    def fit(self, event: Event, target: Target) -> Fit:
        return min(self.fit_name(name, event, target) for name in self.table)

    def fit_name(self, name: str, event: Event, target: Target) -> Fit:
        raise NotImplementedError


class InputCondition(TableCondition):
    per_call = True
    may_hang = True

    def fit_name(self, name: str, event: Event, target: Target) -> Fit:
        value = event.tool_input.get(name)
        if isinstance(value, str) and "." not in name:  # the usual case, which needs no search through the input
            return yes_if(self._regexes[name].found_in(value))
        found = [self._regexes[name].found_in(text) for text in _texts_at(name, event.tool_input)]
        if found and all(found):
            return Fit.YES
        if not any(found):
            return Fit.NO
        # Only some items of a list match. That is enough to stop a call, and not enough to excuse or allow one.
        target.is_partial = True
        return yes_if(not self.is_exception)

    @cached_property
    def _regexes(self) -> dict[str, Regexes]:
        return {name: Regexes(values) for name, values in self.table.items()}


def _texts_at(name: str, value: object) -> Iterator[str]:
    """The texts under a dotted name. A name passes through lists, and an empty name takes all that is inside."""
    if isinstance(value, list):
        for item in value:
            yield from _texts_at(name, item)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if name in ("", key):
                yield from _texts_at("", item)
            elif name.startswith(f"{key}."):
                yield from _texts_at(name.removeprefix(f"{key}."), item)
    elif name:
        yield from _texts_in_json(name, value)
    elif isinstance(value, str):
        yield value
    elif value is not None:
        yield json.dumps(value)


def _texts_in_json(name: str, value: object) -> list[str]:
    """Some tools take their nested arguments as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return list(_texts_at(name, json.loads(value)))
    return []


class EnvCondition(TableCondition):
    per_command = True

    def fit_name(self, name: str, event: Event, target: Target) -> Fit:
        command = target.command
        if command and name in dict(command.env):
            return fit_globs(self.table[name], dict(command.env)[name])
        if command and command.elsewhere:  # it gets none of the agent's variables, only those of `docker exec -e`
            return self._fit_wrapper_words(name, [word for wrapper in command.via for word in wrapper])
        if name not in event.environment:
            return Fit.NO
        if _line_may_change(name, event):
            return Fit.MAYBE
        return fit_globs(self.table[name], event.environment[name])

    def _fit_wrapper_words(self, name: str, words: list[str]) -> Fit:
        for word in reversed(words):
            assignment = re.fullmatch(rf"(?s)(?:-e|--env=)?{name}=(.*)", word)
            if assignment:
                return fit_globs(self.table[name], type(word)(assignment[1]))  # an unknown word stays unknown
        return Fit.NO


def _line_may_change(name: str, event: Event) -> bool:
    """`NAME=x;` and `unset NAME` change a variable that the agent has exported. The shell reader cannot know that."""
    if not event.reading or any(name in dict(command.env) for command in event.commands if command.argv):
        return False
    assigns = rf"(?<![\w-]){name}\+?="
    removes = rf"\b(?:unset|env)\s[^;&|\n]{{0,200}}(?<![$\w]){name}\b|\benv\s+(?:-i?|--ignore-environment)\s"
    return any(re.search(f"{assigns}|{removes}", text) for text in event.reading.texts)


class CwdCondition(Condition):
    per_command = True

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.values)

    def fit(self, event: Event, target: Target) -> Fit:
        folder = _workdir(target.command) if target.command else event.cwd
        if folder:
            return self._fit_folder(folder, project_roots(event))
        if target.command and target.command.elsewhere:
            return Fit.NO
        return Fit.MAYBE

    def _fit_folder(self, folder: str, roots: tuple[str, ...]) -> Fit:
        for spelling in folder, git.real_path(folder):
            if "." in self.values and os.path.normcase(spelling) in map(os.path.normcase, roots):
                return Fit.YES
            # With the separator at its end, it counts as a folder even if the line has yet to create it.
            if self.globs.match(os.path.join(spelling, ""), *roots):
                return Fit.YES
        return Fit.NO


class ExistsCondition(Condition):
    per_command = True
    per_file = True

    def fit(self, event: Event, target: Target) -> Fit:
        if not target.path:
            return Fit.NO
        if isinstance(target.path, PossiblePath) or (target.command and target.command.elsewhere):
            return Fit.MAYBE
        return yes_if(os.path.lexists(target.path) == bool(self.values[0]))


class DomainCondition(Condition):
    per_command = True

    def fit(self, event: Event, target: Target) -> Fit:
        if not target.url:
            return Fit.NO
        return fit_globs([glob.lower() for glob in self.values], _host_of(target.url))


class OutputCondition(RegexCondition):
    def fit(self, event: Event, target: Target) -> Fit:
        return self.search(event.output)


class SourceCondition(Condition):
    def fit(self, event: Event, target: Target) -> Fit:
        return yes_if(event.source in self.values)
