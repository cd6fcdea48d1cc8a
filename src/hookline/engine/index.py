"""The hooks of one event, arranged so that a call need not try each of a thousand rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

from hookline.base.pattern_syntax import is_windows_pattern, plain_name
from hookline.base.quick_typing import TYPE_CHECKING, cast
from hookline.engine.conditions import Condition, Target, ToolCondition, as_list
from hookline.engine.hook import Hook
from hookline.engine.path_condition import PathCondition, PathIndex
from hookline.model.event import Event
from hookline.model.reading import guesses

if TYPE_CHECKING:
    from hookline.shell import Command, Reading

# For one program: each word that lets hooks match (empty if they need none), with those hooks' positions in the list.
Keywords = dict[str, list[int]]

MAX_PROGRAMS_KEPT = 2000
MAX_PROGRAM_LENGTH = 255  # of a file's name


class Index:
    """Each table is built when a call first needs it: a one-shot call about a file need not parse any pattern."""

    def __init__(self, hooks: list[Hook]) -> None:
        self.hooks = hooks
        self._always: list[int] = []
        self._on_tools: dict[int, Condition] = {}
        self._by_tool: dict[tuple[str, str, str, bool], list[int]] = {}
        self._on_commands: dict[int, str] = {}  # the hook's patterns in lower case, to look for a program's name in
        self._on_paths: dict[int, PathCondition] = {}
        self._only_on_writes: set[int] = set()  # of those on paths
        for position, hook in enumerate(hooks):
            keys = hook.matcher.keys  # its conditions are left alone, since a pack's rule builds them on first use
            patterns = "\n".join(_patterns(hook))
            if patterns and _names_its_programs(patterns):
                self._on_commands[position] = patterns.lower()
            elif "path" in keys:
                self._on_paths[position] = cast(PathCondition, hook.matcher.conditions["path"])
                if keys.get("tool") == "write":
                    self._only_on_writes.add(position)
            elif "tool" in keys:
                self._on_tools[position] = ToolCondition(as_list(keys["tool"]), keys)
            else:
                self._always.append(position)

    def candidates(self, event: Event) -> list[Hook]:
        """Every hook that could match, in order."""
        positions = set(self._always)
        if self._on_tools:
            positions.update(self._for_tool(event))
        if self._on_commands and event.reading:
            positions.update(self._for_commands(event.reading))
        if self._on_paths:
            positions.update(self._for_paths(event))
        return [self.hooks[position] for position in sorted(positions)]

    @cached_property
    def _keywords(self) -> Callable[[str], Keywords]:
        return lru_cache(MAX_PROGRAMS_KEPT)(self._find_keywords)

    @cached_property
    def _by_path(self) -> PathIndex:
        return PathIndex(self._on_paths)

    @cached_property
    def _programs(self) -> set[str]:
        patterns = (pattern for position in self._on_commands for pattern in _patterns(self.hooks[position]))
        return {program for pattern in patterns for program in _programs_of(pattern)}

    def _find_keywords(self, program: str) -> Keywords:
        name = program.lower()
        positions = [position for position, patterns in self._on_commands.items() if name in patterns]
        keywords: Keywords = {}
        for position in positions:
            for pattern in _patterns(self.hooks[position]):
                if name in pattern.lower() and program in _programs_of(pattern):
                    for word in _required_words(pattern):
                        keywords.setdefault(word, []).append(position)
        return keywords

    def _for_tool(self, event: Event) -> list[int]:
        tool = (event.tool_kind, event.tool_name, event.host_tool_name, bool(event.command))
        if tool not in self._by_tool:
            conditions = self._on_tools.items()
            self._by_tool[tool] = [position for position, condition in conditions if condition.fit(event, Target())]
        return self._by_tool[tool]

    def _for_paths(self, event: Event) -> Iterable[int]:
        if any(map(_names_files, guesses(event))):
            return self._on_paths
        if not event.writes and not event.reads:
            return ()
        positions = set(self._by_path.candidates(event))
        if event.tool_kind == "shell" and not event.writes:
            return positions - self._only_on_writes
        return positions

    def _for_commands(self, reading: Reading) -> list[int]:
        from hookline.shell.model import Unknown  # a one-shot call imports the shell reader only for a shell line

        positions: list[int] = []
        could_run_anything = False
        for command in (*reading.commands, *reading.guesses):
            program = command.program
            if command.runs_unknown_text or isinstance(program, Unknown):
                could_run_anything = True
            if not 0 < len(program) <= MAX_PROGRAM_LENGTH:
                continue
            keywords = self._keywords(program)
            if not keywords:
                continue
            words: Iterable[str] = keywords
            if Unknown not in map(type, command.argv):  # such a word could be any of them
                words = keywords.keys() & ("", *command.argv)
            for word in words:
                positions += keywords[word]
        if could_run_anything:
            for program in filter(reading.mentions, self._programs):
                positions += chain.from_iterable(self._keywords(program).values())
        return positions


def _patterns(hook: Hook) -> Sequence[str]:
    patterns: str | Sequence[str] = hook.matcher.keys.get("command", ())
    if isinstance(patterns, str):
        return [patterns]
    return patterns


def _names_its_programs(patterns: str) -> bool:
    """Whether no pattern has a wildcard in the place of the program. Each pattern is a line."""
    return "*" not in patterns or not any("*" in line.strip().partition(" ")[0] for line in patterns.splitlines())


def _programs_of(pattern: str) -> list[str]:
    return [plain_name(program) for program in pattern.split(maxsplit=1)[0].split("|")]


def _names_files(command: Command) -> bool:
    from hookline.shell import files  # a one-shot call imports the shell reader only for a shell line

    return any(files(command))


def _required_words(pattern: str) -> list[str]:
    """The alternatives of the last operand of a pattern that has no wildcard. A command needs one of them."""
    if is_windows_pattern(pattern):  # its words match in any case
        return [""]
    for word in reversed(pattern.split()[1:]):
        if not word.startswith("-") and "*" not in word:
            return word.split("|")
    return [""]
