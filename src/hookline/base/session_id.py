"""The form in which Hookline uses an agent's session id."""

_LONGEST = 128
_SAFE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


def clean_session_id(text: str) -> str:
    """The id in a form that is safe as a file name, and without quotes in a script."""
    text = text[:_LONGEST]
    if _SAFE.issuperset(text):
        return text
    return "".join(character if character in _SAFE else "_" for character in text)
