"""Read an agent's own settings, for an adapter that has to know what is in them."""

from __future__ import annotations

import os
from typing import Any

from hookline.base.errors import HooklineError


def read(path: str) -> Any:
    """What the JSON or TOML file holds, or None if it is missing or cannot be read."""
    try:  # the parsers are imported here because a hook call seldom needs them
        with open(os.path.expanduser(path), encoding="utf-8-sig") as file:
            text = file.read()
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        from hookline.base import jsonc

        return jsonc.parse(text).root.value
    except (OSError, ValueError, HooklineError):
        return None


def upwards(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    parent = os.path.dirname(folder)
    if parent == folder:
        return [folder]
    return [folder, *upwards(parent)]
