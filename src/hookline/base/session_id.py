"""The form in which Hookline uses an agent's session id."""

import re

_UNSAFE = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST = 128


def clean_session_id(text: str) -> str:
    """The id in a form that is safe as a file name, and without quotes in a script."""
    return _UNSAFE.sub("_", text[:_LONGEST])
