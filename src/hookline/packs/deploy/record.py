"""A deployed folder, and the stored record of how the platform looked when Hookline last saw it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hookline import Store, project_state
from hookline.packs.deploy import trees
from hookline.packs.deploy.trees import Content, PathFilter, Tree


class Site(NamedTuple):
    """A local folder, and the place that it is pushed to."""

    name: str
    project_dir: str
    folder: str
    target: str
    is_deployed: PathFilter
    export: Callable[[], Tree]  # downloads a fresh copy of what the platform has
    after_sync: Callable[[], list[str]] = list  # updates files derived from the folder; returns notes for the model

    @property
    def store(self) -> Store:
        key = hashlib.sha256(f"{self.folder}\0{self.target}".encode(errors="replace")).hexdigest()[:16]
        return project_state(self.project_dir, f"deploy/{key}/record")

    @property
    def state_folder(self) -> Path:
        """Where the record and the backups are stored."""
        return Path(self.store.path).parent

    def read_local(self) -> Tree:
        return trees.read(self.folder, self.is_deployed)


class Change(NamedTuple):
    """One file, before and after a change."""

    old: Content
    new: Content


@dataclass
class Record:
    """Apart from `has_base`, the field names are the keys of the stored file."""

    has_base: bool
    """False until the platform has been seen for the first time."""
    base: Tree
    """The platform as last seen. A file is updated here only after its change has reached the local folder."""
    doubts: list[str]
    """The files that already differed when the record was started, so it is not known which side changed them."""
    arrived: dict[str, list[Change]]
    """Other people's changes that have been merged into the local folder."""
    pushing: dict[str, Content]
    """The local edits in the last push that was checked."""
    conflicts: dict[str, Content]
    """The platform's version of each conflict, as it was shown to the user."""


@contextmanager
def open_record(site: Site) -> Iterator[Record]:
    """Lock and read the site's record. It is saved atomically if the block ends without an error."""
    with site.store.edit() as stored:
        record = _from_json(stored)
        yield record
        stored.update(_to_json(record))


def _from_json(stored: Mapping[str, Any]) -> Record:
    base = stored.get("base")
    arrived = {}
    for path, changes in stored.get("arrived", {}).items():
        arrived[path] = [Change(_to_bytes(old), _to_bytes(new)) for old, new in changes]
    return Record(
        has_base=base is not None,
        base=_values_to_bytes(base or {}),
        doubts=list(stored.get("doubts", ())),
        arrived=arrived,
        pushing=_values_to_bytes(stored.get("pushing", {})),
        conflicts=_values_to_bytes(stored.get("conflicts", {})),
    )


def _to_json(record: Record) -> dict[str, Any]:
    base = None
    if record.has_base:
        base = _values_to_text(record.base)
    arrived = {}
    for path, changes in record.arrived.items():
        arrived[path] = [[_to_text(change.old), _to_text(change.new)] for change in changes]
    return {
        "base": base,
        "doubts": record.doubts,
        "arrived": arrived,
        "pushing": _values_to_text(record.pushing),
        "conflicts": _values_to_text(record.conflicts),
    }


def _values_to_text(files: Mapping[str, Content]) -> dict[str, str | None]:
    return {path: _to_text(content) for path, content in files.items()}


def _values_to_bytes(files: Mapping[str, str | None]) -> dict[str, Any]:
    return {path: _to_bytes(text) for path, text in files.items()}


def _to_text(content: Content) -> str | None:
    """JSON cannot hold bytes. Latin-1 maps each byte to one character, so any file survives the round trip."""
    if content is None:
        return None
    return content.decode("latin-1")


def _to_bytes(text: str | None) -> Content:
    if text is None:
        return None
    return text.encode("latin-1", "replace")
