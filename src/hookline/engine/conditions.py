"""The test behind each match key. config/match_keys.py says which key has which."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from hookline.base.fit import Fit
from hookline.base.quick_typing import TYPE_CHECKING, Any
from hookline.model import branches
from hookline.model.event import Event
from hookline.model.tools import LISTING_TOOLS, is_kind

if TYPE_CHECKING:
    from hookline.shell import Command, Pattern

_WILDCARD_CHARACTERS = frozenset("*?[")
_HELP_FLAGS = frozenset(("--help", "-help", "-h", "help"))


class Target:
    """One thing that a call does: a command of a shell line, a file, or a file of such a command."""

    __slots__ = ("branch", "command", "is_partial", "path", "url", "written")

    def __init__(
        self,
        command: Command | None = None,
        path: str = "",
        written: bool = False,
        branch: branches.Branch | None = None,
    ) -> None:
        self.branch = branch  # one of those that the command acts on; it is set only for hooks that use `branch`
        self.command = command
        self.path = path
        self.written = written
        self.url = ""  # one of those that it reaches; it is set only for hooks that use `domain`
        self.is_partial = False  # a key holds for only a part of it, so an allow cannot rest on it

    def at_url(self, url: str) -> Target:
        target = Target(self.command, self.path, self.written, self.branch)
        target.url = url
        return target


class Condition:
    """One match key of one hook. Its values are alternatives."""

    per_command = False  # its answer may differ between the commands of a line
    per_file = False  # its answer may differ between the files of a call
    per_call = False  # its answer is YES or NO, and is the same for all of a call's commands and files
    may_hang = False  # it runs a regular expression of the user's, which can backtrack without end
    is_exception = False  # it stands in `unless`

    def __init__(self, values: list[str], all_keys: Collection[str]) -> None:
        self.values = values
        self.all_keys = all_keys  # this key and those beside it

    def fit(self, event: Event, target: Target) -> Fit:
        raise NotImplementedError


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    return [value]


def exceptions_in(keys: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The tables in a hook's `unless`. An empty one excuses nothing."""
    return [table for table in as_list(keys.get("unless")) if table]


def yes_if(holds: bool) -> Fit:
    if holds:
        return Fit.YES
    return Fit.NO


def fit_globs(globs: list[str], word: str) -> Fit:
    """Whether one of the globs matches a word that may be `Unknown`."""
    if type(word) is not str:
        from hookline.shell.model import Unknown, could_match  # a one-shot call imports it only for a shell line

        if isinstance(word, Unknown):
            return Fit.MAYBE if any(could_match(glob, word) for glob in globs) else Fit.NO
    return yes_if(bool(word) and any(fnmatchcase(word, glob) for glob in globs))


def _matches_glob(word: str, glob: str) -> bool:
    if _WILDCARD_CHARACTERS.isdisjoint(glob):  # `fnmatchcase` would compile a regular expression
        return word == glob
    return fnmatchcase(word, glob)


class HostCondition(Condition):
    per_call = True

    def fit(self, event: Event, target: Target) -> Fit:
        return yes_if(event.host in self.values)


class ToolCondition(Condition):
    def __init__(self, values: list[str], all_keys: Collection[str]) -> None:
        super().__init__(values, all_keys)
        self.per_call = "path" not in all_keys

    @cached_property
    def kinds(self) -> set[str]:
        return {value.lower() for value in self.values if is_kind(value)}

    @cached_property
    def name_globs(self) -> list[str]:
        return [value.lower() for value in self.values if not is_kind(value)]

    def fit(self, event: Event, target: Target) -> Fit:
        if event.tool_kind in self.kinds or ("shell" in self.kinds and event.command):
            return Fit.YES
        # Beside `path`, a call counts as a write or a read of it: `echo x > file` must not pass a guard on writes.
        if target.path and "path" in self.all_keys and event.tool_name not in LISTING_TOOLS:
            access = "write" if target.written else "read"
            if access in self.kinds:
                return Fit.YES
        for glob in self.name_globs:
            for name in event.tool_name, event.host_tool_name:
                if name and _matches_glob(name.lower(), glob):
                    return Fit.YES
        return Fit.NO


class CommandCondition(Condition):
    per_command = True

    @cached_property
    def patterns(self) -> list[Pattern]:
        from hookline.shell import Pattern  # a one-shot call imports the shell reader only for a shell line

        return [Pattern(value) for value in self.values]

    def fit(self, event: Event, target: Target) -> Fit:
        reading = event.reading
        if not reading or not target.command:
            return Fit.NO
        best = Fit.NO
        for pattern in self.patterns:
            fit = pattern.fits(target.command)
            if fit is Fit.MAYBE and pattern.names_program(target.command):
                best = Fit.MAYBE
            if fit is Fit.YES:
                return Fit.YES
            # An unknown part of the line counts only if the line names the program somewhere.
            if fit is Fit.MAYBE and any(map(reading.mentions, pattern.programs or ())):
                best = Fit.MAYBE
        return best

    def excuses_as_help(self, command: Command) -> bool:
        """Whether the command only prints its help, and no pattern is about that."""
        if _HELP_FLAGS.isdisjoint(command.argv) or any(each.names_flag(*_HELP_FLAGS) for each in self.patterns):
            return False
        from hookline.shell.help import only_shows_help  # few commands need it

        return only_shows_help(command)


class Regexes:
    """Alternatives. Each command and file of a line asks about the same text, so the last answer is kept."""

    def __init__(self, values: list[str]) -> None:
        self._regexes = [re.compile(value, re.MULTILINE) for value in values]
        self._last_text: str | None = None
        self._last_answer = False

    def found_in(self, text: str) -> bool:
        if text is not self._last_text:
            self._last_answer = any(regex.search(text) for regex in self._regexes)
            self._last_text = text
        return self._last_answer


class RegexCondition(Condition):
    may_hang = True

    @cached_property
    def _regexes(self) -> Regexes:
        return Regexes(self.values)

    def search(self, text: str) -> Fit:
        return yes_if(self._regexes.found_in(text))


class PromptCondition(RegexCondition):
    def fit(self, event: Event, target: Target) -> Fit:
        return self.search(event.prompt)


class ContentCondition(RegexCondition):
    per_command = True
    per_file = True

    def fit(self, event: Event, target: Target) -> Fit:
        if event.tool_kind in ("mcp", "other") and (target.written or "tool" in self.all_keys):
            return self.search("\n".join(_texts_in(event.tool_input)))  # nothing says which argument is the content
        if target.written and not target.path.startswith("/dev/"):
            # What a shell line writes to a file, if it can be known at all, is somewhere in the line.
            return self.search(event.command or event.content)
        if event.response:
            return self.search(event.response)
        return Fit.NO


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)


class BranchCondition(Condition):
    per_command = True

    def fit(self, event: Event, target: Target) -> Fit:
        if target.branch:
            fits = {fit_globs(self.values, name) for name in target.branch}
            if len(fits) > 1:
                return Fit.MAYBE
            return fits.pop()
        folder = os.path.dirname(target.path) or event.cwd
        return fit_globs(self.values, event.branch_in(folder))
