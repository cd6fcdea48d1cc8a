"""The shell's variables, with every value that each may have after a branch.

Functions, the working folder and everything else that ends with a subshell are kept here too, under keys that cannot
be the name of a variable. That way they are undone and merged like variables.
"""

from __future__ import annotations

from hookline.base.quick_typing import TypeAlias
from hookline.shell.bash.syntax import Function
from hookline.shell.model import TooDeep

Value: TypeAlias = tuple[str, ...] | Function | None
"""A scalar is a tuple of one item, and an unset variable is an empty tuple. None is a value that is not known."""
Possible: TypeAlias = Value | list[Value]
"""One value, or a list of alternatives."""
Changes: TypeAlias = dict[str, Possible]

# The keys that are not variables.
CWD = "."
ARGUMENTS = "@"
FOLDER_STACK = "pushd+"
ALIASES_ENABLED = "alias+"
FUNCTION_SUFFIX = "()"  # `name()` holds the function of that name.
EXPORTED_PREFIX = "+"  # `+name` is `ON` while that variable is exported.
ON = ("",)

MAX_ALTERNATIVES = 32
MAX_STEPS = 300_000


class SeveralValues(Exception):
    """A variable with several possible values was needed. `walk` catches this and reads the command once for each."""

    def __init__(self, name: str, values: list[Value]) -> None:
        self.name = name
        self.values = values


class KeyedItem(str):
    """An item of an associative array."""

    key: str


class Scope:
    def __init__(self, values: Changes) -> None:
        self.values = values
        self._undo_log: list[Changes] = [{}]  # For each open checkpoint, the old values of what changed since.
        self.ever_exported: dict[str, None] = {}  # An ordered set of names.
        self.steps_left: float = MAX_STEPS
        self.skimming = False  # A script has used up its own limit, and is being read again by `skim`.

    def spend(self, steps: float) -> None:
        """Count work towards the limit for one line. A step is about as much work as one simple command."""
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooDeep(f"the shell line takes more than {MAX_STEPS:,} steps to read; split it into simpler commands")

    def get(self, name: str) -> Value:
        value = self.values.get(name)
        if isinstance(value, list):
            raise SeveralValues(name, value)
        return value

    def items(self, name: str) -> tuple[str, ...] | None:
        """A variable as an array, or None if it is not known."""
        value = self.get(name)
        if isinstance(value, Function):
            return None
        return value

    def text(self, name: str) -> str | None:
        """A variable as a scalar, or None if it is unset or not known."""
        value = self.get(name)
        if isinstance(value, tuple) and value:
            return value[0]
        return None

    def set(self, name: str, value: Possible) -> None:
        self._undo_log[-1].setdefault(name, self.values.get(name))
        self.values[name] = value

    def export(self, name: str) -> None:
        self.ever_exported[name] = None
        self.set(EXPORTED_PREFIX + name, ON)

    def checkpoint(self) -> int:
        """Start recording changes. Pass the result to `changes`, and at the end to `undo` or `keep`."""
        self._undo_log.append({})
        return len(self._undo_log) - 1

    def changes(self, checkpoint: int) -> Changes:
        """The present value of everything that was set since the checkpoint."""
        changed = {name: self.values[name] for old_values in self._undo_log[checkpoint:] for name in old_values}
        if changed:
            self.spend(len(changed) / 20)
        return changed

    def undo(self, checkpoint: int) -> None:
        while len(self._undo_log) > checkpoint:
            self.values.update(self._undo_log.pop())

    def keep(self, checkpoint: int) -> None:
        while len(self._undo_log) > checkpoint:
            for name, old_value in self._undo_log.pop().items():
                self._undo_log[-1].setdefault(name, old_value)

    def merge(self, outcomes: list[Changes]) -> None:
        """Apply several sets of changes, of which exactly one happened."""
        for name in {name: None for outcome in outcomes for name in outcome}:
            before = self.values.get(name)
            self.spend(len(outcomes) / 20)
            self.set(name, either([outcome.get(name, before) for outcome in outcomes]))


def scalar(text: str | None) -> Value:
    """The value of a variable that holds this text. It is unknown if the text is."""
    if text is None:
        return None
    return (text,)


def either(choices: list[Possible]) -> Possible:
    """Combine alternatives.

    Each choice may add one, as the arms of a long `case` do. If they multiply instead, and become too many, the first
    and the last are kept and the rest become unknown.
    """
    values: list[Value] = []
    longest = 0
    for choice in choices:
        if isinstance(choice, list):
            values += choice
            longest = max(longest, len(choice))
        else:
            values.append(choice)
    values = list(dict.fromkeys(values))
    if len(values) == 1:
        return values[0]
    if len(values) > max(MAX_ALTERNATIVES, longest + len(choices)):
        half = MAX_ALTERNATIVES // 2
        return list(dict.fromkeys([*values[:half], *values[1 - half :], None]))
    return values
