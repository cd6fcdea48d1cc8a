"""Read an agent's own settings, for an adapter that has to know what is in them."""

from __future__ import annotations

import os
import re
from typing import Any

from hookline.base.errors import HooklineError

_ASSIGNMENT = r"""(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^"'#\s]*)"""


def read(path: str) -> Any:
    """What the file holds, or None if it is missing or cannot be read."""
    try:
        return load(os.path.expanduser(path))
    except (OSError, ValueError, HooklineError):
        return None


def load(path: str) -> Any:
    """What a JSON or TOML file holds. For a .env file, it is the first word of each variable, under "env"."""
    if path.endswith(".env") and not os.path.isfile(path):  # it may be a virtualenv, or a password manager's pipe
        return {}
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read()
    if not text.strip():
        return {}
    if path.endswith(".env"):
        return {"env": dict(re.findall(_ASSIGNMENT, text))}
    if path.endswith(".toml"):  # the parsers are imported here because a hook call seldom needs them
        import tomllib

        return tomllib.loads(text)
    from hookline.base import jsonc

    return jsonc.parse(text).root.value


def in_folder(folder: str, suffix: str) -> list[str]:
    """The paths of the files in a folder whose names end with `suffix`, in order. Hidden files are left out."""
    if not os.path.isdir(folder):
        return []
    names = sorted(name for name in os.listdir(folder) if name.endswith(suffix) and not name.startswith("."))
    return [os.path.join(folder, name) for name in names]


def upwards(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    parent = os.path.dirname(folder)
    if parent == folder:
        return [folder]
    return [folder, *upwards(parent)]
