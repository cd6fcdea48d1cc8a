"""What is remembered of a platform: how it was when last seen, and how the local folder stands to that."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hookline import Store, project_state
from hookline.packs.deploy.trees import Scope, Tree

Change = tuple[bytes | None, bytes | None]  # a file before and after


class Site(NamedTuple):
    """A local folder, and the place that it is pushed to."""

    name: str
    project_dir: str
    folder: str
    target: str
    scope: Scope
    export: Callable[[], Tree]  # a fresh copy of what the platform has
    after_sync: Callable[[], list[str]] = list  # whatever else has to follow the local files; returns remarks

    @property
    def store(self) -> Store:
        key = hashlib.sha256(f"{self.folder}\0{self.target}".encode(errors="replace")).hexdigest()[:16]
        return project_state(self.project_dir, f"deploy/{key}/record")


@dataclass
class Record:
    base: Tree | None = None  # the platform as last seen; a file moves on only when its change has reached the folder
    doubts: list[str] = field(
        default_factory=list
    )  # differed when the record was begun, and who changed them is unknown
    arrived: dict[str, list[Change]] = field(default_factory=dict)  # other people's changes that reached the folder
    pushing: dict[str, bytes | None] = field(default_factory=dict)  # the local edits in the last push that was checked
    conflicts: dict[str, bytes | None] = field(default_factory=dict)  # the platform's side, as the user was shown it


@contextmanager
def opened(site: Site) -> Iterator[Record]:
    """The site's record, locked, and saved in one step if the block ends well."""
    with site.store.edit() as stored:
        record = Record(**_mapped(stored, str, _to_bytes))
        record.doubts = list(stored.get("doubts", ()))
        yield record
        stored.update(_mapped(vars(record), bytes, _to_text))


def _to_text(data: bytes) -> str:
    return data.decode("latin-1")


def _to_bytes(text: str) -> bytes:
    return text.encode("latin-1", "replace")


def _mapped(value: Any, kind: type, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(each, kind, convert) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(each, kind, convert) for each in value]
    return convert(value) if isinstance(value, kind) else value
