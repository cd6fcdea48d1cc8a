"""`command` patterns, such as `git push --force|-f`."""

from __future__ import annotations

from hookline.base.fit import Fit

from .model import Command, Unknown, holds_word
from .options import ALIASES, VALUES, Arguments, arguments, is_option, split
from .paths import USES

# How many leading operands are subcommands, where that is not one.
_SUBCOMMANDS = {"gh": 2, "aws": 2, "gcloud": 3, "az": 3, "docker": 2, "terraform": 2, "hookline": 2}
_NESTED_SUBCOMMANDS = ("stash", "remote", "worktree", "submodule", "reflog")


class Pattern:
    """A program, then its leading subcommands or operands, then flags. `|` gives alternatives and `*` is a glob."""

    __slots__ = ("_flags", "_names", "_operands", "programs", "text")

    def __init__(self, text: str) -> None:
        words = [tuple(word.split("|")) for word in text.split()]
        if problem := _problem(words):
            raise ValueError(f"bad command pattern {text!r}: {problem}")
        self.text, self._names = text, words[0]
        self._operands = [word for word in words[1:] if not is_option(word[0])]
        self._flags = [word for word in words[1:] if is_option(word[0])]
        self.programs: tuple[str, ...] | None = None if "*" in "".join(words[0]) else words[0]
        """The programs that it names, or None if it has a glob there."""

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def fits(self, command: Command) -> Fit:
        program = command.program
        if isinstance(program, Unknown):
            return Fit.MAYBE if self._could_be(command) else Fit.NO
        if program and _matches(self._names, program):
            return self._fit_arguments(program, command, arguments(command))
        if command.runs_unknown_text and self._is_spelled_in(command):
            return Fit.MAYBE
        return Fit.NO

    def _fit_arguments(self, program: str, command: Command, found: Arguments) -> Fit:
        if not all(any(_has_flag(flag, command, found) for flag in choices) for choices in self._flags):
            return Fit.NO
        fit = self._fit_operands(program, found.operands)
        # With no table for the program, what looks like its subcommand may be the value of an option.
        untabled = ALIASES.get(program, program) not in VALUES and _subcommands(program, ())
        if not fit and untabled and found.operands:
            before = command.argv[command.argv.index(found.operands[0], 1) - 1]
            if is_option(before) and "=" not in before and before != "--":
                return min(Fit.MAYBE, self._fit_operands(program, found.operands[1:]))
        return fit

    def _fit_operands(self, program: str, operands: tuple[str, ...]) -> Fit:
        if len(operands) < len(self._operands):
            return Fit.NO
        fit = Fit.YES
        for place, (choices, operand) in enumerate(zip(self._operands, operands, strict=False)):
            if not isinstance(operand, Unknown):
                if not _matches(choices, operand):
                    return Fit.NO
            elif "*" not in choices:
                if place >= _subcommands(program, operands) or not any(map(_is_name, choices)):
                    return Fit.NO
                if self._fits_without(operands, place):
                    return Fit.MAYBE
                fit = Fit.MAYBE
        return fit

    def _fits_without(self, operands: tuple[str, ...], place: int) -> bool:
        """Whether the known words match without the unknown one, which may be options, as in `git $OPTS stash drop`."""
        rest = operands[:place] + operands[place + 1 :]
        pairs = zip(self._operands, rest, strict=False)
        return len(rest) >= len(self._operands) and all(_matches(choices, word) for choices, word in pairs)

    def _could_be(self, command: Command) -> bool:
        """Whether a command whose program is unknown could match."""
        argv = command.argv
        known = next((place for place, word in enumerate(argv) if not isinstance(word, Unknown)), 0)
        if known and self.fits(Command(argv[known:], None)):  # `$SUDO git push`
            return True
        for name in self._names:
            if self._fit_arguments(name, command, split(name, argv)):
                return True
            # Alone, it may be a whole command, subcommands and all.
            depth = _subcommands(name, self._operands[0] if self._operands else ())
            if len(argv) == 1 and not self._flags and len(self._operands) <= depth:
                return all(any(map(_is_name, choices)) for choices in self._operands)
        return False

    def _is_spelled_in(self, command: Command) -> bool:
        """Whether all of the pattern is in what produces a shell's unknown text, as in `echo … | sed … | sh`."""
        text = " ".join(word for source in (command, *command.fed_by) for word in source.argv)
        words = (self._names, *self._operands, *self._flags)
        return all(any(holds_word(text, choice) for choice in choices) for choices in words)


def _problem(words: list[tuple[str, ...]]) -> str | None:
    if not words:
        return "it is empty; name a program, as in `git push`"
    if any("" in word for word in words):
        return "`|` goes between alternatives, with no spaces, as in `--force|-f`"
    if any(is_option(name) or "/" in name for name in words[0]):
        return "it must start with the name of a program, without a folder"
    for word in words:
        if word[0] in ("&&", ";", "&", ">", ">>", "<", "--") or word[0][0] in "'\"":
            return f"`{word[0]}` is shell syntax; a pattern is the bare words of one command"
        if len(word) > 1 and len(set(map(is_option, word))) > 1:
            return f"`{'|'.join(word)}` mixes flags and operands; write a pattern for each"
    return None


def _subcommands(program: str, operands: tuple[str, ...]) -> int:
    if program in USES:
        return 0
    return 2 if operands and operands[0] in _NESTED_SUBCOMMANDS else _SUBCOMMANDS.get(program, 1)


def _is_name(word: str) -> bool:
    return word[0].isalpha() and "/" not in word and "." not in word


def _has_flag(flag: str, command: Command, found: Arguments) -> bool:
    name, equals, value = flag.partition("=")
    if not equals:
        if any(_glob(name, given) for given, _ in found.flags):
            return True
        return name[1] != "-" and len(name) > 2 and all(found.has("-" + letter) for letter in name[1:])
    values = found.values(name) or arguments(command, (name,)).values(name)
    return any(value == "*" or (not isinstance(given, Unknown) and _glob(value, given)) for given in values)


def _matches(choices: tuple[str, ...], word: str) -> bool:
    return word in choices or any("*" in choice and _glob(choice, word) for choice in choices)


def _glob(pattern: str, word: str) -> bool:
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    place = len(first)
    for piece in middle:
        place = word.find(piece, place)
        if place < 0:
            return False
        place += len(piece)
    return word.startswith(first) and word.endswith(last) and place <= len(word) - len(last)
