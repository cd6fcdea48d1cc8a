"""Gives each argument of a call to its parameter, as PowerShell does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from hookline.shell.powershell.signatures import COMMON
from hookline.shell.powershell.values import Argument, Declared
from hookline.shell.translation import UNKNOWN, Expansion, Word, native, path, quoted, with_slashes

GIVEN_PREFIX = "_given_"
"""A caller leaves the value of the parameter `name` in the variable `_given_name`."""
_SAME_AS = {
    "filepath": "path",
    "destinationpath": "destination",
    "newname": "name",
    "inputobject": "value",
    "object": "value",
    "message": "value",
}
_OFF = ([("false",)], [("0",)], [("/dev/null",)])


@lru_cache(64)
def _spellings(signature: str) -> dict[str, tuple[str, bool]]:
    """For each name and alias: the parameter, and whether it takes a value. Switches come first."""
    spellings = {}
    for entry in sorted(signature.split(), key=lambda entry: entry.endswith("=")):
        names = entry.removesuffix("=").split("|")
        for name in names:
            spellings[name] = (names[0], entry.endswith("="))
    return spellings


def find_parameter(signature: str, given: str) -> tuple[str, bool] | None:
    """A name may be cut short. The command's own parameters then come before those that every cmdlet has."""
    tables = _spellings(signature), _spellings(COMMON)
    for table in tables:
        if given in table:
            return table[given]
    for table in tables:
        for name, parameter in table.items():
            if name.startswith(given):
                return parameter
    return None


class Parameters:
    """The arguments of one call, by the name of their parameter."""

    def __init__(
        self, arguments: list[Argument], signature: str, positions: str, piped: list[Word] | None = None
    ) -> None:
        """`positions` lists the parameters that need no name, in order. The last one takes all that is left."""
        self.values: dict[str, list[Word]] = {}
        self.piped = piped  # What the pipeline gives it, or None if it is the first command.
        self.has_unknown_name = False
        unnamed = self._take_named(arguments, signature)
        if "literalpath" in self.values:
            self.values.setdefault("path", [])
        free = [name for name in map(_key, positions.split()) if name not in self.values] or ["rest"]
        for number, argument in enumerate(unnamed):
            self.values.setdefault(free[min(number, len(free) - 1)], []).extend(argument.words)

    def _take_named(self, arguments: list[Argument], signature: str) -> list[Argument]:
        unnamed: list[Argument] = []
        remaining = iter(arguments)
        for argument in remaining:
            if argument.bare == "--":
                unnamed += remaining
                break
            found = re.fullmatch(r"-([A-Za-z]\w*)(:?)", argument.bare)
            if not found:
                unnamed.append(argument)
                continue
            parameter = find_parameter(signature, found[1].lower())
            self.has_unknown_name |= parameter is None
            name, takes_value = parameter or (found[1].lower(), False)
            words: list[Word] = [("true",)]
            if found[2] or takes_value:
                words = next(remaining, Argument([])).words
            if takes_value or words not in _OFF:  # `-Recurse:$false`
                self.values[_key(name)] = list(words)
        return unnamed

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def is_dry_run(self) -> bool:
        """With `-WhatIf:$maybe` the command may well run."""
        return self.words("whatif") == [("true",)]

    def words(self, name: str) -> list[Word]:
        return self.values.get(_key(name), [])

    def paths(self, name: str = "path") -> list[str]:
        paths = [path(word) for word in self.words(name)]
        if name == "path":
            paths += [quoted(with_slashes(word)) for word in self.words("literalpath")]
        return paths

    def named_items(self) -> list[Word]:
        return self.words("path") + self.words("literalpath")

    def items(self) -> list[str]:
        """The files that it works on: those that it names or is piped, narrowed by `-Filter` or `-Include`."""
        patterns = self.words("filter") + self.words("include")
        if patterns and self.named_items():
            return [path(inside(folder, pattern)) for folder in self.named_items() for pattern in patterns]
        return self.paths() or [path(word) for word in self.piped or []]

    def flags(self, **by_switch: str) -> list[str]:
        return [flag for switch, flag in by_switch.items() if switch in self]


def _key(name: str) -> str:
    return _SAME_AS.get(name, name)


def inside(folder: Word, name: Word) -> Word:
    if folder and re.search(r"(^|[\\/])\*$", folder[-1]) and not isinstance(folder[-1], Expansion):
        return (*folder[:-1], folder[-1].removesuffix("*"), *name)
    return (*folder, "/", *name)


def pass_arguments(declared: Sequence[Declared], arguments: list[Argument]) -> tuple[list[str], list[Word]]:
    """The assignments that give a function or script its parameters, and the words that are left for `$args`."""
    if not declared:
        return [], [word for argument in arguments for word in argument.words]
    # The key of each parameter has a prefix, so that it is not taken for a cmdlet's parameter of the same name.
    keys = {each.name: GIVEN_PREFIX + each.name for each in declared}
    signature = " ".join(f"{keys[each.name]}|{each.name}{'' if each.is_switch else '='}" for each in declared)
    positions = " ".join(keys[each.name] for each in declared if not each.is_switch)
    given = Parameters(arguments, signature, positions + " rest")
    assignments = []
    for each in declared:
        words = given.words(keys[each.name]) or each.default
        assignments.append(f"{keys[each.name]}=({' '.join(map(native, words))})")
    return assignments, given.words("rest")


def forget_arguments(declared: Sequence[Declared]) -> list[str]:
    return [f"{GIVEN_PREFIX}{each.name}=({quoted(UNKNOWN)})" for each in declared]
