"""The hooks of one event, arranged so that a call need not try each of a thousand rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from hookline.engine.conditions import CommandCondition, PathCondition
from hookline.engine.hook import Hook
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Pattern, Reading

# A word without which a hook cannot match (empty if there is none), and the hook's position in the list.
Keyword = tuple[str, int]


class Index:
    def __init__(self, hooks: list[Hook]) -> None:
        self.hooks = hooks

    def candidates(self, event: Event) -> list[Hook]:
        """Every hook that could match, in order."""
        tables = self._tables
        positions = set(tables.always)
        if tables.by_program and event.reading:
            positions.update(tables.for_commands(event.reading))
        if tables.by_path and event.paths:
            positions.update(tables.for_paths(event))
        return [self.hooks[position] for position in sorted(positions)]

    @cached_property
    def _tables(self) -> _Tables:
        return _Tables(self.hooks)


class _Tables:
    def __init__(self, hooks: list[Hook]) -> None:
        self.always: list[int] = []
        self.by_program: dict[str, list[Keyword]] = {}
        self.by_path: list[Keyword] = []
        for position, hook in enumerate(hooks):
            self._add(hook, position)

    def _add(self, hook: Hook, position: int) -> None:
        command = hook.matcher.conditions.get("command")
        path = hook.matcher.conditions.get("path")
        if isinstance(command, CommandCondition) and all(pattern.programs for pattern in command.patterns):
            for pattern in command.patterns:
                for program in pattern.programs or ():
                    self.by_program.setdefault(program, []).append((_required_word(pattern), position))
        elif isinstance(path, PathCondition):
            self.by_path += [(text, position) for text in path.globs.clues()]
        else:
            self.always.append(position)

    def for_paths(self, event: Event) -> list[int]:
        all_paths = "\n".join(path for spellings in event.spellings.values() for path in spellings).lower()
        return [position for text, position in self.by_path if text in all_paths]

    def for_commands(self, reading: Reading) -> Iterator[int]:
        from hookline.shell import Unknown  # a one-shot call imports the shell reader only for a shell line

        could_run_anything = bool(reading.error)
        for command in reading.commands:
            program = command.program
            if command.runs_unknown_text or isinstance(program, Unknown):
                could_run_anything = True
            if program in self.by_program:
                words = {"", *command.argv}
                any_unknown = Unknown in map(type, command.argv)
                yield from [position for word, position in self.by_program[program] if word in words or any_unknown]
        if could_run_anything:
            for program in filter(reading.mentions, self.by_program):
                yield from (position for _, position in self.by_program[program])


def _required_word(pattern: Pattern) -> str:
    """The last operand of the pattern that is plain text, with no wildcard or alternative."""
    for word in reversed(pattern.text.split()[1:]):
        if not word.startswith("-") and "|" not in word and "*" not in word:
            return word
    return ""
