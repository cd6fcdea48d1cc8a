"""Read .hookline/config.toml into plain data that is known to be sound."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import Any

from hookline.base import paths, system
from hookline.base.file_changes import stamp

FILE = ".hookline/config.toml"
VERSION = 1


def load(path: str) -> dict[str, Any]:
    """The config, or a HooklineError that lists all its mistakes.

    Parsing and checking take a third of a cold call, so the result is kept beside the text that it came from.
    """
    try:
        with open(path, "rb") as file:
            raw = file.read()
    except FileNotFoundError:
        return {}
    key = [raw.decode("latin-1"), str(stamp(__file__))]
    cache = f"{paths.project(os.path.dirname(os.path.dirname(path)))}/config.cache"
    with suppress(OSError, ValueError), open(cache, "rb") as file:
        cached_key, cached = json.loads(file.read())
        if cached_key == key:
            return dict(cached)

    from hookline.config.check import parse

    config = parse(raw)
    with suppress(Exception):  # without a cache, calls are only slower
        paths.make(os.path.dirname(cache))
        system.write_atomically(cache, json.dumps([key, config]).encode())
        system.remove_drafts(cache)
    return config
