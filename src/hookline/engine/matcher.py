"""Match keys: which events a hook is for.

A shell line holds many commands, and each may touch many files. All the keys have to hold for one and
the same of these, and so does `unless`: an exception for one command never excuses its neighbour.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from hookline.base.globs import Globs
from hookline.model import branches
from hookline.model.event import TOOL_KINDS, Event

if TYPE_CHECKING:
    from hookline.shell import Command, Pattern

KEYS = ("tool", "command", "path", "content", "prompt", "branch", "host", "unless")
NO, MAYBE, YES = range(3)


class Target(NamedTuple):
    """One thing that a call does."""

    command: Command | None = None
    path: str = ""
    written: bool = False


class Hit(NamedTuple):
    sure: bool = True  # false where only a part of the line that cannot be known could match
    commands: tuple[Command, ...] = ()
    paths: tuple[str, ...] = ()


class Matcher:
    def __init__(self, keys: Mapping[str, Any]) -> None:
        self.keys = keys
        self.unless = Matcher(keys["unless"]) if keys.get("unless") else None

    def values(self, key: str) -> list[str]:
        value = self.keys.get(key, ())
        return [value] if isinstance(value, str) else list(value)

    def uses(self, key: str) -> bool:
        return key in self.keys or (self.unless is not None and self.unless.uses(key))

    @cached_property
    def has_regex(self) -> bool:
        return self.uses("content") or self.uses("prompt")

    @cached_property
    def patterns(self) -> list[Pattern]:
        from hookline.shell import Pattern

        return [Pattern(text) for text in self.values("command")]

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.values("path"))

    @cached_property
    def _tools(self) -> tuple[set[str], list[str]]:
        """The kinds, and the globs on names."""
        tools = self.values("tool")
        return {tool.lower() for tool in tools if is_kind(tool)}, [tool.lower() for tool in tools if not is_kind(tool)]

    @cached_property
    def _detail(self) -> tuple[bool, bool]:
        """Whether the keys tell one file of a call from another, and whether one command from another."""
        by_file = self.uses("path") or self.uses("content")
        return by_file, by_file or self.uses("command") or self.uses("branch")

    @cached_property
    def _tests(self) -> list[Callable[[Matcher, Event, Target], int]]:
        return [test for key, test in _TESTS if key in self.keys]

    @cached_property
    def _regexes(self) -> dict[str, list[re.Pattern[str]]]:
        return {key: [re.compile(text, re.MULTILINE) for text in self.values(key)] for key in ("content", "prompt")}

    def match(self, event: Event) -> Hit | None:
        if not self.keys:
            return Hit()
        fits = [(fit, target) for target in self._targets(event) if (fit := self._fit(event, target))]
        if not fits:
            return None
        best = max(fit for fit, _ in fits)
        targets = [target for fit, target in fits if fit == best]
        commands = {id(target.command): target.command for target in targets if target.command}
        paths = dict.fromkeys(target.path for target in targets if target.path)
        return Hit(best == YES, tuple(commands.values()), tuple(paths))

    def _targets(self, event: Event) -> Iterator[Target]:
        by_file, by_command = self._detail
        if event.tool_name != "Bash":
            written = event.tool_kind == "write"
            yield from [Target(None, path, written) for path in event.paths if by_file] or [Target(None, "", written)]
        elif not by_command:
            yield Target()
        else:
            for place, command in enumerate(event.commands):
                reads, writes = event.touched[place] if by_file else ((), ())
                touched = [Target(command, path) for path in reads] + [Target(command, path, True) for path in writes]
                yield from touched or [Target(command)]
            if not event.commands or (event.reading and event.reading.error):
                yield Target()  # stands for the part of the line that could not be read

    def _fit(self, event: Event, target: Target) -> int:
        fit = YES
        for test in self._tests:
            if not (fit := min(fit, test(self, event, target))):
                return NO
        return NO if self.unless and self.unless._fit(event, target) == YES else fit

    def _host(self, event: Event, target: Target) -> int:
        return YES * (event.host in self.values("host"))

    def _tool(self, event: Event, target: Target) -> int:
        kinds = {event.tool_kind}
        if target.command and target.path and "path" in self.keys:
            kinds.add("write" if target.written else "read")  # `echo x > file` must not slip past a guard on writes
        wanted, globs = self._tools
        if not (globs and wanted.isdisjoint(kinds)):
            return YES * (not wanted.isdisjoint(kinds))
        names = [name.lower() for name in (event.tool_name, event.host_tool_name) if name]
        return YES * any(fnmatchcase(name, glob) for name in names for glob in globs)

    def _command(self, event: Event, target: Target) -> int:
        reading = event.reading
        if not reading:
            return NO
        best = NO
        for pattern in self.patterns:
            fit = pattern.fits(target.command) if target.command else MAYBE * bool(reading.error)
            if fit == YES:
                return YES
            if fit and any(map(reading.mentions, pattern.programs or ())):
                best = MAYBE
        return best

    def _path(self, event: Event, target: Target) -> int:
        if not target.path:
            return NO
        roots = {event.project_dir, event.work_dir}
        return YES * any(self.globs.match(path, root) for path in event.spellings[target.path] for root in roots)

    def _content(self, event: Event, target: Target) -> int:
        # What a shell line writes to a file, if it can be known at all, is somewhere in the line.
        writes = target.written and not target.path.startswith("/dev/")
        text = (event.command or event.content) if writes else event.response
        return YES * any(regex.search(text) for regex in self._regexes["content"] if text or writes)

    def _prompt(self, event: Event, target: Target) -> int:
        return YES * any(regex.search(event.prompt) for regex in self._regexes["prompt"])

    def _branch(self, event: Event, target: Target) -> int:
        if target.command:
            possible = branches.at(event, target.command)
        else:
            possible = [(event.view(cwd=os.path.dirname(target.path)) if target.path else event).branch]
        fits = [any(fnmatchcase(branch, wanted) for wanted in self.values("branch") if branch) for branch in possible]
        return YES if all(fits) else MAYBE * any(fits)


def is_kind(tool: str) -> bool:
    """`write` and `WRITE` are the kind; `Write` is the one tool of that name."""
    return tool.lower() in TOOL_KINDS and tool not in TOOL_KINDS[tool.lower()]


# Cheapest first.
_TESTS = (
    ("host", Matcher._host),
    ("tool", Matcher._tool),
    ("command", Matcher._command),
    ("path", Matcher._path),
    ("prompt", Matcher._prompt),
    ("content", Matcher._content),
    ("branch", Matcher._branch),
)
ANYTHING = Matcher({})
