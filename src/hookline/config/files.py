"""Load a config.toml, through a cache: parsing and checking it would take a third of a one-shot call."""

import json
import os
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import dangling_link_error, stamp
from hookline.base.settled_read import read_settled
from hookline.base.version import __version__
from hookline.config.values import Config, Table
from hookline.engine.sources import PACKAGE, PARENT, PROJECT, SHARED_FOLDER, Source, init_command

FILE_NAME = PROJECT.config_name


def empty_config(source: Source, project_dir: str) -> Config:
    """The config of a source as it would be with nothing in its file."""
    file = os.path.join(source.folder(project_dir), source.config_name)
    if source.in_repository and source.name not in (PARENT.name, PACKAGE.name):
        return Config({}, file, system.relative_path(file, project_dir))
    return Config({}, file, file)


def load_config(source: Source, project_dir: str) -> Config:
    """The config of a source. Raises a HooklineError that lists all its mistakes."""
    empty = empty_config(source, project_dir)
    folder = os.path.dirname(empty.file)
    try:
        if not (os.path.lexists(empty.file) or (source.owns_folder and _was_set_up(folder))):
            return empty
        raw = read_settled(empty.file)
    except FileNotFoundError:
        if os.path.islink(empty.file):
            raise dangling_link_error(empty.file) from None
        command = init_command(source.install)
        message = f"{empty.label}: the file is missing. Restore it, or run `{command}` to start a new one."
        raise HooklineError(message, code="config") from None
    except OSError as error:
        message = f"{empty.label}: it cannot be read ({error.strerror}). Give this user the right to read it."
        raise HooklineError(message, code="config") from None
    return Config(_checked_tables(raw, empty.file, empty.label), empty.file, empty.label)


def _was_set_up(folder: str) -> bool:
    """Whether `hookline init` has run for this folder. It always writes a config, so a missing one has been lost."""
    return any(os.path.lexists(os.path.join(folder, name)) for name in ("run", "installed.json"))


def _checked_tables(raw: bytes, file: str, label: str) -> Table:
    # The stamp of this module changes when Hookline is upgraded, and with it the checks.
    key = [raw.decode("latin-1"), str(stamp(__file__)), __version__]
    folder, name = os.path.split(file)
    owner = os.path.dirname(folder)
    if os.path.basename(owner) == SHARED_FOLDER:  # each shared policy has a cache of its own
        owner = folder
    cache = os.path.join(paths.project(owner), name.replace(".toml", ".cache"))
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
