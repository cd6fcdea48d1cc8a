"""Add blocks of text at the end of a file, such as the config, and take them out again."""

import re

from hookline.install.plan import Plan
from hookline.install.record import FileNotes


def append(plan: Plan, name: str, text: str, notes: FileNotes) -> None:
    old = plan.read(name)
    if old is None:
        notes["created"] = True
        notes["appended"] = []
    if old and not old.endswith("\n"):
        text = "\n" + text
    if old and "\r\n" in old:
        text = text.replace("\n", "\r\n")
    notes.setdefault("appended", []).append(text)
    plan.write(name, (old or "") + text)


def is_untouched(text: str, notes: FileNotes) -> bool:
    """Whether Hookline made the file, and it has only what Hookline put there."""
    return notes.get("created", False) and text == "".join(notes["appended"])


def take_back(plan: Plan, name: str, notes: FileNotes) -> None:
    text = plan.read(name) or ""
    if is_untouched(text, notes):
        plan.write(name, None)
        return
    blocks = notes["appended"]
    if notes.get("created"):
        blocks = blocks[1:]  # the user has built on the first, so it stays
    for block in filter(None, reversed(blocks)):  # appending nothing only makes the file
        before, found, after = text.rpartition(block)
        if found and not (name.endswith(".toml") and _starts_with_a_key(after)):
            text = before + after
            plan.write(name, text)


def _starts_with_a_key(toml: str) -> bool:
    """A key that the user has added to our table would, without that table, fall under the one before it."""
    first_character = re.sub("#.*", "", toml).lstrip()[:1]
    return first_character not in ("", "[")
