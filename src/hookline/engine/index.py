"""The hooks of one event, arranged so that a call need not try each of a thousand rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from hookline.base.pattern_syntax import plain_name
from hookline.engine.conditions import CommandCondition
from hookline.engine.hook import Hook
from hookline.engine.path_condition import PathCondition, PathIndex
from hookline.model.event import Event
from hookline.model.reading import guesses

if TYPE_CHECKING:
    from hookline.shell import Command, Reading

# A word without which a hook cannot match (empty if there is none), and the hook's position in the list.
Keyword = tuple[str, int]


class Index:
    """Each table is built when a call first needs it: a one-shot call about a file need not parse any pattern."""

    def __init__(self, hooks: list[Hook]) -> None:
        self.hooks = hooks
        self._always: list[int] = []
        self._on_commands: dict[int, CommandCondition] = {}
        self._on_paths: dict[int, PathCondition] = {}
        for position, hook in enumerate(hooks):
            command = hook.matcher.conditions.get("command")
            path = hook.matcher.conditions.get("path")
            if isinstance(command, CommandCondition) and command.names_its_programs:
                self._on_commands[position] = command
            elif isinstance(path, PathCondition):
                self._on_paths[position] = path
            else:
                self._always.append(position)

    def candidates(self, event: Event) -> list[Hook]:
        """Every hook that could match, in order."""
        positions = set(self._always)
        if self._on_commands and event.reading:
            positions.update(self._for_commands(event.reading))
        if self._on_paths and any(map(_names_files, guesses(event))):
            positions.update(self._on_paths)
        elif self._on_paths and event.paths:
            positions.update(self._by_path.candidates(event))
        return [self.hooks[position] for position in sorted(positions)]

    @cached_property
    def _by_path(self) -> PathIndex:
        return PathIndex(self._on_paths)

    @cached_property
    def _by_program(self) -> dict[str, list[Keyword]]:
        table: dict[str, list[Keyword]] = {}
        for position, command in self._on_commands.items():
            for pattern in command.values:
                programs, *words = pattern.split()
                keyword = (_required_word(words), position)
                for program in programs.split("|"):
                    table.setdefault(plain_name(program), []).append(keyword)
        return table

    def _for_commands(self, reading: Reading) -> Iterator[int]:
        from hookline.shell import Unknown  # a one-shot call imports the shell reader only for a shell line

        by_program = self._by_program
        could_run_anything = False
        for command in (*reading.commands, *reading.guesses):
            program = command.program
            if command.runs_unknown_text or isinstance(program, Unknown):
                could_run_anything = True
            if program in by_program:
                words = {"", *command.argv}
                any_unknown = Unknown in map(type, command.argv)
                yield from [position for word, position in by_program[program] if word in words or any_unknown]
        if could_run_anything:
            for program in filter(reading.mentions, by_program):
                yield from (position for _, position in by_program[program])


def _names_files(command: Command) -> bool:
    from hookline.shell import files  # a one-shot call imports the shell reader only for a shell line

    return any(files(command))


def _required_word(words: list[str]) -> str:
    """The last operand of a pattern that is plain text, with no wildcard or alternative."""
    for word in reversed(words):
        if not word.startswith("-") and "|" not in word and "*" not in word:
            return word
    return ""
