"""The one kind of error that Hookline raises on purpose, and help with the wording of errors."""

from __future__ import annotations

from collections.abc import Iterable

from hookline.base.quick_typing import Literal

# Code that has to treat one kind of problem differently tests the code, and never the English text.
Code = Literal[
    "other",
    "config",  # each line of the text is "FILE: what is wrong"
    "misspelt-event-folder",
    "script-encoding",  # a byte order mark or CRLF line ends in a shell script
    "script-never-runs",
    "handler-file-without-hooks",
    "unknown-hook-name",
    "locked-hook",  # a config tries to change a hook that an earlier source has locked
    "shared-policy",  # the copy of a shared policy is not what `extends` names
    "stray-config",  # a file that has rules, and that nothing loads
    "file-never-loaded",
    "rule-may-never-match",
    "program-missing",  # a hook is right, but a program that it runs is not installed
    "hooks-disabled",  # "disableAllHooks" in an agent's settings
    "settings-syntax",  # a byte order mark or trailing comma in an agent's settings, which is safe to remove
    "settings-invalid",  # anything else in an agent's settings that keeps its hooks from running
]


class HooklineError(Exception):
    """Its message says what happened, where, and what to do. It is shown as it is, with no traceback."""

    def __init__(self, *message: object, code: Code = "other", file: str = "", reason: str = "") -> None:
        super().__init__(*message)
        self.code = code
        self.file = file
        self.reason = reason or str(self)  # the message without `file`, for a report that names the file itself


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    import difflib  # slow to import, and needed only after a mistake

    by_lower = {choice.lower(): choice for choice in choices}
    found = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    if not found:
        return None
    return by_lower[found[0]]


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to follow a message that `word` is not known."""
    choices = list(choices)
    if not choices:
        return "There are none."
    nearest = closest(word, choices)
    if nearest:
        return f'Did you mean "{nearest}"?'
    return f"Choose from: {', '.join(choices[:30])}."
