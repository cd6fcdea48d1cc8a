"""The hooks of one event, arranged so that a call need not try each of a thousand rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from hookline.engine.hook import Hook
from hookline.model.event import Event

Clued = list[tuple[str, int]]  # a word without which a hook cannot match (it may be empty), and the hook's place


class Index:
    def __init__(self, hooks: list[Hook]) -> None:
        self.hooks = hooks

    def candidates(self, event: Event) -> list[Hook]:
        """In order, every hook that could match."""
        always, by_program, by_path = self._tables
        places = set(always)
        if by_program and event.reading:
            places.update(_for_commands(event, by_program))
        if by_path and event.paths:
            paths = "\n".join(path for spellings in event.spellings.values() for path in spellings).lower()
            places.update([place for clue, place in by_path if clue in paths])
        return [self.hooks[place] for place in sorted(places)]

    @cached_property
    def _tables(self) -> tuple[list[int], dict[str, Clued], Clued]:
        always: list[int] = []
        by_program: dict[str, Clued] = {}
        by_path: Clued = []
        for place, hook in enumerate(self.hooks):
            matcher = hook.matcher
            if "command" in matcher.keys and all(pattern.programs for pattern in matcher.patterns):
                for pattern in matcher.patterns:
                    plain = [word for word in pattern.text.split()[1:] if word[0] != "-" and not {*"|*"} & {*word}]
                    for program in pattern.programs or ():
                        by_program.setdefault(program, []).append((plain[-1] if plain else "", place))
            elif "path" in matcher.keys:
                by_path += [(clue, place) for clue in matcher.globs.clues()]
            else:
                always.append(place)
        return always, by_program, by_path


def _for_commands(event: Event, by_program: dict[str, Clued]) -> Iterator[int]:
    from hookline.shell import Unknown

    assert event.reading
    doubt = bool(event.reading.error)
    for command in event.commands:
        program = command.program
        doubt = doubt or command.runs_unknown_text or isinstance(program, Unknown)
        if clued := by_program.get(program):
            words, open_ended = {"", *command.argv}, Unknown in map(type, command.argv)
            yield from [place for clue, place in clued if clue in words or open_ended]
    for program in filter(event.reading.mentions, by_program) if doubt else ():
        yield from (place for _, place in by_program[program])
