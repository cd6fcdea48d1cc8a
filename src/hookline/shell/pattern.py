"""`command` patterns, such as `git push --force|-f`."""

from __future__ import annotations

from itertools import dropwhile

from hookline.base.fit import Fit
from hookline.base.pattern_syntax import Choices, split_pattern
from hookline.shell.model import Command, Unknown, holds_word
from hookline.shell.options import ALIASES, VALUE_OPTIONS, Arguments, arguments, is_option, split_arguments
from hookline.shell.paths import FILE_PROGRAMS

# How many leading operands are subcommands, where that is not one.
_SUBCOMMANDS = {"gh": 2, "aws": 2, "gcloud": 3, "az": 3, "docker": 2, "terraform": 2, "hookline": 2}
# Subcommands that have subcommands of their own, as in `git stash drop`.
_NESTED_SUBCOMMANDS = ("stash", "remote", "worktree", "submodule", "reflog")


class Pattern:
    """A program, then its leading subcommands or operands, then flags. `|` gives alternatives and `*` is a glob."""

    __slots__ = ("_flags", "_names", "_operands", "programs", "text")

    def __init__(self, text: str) -> None:
        words = split_pattern(text)
        self.text = text
        self._names, *rest = words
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

    def _fit_arguments(self, program: str, command: Command, given: Arguments) -> Fit:
        for choices in self._flags:
            if not any(_has_flag(flag, command, given) for flag in choices):
                return Fit.NO
        fit = self._fit_operands(program, given.operands)
        if fit is Fit.NO and _first_operand_may_be_a_value(program, command, given):
            return min(Fit.MAYBE, self._fit_operands(program, given.operands[1:]))
        return fit

    def _fit_operands(self, program: str, operands: tuple[str, ...]) -> Fit:
        if len(operands) < len(self._operands):
            return Fit.NO
        fit = Fit.YES
        for position, choices in enumerate(self._operands):
            operand = operands[position]
            if not isinstance(operand, Unknown):
                if not _matches(choices, operand):
                    return Fit.NO
                continue
            if "*" in choices:
                continue
            # An unknown word may stand for a subcommand, but never for an operand such as a path.
            if position >= _subcommand_count(program, operands) or not _names_a_subcommand(choices):
                return Fit.NO
            if self._fits_without(operands, position):
                return Fit.MAYBE
            fit = Fit.MAYBE
        return fit

    def _fits_without(self, operands: tuple[str, ...], position: int) -> bool:
        """Whether the known words match without the unknown one, which may be options, as in `git $OPTS stash drop`."""
        rest = operands[:position] + operands[position + 1 :]
        pairs = zip(self._operands, rest, strict=False)
        return len(rest) >= len(self._operands) and all(_matches(choices, word) for choices, word in pairs)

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
        text = " ".join(word for source in (command, *command.fed_by) for word in source.argv)
        words = (self._names, *self._operands, *self._flags)
        return all(any(holds_word(text, choice) for choice in choices) for choices in words)


def _subcommand_count(program: str, operands: tuple[str, ...]) -> int:
    """How many of the leading operands are subcommands."""
    if program in FILE_PROGRAMS:
        return 0
    if operands and operands[0] in _NESTED_SUBCOMMANDS:
        return 2
    return _SUBCOMMANDS.get(program, 1)


def _first_operand_may_be_a_value(program: str, command: Command, given: Arguments) -> bool:
    """In `tool --profile x deploy`, `x` may be the option's value, if the program's options are not known."""
    if not given.operands or ALIASES.get(program, program) in VALUE_OPTIONS or program in FILE_PROGRAMS:
        return False
    before = command.argv[command.argv.index(given.operands[0], 1) - 1]
    return is_option(before) and "=" not in before and before != "--"


def _names_a_subcommand(choices: Choices) -> bool:
    """Whether one of the choices looks like a subcommand, and not like a path."""
    return any(word[0].isalpha() and "/" not in word and "." not in word for word in choices)


def _has_flag(flag: str, command: Command, given: Arguments) -> bool:
    """Whether the command has one flag of a pattern: `--force`, `-rf` or `--namespace=prod*`."""
    name, equals, wanted = flag.partition("=")
    if equals:
        return _has_value(name, wanted, command, given)
    if any(_glob(name, found) for found, _ in given.flags):
        return True
    is_cluster = name[1] != "-" and len(name) > 2
    return is_cluster and all(given.has("-" + letter) for letter in name[1:])


def _has_value(option: str, wanted: str, command: Command, given: Arguments) -> bool:
    # The pattern shows that the option takes a value, even if the table of options does not say so.
    values = given.values(option) or arguments(command, (option,)).values(option)
    if wanted == "*":
        return bool(values)
    return any(not isinstance(value, Unknown) and _glob(wanted, value) for value in values)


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
