"""The one kind of error that Hookline raises on purpose, and help for wording it."""

from __future__ import annotations

from collections.abc import Iterable


class HooklineError(Exception):
    """Its message says what happened, where, and what to do. It is shown as it is, with no traceback."""


def describe(error: BaseException, under: str = "") -> str:
    """One line about any exception. For one that was not meant, it names the last line run in the folder `under`."""
    if isinstance(error, HooklineError):
        return str(error)
    where = ""
    frame = error.__traceback__
    while frame:
        file = frame.tb_frame.f_code.co_filename
        if under and file.startswith(under + "/") and "-packages/" not in file:
            where = f" ({file.removeprefix(under + '/')}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return f"{type(error).__name__}: {error}{where}"


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib

    by_lower = {choice.lower(): choice for choice in choices}
    found = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[found[0]] if found else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to follow a complaint about `word`."""
    choices = list(choices)
    if near := closest(word, choices):
        return f'Did you mean "{near}"?'
    return f"Choose from: {', '.join(choices[:30])}." if choices else "There are none."
