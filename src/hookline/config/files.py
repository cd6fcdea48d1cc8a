"""Load a config.toml, through a cache: parsing and checking it would take a third of a one-shot call."""

import json
import os
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.file_changes import stamp
from hookline.config.values import Config, Table
from hookline.engine.sources import Source

FILE_NAME = "config.toml"


def empty_config(source: Source, project_dir: str) -> Config:
    """The config of a source as it would be with nothing in its file."""
    file = os.path.join(source.folder(project_dir), FILE_NAME)
    if source.in_repository:
        return Config({}, file, system.relative_path(file, project_dir))
    return Config({}, file, file)


def load_config(source: Source, project_dir: str) -> Config:
    """The config of a source. Raises a HooklineError that lists all its mistakes."""
    empty = empty_config(source, project_dir)
    try:
        with open(empty.file, "rb") as file:
            raw = file.read()
    except FileNotFoundError:
        return empty
    return Config(_checked_tables(raw, empty.file, empty.label), empty.file, empty.label)


def _checked_tables(raw: bytes, file: str, label: str) -> Table:
    # The stamp of this module changes when Hookline is upgraded, and with it the checks.
    key = [raw.decode("latin-1"), str(stamp(__file__))]
    cache = os.path.join(paths.project(os.path.dirname(os.path.dirname(file))), "config.cache")
    with suppress(OSError, ValueError), open(cache, "rb") as cache_file:
        cached_key, cached_tables = json.loads(cache_file.read())
        if cached_key == key:
            return dict(cached_tables)

    from hookline.config.check import parse  # it imports msgspec and tomllib, which the cache is there to avoid

    tables = parse(raw, label)
    with suppress(Exception):  # without a cache, calls are only slower
        paths.make(os.path.dirname(cache))
        system.write_atomically(cache, json.dumps([key, tables]).encode())
        system.remove_drafts(cache)
    return tables
