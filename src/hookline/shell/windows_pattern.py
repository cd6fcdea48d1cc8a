"""`command` patterns for a cmdlet, such as `Stop-Service -Force`, or for a program of Windows, such as `cipher /w`.

Case never counts in these, and a backslash is the same as a slash.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hookline.base.fit import Fit
from hookline.base.pattern_syntax import Choices, is_option
from hookline.shell.model import Unknown, could_match, same_kind

_OFF = ("false", "0")


def fit_arguments(pattern: Sequence[Choices], argv: Sequence[str], is_cmdlet: bool) -> Fit:
    """`pattern` and `argv` are the words after the program."""
    wanted = [tuple(map(_plain, choices)) for choices in pattern]
    words = [same_kind(word, _plain(word)) for word in argv]
    if is_cmdlet:
        return _fit_cmdlet(wanted, words)
    return _fit_program(wanted, words)


def _plain(word: str) -> str:
    return word.lower().replace("\\", "/")


def _fit_word(glob: str, word: str) -> Fit:
    if not isinstance(word, Unknown):
        return Fit.YES if fnmatchcase(word, glob.replace("[", "[[]").replace("?", "[?]")) else Fit.NO
    if glob == "*":
        return Fit.YES
    return Fit.MAYBE if could_match(glob, word) else Fit.NO


def _fit_any(choices: Choices, words: Sequence[str]) -> Fit:
    return max((_fit_word(glob, word) for glob in choices for word in words), default=Fit.NO)


def _fit_cmdlet(wanted: list[Choices], words: list[str]) -> Fit:
    """Parameters may be cut short, and operands may stand anywhere. With `-WhatIf` a cmdlet does nothing."""
    is_dry_run = not {"-whatif", "-wi", "-whatif:true"}.isdisjoint(words)
    if is_dry_run and not any("-whatif" in choices for choices in wanted):
        return Fit.NO
    # As for `rm`, an operand of which nothing is known is no reason to ask.
    operands = [word for word in words if not is_option(word) and not word.startswith("$")]
    fits = [Fit.YES]
    for choices in wanted:
        if is_option(choices[0]):
            fits.append(max(_fit_parameter(choice, words) for choice in choices))
        else:
            fits.append(_fit_any(choices, words if "*" in choices else operands))
    return min(fits)


def _fit_parameter(choice: str, words: list[str]) -> Fit:
    name, equals, wanted_value = choice.partition("=")
    fit = Fit.NO
    for word, next_word in zip(words, [*words[1:], ""], strict=False):
        given, colon, value = word.partition(":")
        if not is_option(given) or not (name.startswith(given) or fnmatchcase(given, name)):
            continue
        if equals:
            fit = max(fit, _fit_word(wanted_value, same_kind(word, value) if colon else next_word))
        elif value not in _OFF:
            return Fit.YES
    return fit


def _fit_program(wanted: list[Choices], words: list[str]) -> Fit:
    """A switch may stand anywhere. It may start with `-`, or with `//` in Git Bash, and have `:value` after it."""
    switches = [re.sub(r"^(//|--?)", "/", word) for word in words if word.startswith(("/", "-"))]
    switches += [switch.partition(":")[0] for switch in switches]
    if "/?" in switches:  # It only prints its help.
        return Fit.NO
    operands = iter(word for word in words if not word.startswith(("/", "-")))
    fits = [Fit.YES]
    for choices in wanted:
        if choices[0].startswith(("/", "-")):
            fits.append(_fit_any(tuple("/" + choice.lstrip("/-") for choice in choices), switches))
        else:
            operand = next(operands, None)
            fits.append(Fit.NO if operand is None else _fit_any(choices, [operand]))
    return min(fits)
