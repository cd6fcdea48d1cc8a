"""`command` patterns, such as `git push --force|-f`."""

from __future__ import annotations

from itertools import dropwhile

from hookline.base.fit import Fit
from hookline.base.pattern_syntax import Choices, is_cmdlet, is_windows_pattern, split_pattern
from hookline.shell.model import Command, Unknown, could_match, holds_word
from hookline.shell.options import Arguments, arguments, is_option, may_be_a_value, split_arguments
from hookline.shell.paths import FILE_PROGRAMS

# How many leading operands are subcommands, where that is not one.
_SUBCOMMANDS = {"gh": 2, "aws": 2, "gcloud": 3, "az": 3, "docker": 2, "terraform": 2, "hookline": 2}
# Subcommands that have subcommands of their own, as in `git stash drop`.
_NESTED_SUBCOMMANDS = ("stash", "remote", "worktree", "submodule", "reflog")


class Pattern:
    """A program, then its leading subcommands or operands, then flags. `|` gives alternatives and `*` is a glob."""

    __slots__ = ("_flags", "_is_for_windows", "_names", "_operands", "programs", "text")

    def __init__(self, text: str) -> None:
        words = split_pattern(text)
        self.text = text
        self._names, *rest = words
        self._is_for_windows = is_windows_pattern(text)
        self._operands = [choices for choices in rest if not is_option(choices[0])]
        self._flags = [choices for choices in rest if is_option(choices[0])]
        self.programs: tuple[str, ...] | None = self._names
        """The programs that it names, or None if it has a glob there."""
        if "*" in "".join(self._names):
            self.programs = None

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def fits(self, command: Command) -> Fit:
        program = command.program
        if isinstance(program, Unknown):
            return self._fit_unknown_program(command)
        if program and _matches(self._names, program):
            return self._fit_arguments(program, command, arguments(command))
        if command.runs_unknown_text and self._appears_in_input(command):
            return Fit.MAYBE
        return Fit.NO

    def names_program(self, command: Command) -> bool:
        program = command.program
        return not isinstance(program, Unknown) and _matches(self._names, program)

    def names_flag(self, *names: str) -> bool:
        return any(flag in names for choices in self._flags for flag in choices)

    def _fit_arguments(self, program: str, command: Command, given: Arguments) -> Fit:
        if self._is_for_windows:
            from hookline.shell.windows_pattern import fit_arguments  # Few lines run such a program.

            return fit_arguments(self._operands + self._flags, command.argv[1:], is_cmdlet(self.text.lstrip()))
        fit = Fit.YES
        for choices in self._flags:
            fit = min(fit, max(_fit_flag(flag, command, given) for flag in choices))
            if not fit:
                return fit
        operands = given.operands
        if len(operands) >= len(self._operands) and all(map(_surely_matches, self._operands, operands)):
            return fit
        if program in ("make", "gmake") and self._matches_any_order(operands):  # `make lint deploy`
            return fit
        if program not in FILE_PROGRAMS and self._operands_may_match(program, command, operands):
            return Fit.MAYBE
        return Fit.NO

    def _matches_any_order(self, operands: tuple[str, ...]) -> bool:
        return all(any(_surely_matches(choices, word) for word in operands) for choices in self._operands)

    def _operands_may_match(self, program: str, command: Command, operands: tuple[str, ...]) -> bool:
        """Whether they match for some values of the unknown words, or if unknown options take some as their values."""
        counts = {0}  # How many of the pattern's operands may have been matched so far.
        position = 0
        for operand in operands:
            position = _position_of(operand, command.argv, position + 1)
            matched = {count + 1 for count in counts if _may_match(self._operands[count], operand)}
            if len(self._operands) in matched:
                return True
            # An unknown word may be options, as in `git $OPTS stash drop`.
            if isinstance(operand, Unknown) or may_be_a_value(program, command.argv, position):
                matched |= counts
            if not matched:
                return False
            counts = matched
        return False

    def _fit_unknown_program(self, command: Command) -> Fit:
        """`MAYBE` if some value of the command's unknown first word would make it match."""
        argv = command.argv
        known_words = tuple(dropwhile(lambda word: isinstance(word, Unknown), argv))
        if 0 < len(known_words) < len(argv) and self.fits(Command(known_words, None)):  # `$SUDO git push`
            return Fit.MAYBE
        for name in self._names:
            if self._fit_arguments(name, command, split_arguments(name, argv)):  # `$GIT push`
                return Fit.MAYBE
            if len(argv) == 1 and self._has_only_subcommands(name):  # `$COMMAND` may be all of `git push`.
                if all(map(_names_a_subcommand, self._operands)):
                    return Fit.MAYBE
                return Fit.NO
        return Fit.NO

    def _has_only_subcommands(self, program: str) -> bool:
        """Whether the pattern has no flags, and no more operands than the program has levels of subcommands."""
        if self._flags:
            return False
        return not self._operands or len(self._operands) <= _subcommand_count(program, self._operands[0])

    def _appears_in_input(self, command: Command) -> bool:
        """Whether the commands that feed a shell hold every word of the pattern, as in `echo … | sed … | sh`."""
        text = " ".join([command.source, *(word for each in (command, *command.fed_by) for word in each.argv)])
        words = (self._names, *self._operands, *self._flags)
        return all(any(holds_word(text, choice) for choice in choices) for choices in words)


def _subcommand_count(program: str, operands: tuple[str, ...]) -> int:
    """How many of the leading operands are subcommands."""
    if program in FILE_PROGRAMS:
        return 0
    if operands and operands[0] in _NESTED_SUBCOMMANDS:
        return 2
    return _SUBCOMMANDS.get(program, 1)


def _position_of(operand: str, argv: tuple[str, ...], start: int) -> int:
    """Where an operand stands. It may have the same text as an option's value before it, so identity comes first."""
    for position in range(start, len(argv)):
        if argv[position] is operand:
            return position
    return start


def _names_a_subcommand(choices: Choices) -> bool:
    """Whether one of the choices looks like a subcommand, and not like a path."""
    return any(word[0].isalpha() and "/" not in word and "." not in word for word in choices)


def _fit_flag(flag: str, command: Command, given: Arguments) -> Fit:
    """Whether the command has one flag of a pattern: `--force`, `-rf` or `--namespace=prod*`."""
    name, equals, wanted = flag.partition("=")
    if equals:
        return _fit_value(name, wanted, command, given)
    if any(_glob(name, found) for found, _ in given.flags):
        return Fit.YES
    is_cluster = name[1] != "-" and len(name) > 2
    if is_cluster and all(given.has("-" + letter) for letter in name[1:]):
        return Fit.YES
    for found, _ in given.flags:
        if isinstance(found, Unknown) and could_match(name, found):  # `--$mode`
            return Fit.MAYBE
    return Fit.NO


def _fit_value(option: str, wanted: str, command: Command, given: Arguments) -> Fit:
    # The pattern shows that the option takes a value, even if the table of options does not say so.
    values = given.values(option) or arguments(command, (option,)).values(option)
    if any(_surely_matches((wanted,), value) for value in values):
        return Fit.YES
    if any(_may_match((wanted,), value) for value in values):
        return Fit.MAYBE
    return Fit.NO


def _surely_matches(choices: Choices, word: str) -> bool:
    if isinstance(word, Unknown):
        return "*" in choices
    return _matches(choices, word)


def _may_match(choices: Choices, word: str) -> bool:
    if isinstance(word, Unknown):
        return any(could_match(choice, word) for choice in choices)
    return _matches(choices, word)


def _matches(choices: Choices, word: str) -> bool:
    return word in choices or any("*" in choice and _glob(choice, word) for choice in choices)


def _glob(pattern: str, word: str) -> bool:
    """Match a glob in which only `*` is special."""
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    position = len(first)
    for piece in middle:
        position = word.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return word.startswith(first) and word.endswith(last) and position <= len(word) - len(last)
