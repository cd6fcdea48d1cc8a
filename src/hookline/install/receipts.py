"""Decide whether an entry that a pack took out of an agent's settings should go back."""

import re
import shlex
from pathlib import Path

from hookline.base import jsonc
from hookline.hooks.interpreters import BY_EXTENSION
from hookline.hooks.pack_setup import Entry
from hookline.install.record import Receipt

_PROJECT_FOLDER = r"""(?:\$\{?\w*PROJECT_DIR(?::-[^}]*)?\}?|\$\(git rev-parse --show-toplevel[^)]*\))(["']?)/"""


def entry_of(receipt: Receipt, file: str, host: str) -> Entry:
    """The receipt's text is a handler, or a group that has only that handler."""
    value = jsonc.parse(receipt["text"]).root.value
    matcher = str(receipt.get("matcher") or value.get("matcher") or "")
    handlers = value.get("hooks") or [value]
    return Entry(file, host, receipt["event"], matcher, handlers[0])


def missing_script(entry: Entry, root: Path) -> str | None:
    """A script that the entry runs, and that does not exist."""
    for script in _scripts_of(entry):
        if not (root / script).exists():
            return script
    return None


def is_replaced(entry: Entry, registered: list[Entry]) -> bool:
    """Whether a registered entry runs the same script for the same event."""
    scripts = _scripts_of(entry)
    if not scripts:
        return False
    return any(other.event == entry.event and _scripts_of(other) == scripts for other in registered)


def _scripts_of(entry: Entry) -> list[str]:
    """The scripts that the command names, relative to the project unless they are absolute."""
    line = re.sub(_PROJECT_FOLDER, r"\1", entry.command.replace("\\", "/"))
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    scripts = [word for word in words if word.endswith(tuple(BY_EXTENSION))]
    return [script.removeprefix("./") for script in scripts if "/" in script and not re.search("[$~*]", script)]
