"""The shell's variables, with every value that each may have after a branch.

Whatever else a subshell would not hand back is kept here too, under names that no variable can have.
"""

from __future__ import annotations

from typing import TypeAlias

from .model import TooDeep
from .syntax import Function

Value: TypeAlias = tuple[str, ...] | Function | None
"""A scalar is one item and an unset variable none. None is a value that the line does not fix."""
Possible: TypeAlias = Value | list[Value]
"""A list holds alternatives."""
Changes: TypeAlias = dict[str, Possible]

CWD, ARGUMENTS, FOLDER_STACK = ".", "@", "pushd+"
MAX_ALTERNATIVES = 32
MAX_STEPS = 300_000


class Fork(Exception):
    """A variable with several possible values was needed: the command must be read once for each."""

    def __init__(self, name: str, values: list[Value]) -> None:
        self.name, self.values = name, values


class Scope:
    def __init__(self, values: Changes) -> None:
        self.values = values
        self.layers: list[Changes] = [{}]  # For each open branch, the values from before it.
        self.exported: dict[str, None] = {}  # Names that were ever exported; `+name` says whether each still is.
        self.steps_left: float = MAX_STEPS

    def spend(self, steps: float) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooDeep(f"the shell line takes more than {MAX_STEPS:,} steps to read; split it into simpler commands")

    def get(self, name: str) -> Value:
        value = self.values.get(name)
        if isinstance(value, list):
            raise Fork(name, value)
        return value

    def items(self, name: str) -> tuple[str, ...] | None:
        value = self.get(name)
        return None if isinstance(value, Function) else value

    def text(self, name: str) -> str | None:
        value = self.get(name)
        return value[0] if isinstance(value, tuple) and value else None

    def set(self, name: str, value: Possible) -> None:
        self.layers[-1].setdefault(name, self.values.get(name))
        self.values[name] = value

    def export(self, name: str) -> None:
        self.exported[name] = None
        self.set("+" + name, ("",))

    def begin(self) -> int:
        """Start recording changes. The other methods take the mark that this gives."""
        self.layers.append({})
        return len(self.layers) - 1

    def changes(self, mark: int) -> Changes:
        changed = {name: self.values[name] for layer in self.layers[mark:] for name in layer}
        if changed:
            self.spend(len(changed) / 20)
        return changed

    def undo(self, mark: int) -> None:
        while len(self.layers) > mark:
            self.values.update(self.layers.pop())

    def keep(self, mark: int) -> None:
        while len(self.layers) > mark:
            for name, before in self.layers.pop().items():
                self.layers[-1].setdefault(name, before)

    def merge(self, outcomes: list[Changes]) -> None:
        """Apply changes of which exactly one set happened."""
        for name in {name: None for outcome in outcomes for name in outcome}:
            before = self.values.get(name)
            self.spend(len(outcomes) / 20)
            self.set(name, either([outcome.get(name, before) for outcome in outcomes]))


def either(choices: list[Possible]) -> Possible:
    flat = (value for choice in choices for value in (choice if isinstance(choice, list) else (choice,)))
    values = list(dict.fromkeys(flat))
    if len(values) > MAX_ALTERNATIVES:
        half = MAX_ALTERNATIVES // 2
        return list(dict.fromkeys([*values[:half], *values[1 - half :], None]))
    return values[0] if len(values) == 1 else values
