"""Bring the platform's changes into the local folder, and never lose a local edit.

Local files are written first, one atomic step each, and the record last. So a sync that is killed leaves files
that have a change which the record has not seen, and the next sync finds nothing left to do for them.
"""

from __future__ import annotations

import glob
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hookline import HooklineError, write_atomically
from hookline.packs.deploy import trees
from hookline.packs.deploy.compare import advance, compare
from hookline.packs.deploy.merge import Conflict, has_arrived, merge
from hookline.packs.deploy.record import Record, Site, opened
from hookline.packs.deploy.trees import Tree

BACKUPS = 30  # syncs whose replaced files are kept


class Outcome(NamedTuple):
    updated: list[str]
    unsettled: dict[str, str]  # each file that holds up a push, and why
    backups: Path | None  # where the files that were replaced are


def sync(site: Site, pushed: bool | None = False, keep: str | None = None, paths: Sequence[str] = ()) -> Outcome:
    """`pushed` says that a push has just landed, or with None, that it may have: a dry run succeeds too.

    `keep` settles `paths` for one side, or else all that is open, but for conflicts that nobody has been shown.
    """
    with opened(site) as record:  # locked before the export, or an older export could be merged after a newer one
        platform = site.export()
        folder = _Folder(site)
        if keep == "local" and not paths and not platform:
            record.base, record.arrived = {}, {}
        standing = compare(site, record, folder.tree, platform)
        if unknown := {*paths} - {*standing.drifted, *standing.doubtful, *standing.undone}:
            raise HooklineError(
                f"there is nothing to settle for {min(unknown)}. `hookline deploy status` shows what is open."
            )
        for path in standing.drifted:
            _bring(path, record, folder, platform.get(path), pushed)
        if pushed is not False:
            record.pushing = {}
        if keep:
            standing = compare(site, record, folder.tree, platform)
            for path in {*paths} or {*record.conflicts, *standing.doubtful, *standing.undone}:
                _settle(path, keep, record, folder, platform.get(path))
        standing = compare(site, record, folder.tree, platform)
        record.conflicts = {path: platform.get(path) for path in standing.drifted}
        reasons = {
            **dict.fromkeys(standing.drifted, "changed both here and on the platform"),
            **dict.fromkeys(
                standing.doubtful, "differs from the platform, and there is no record of which side changed"
            ),
            **dict.fromkeys(standing.undone, "has lost a change that was synced earlier"),
        }
        return Outcome(sorted(folder.updated), _with_copies(site, reasons, platform), folder.backups)


def _bring(path: str, record: Record, folder: _Folder, theirs: bytes | None, pushed: bool | None) -> None:
    assert record.base is not None
    own = pushed is not False and path in record.pushing
    if own and not pushed:
        own = has_arrived(path, record.base.get(path), record.pushing[path], theirs)
    # After a push, what the platform has is our own edit in its own form, such as with an id filled in.
    ancestors = [record.base.get(path), *([record.pushing[path]] if own and theirs is not None else [])]
    for ancestor in ancestors:
        with suppress(Conflict):
            folder.write(path, merge(path, ancestor, folder.tree.get(path), theirs))
            advance(record, path, theirs, own)
            return


def _settle(path: str, keep: str, record: Record, folder: _Folder, theirs: bytes | None) -> None:
    if keep == "platform":
        with suppress(Conflict):
            folder.write(path, theirs)
        return
    # The user chose against what they were shown. If the platform has moved on since, that is merged like any change.
    advance(record, path, record.conflicts.get(path, theirs), own=True)
    record.arrived.pop(path, None)
    assert record.base is not None
    if not trees.same(path, record.base.get(path), theirs):
        _bring(path, record, folder, theirs, pushed=False)


def _with_copies(site: Site, reasons: dict[str, str], platform: Tree) -> dict[str, str]:
    copies = Path(site.store.path).with_name("platform")
    shutil.rmtree(copies, ignore_errors=True)
    for path in reasons.keys() & platform.keys():
        _save(copies / path, platform[path])
    where = {
        path: f"the platform's copy is {copies / path}" if path in platform else "the platform has no such file"
        for path in reasons
    }
    return {path: f"{reason}; {where[path]}" for path, reason in sorted(reasons.items())}


def _save(file: Path, data: bytes, mode: int = 0o600) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, data, mode)


class _Folder:
    """The local files. Each is copied aside before it is replaced."""

    def __init__(self, site: Site) -> None:
        self.root, self.aside = Path(site.folder), Path(site.store.path).with_name("replaced")
        self.writing = self.aside.with_name("writing")  # how the name of the latest draft starts
        with suppress(FileNotFoundError):
            start = os.fsdecode(self.writing.read_bytes())
            for draft in glob.glob(f"{glob.escape(start)}*.tmp") if start else ():
                os.unlink(draft)
            self.writing.unlink()
        self.tree = trees.read(site.folder, site.scope)
        self.updated: set[str] = set()
        self.backups: Path | None = None

    def write(self, path: str, data: bytes | None) -> None:
        old, file = self.tree.get(path), self.root / path
        if data == old:
            return
        blocked = file.is_dir() or any(parent.is_file() for parent in file.parents)
        if blocked or (file.read_bytes() if file.exists() else None) != old:  # it has been edited meanwhile
            raise Conflict
        if old is not None:
            _save(self._backups() / path, old)
        if data is None:
            file.unlink()
            del self.tree[path]
            with suppress(OSError):
                while path.count("/"):
                    os.rmdir(self.root / (path := os.path.dirname(path)))
        else:
            self.writing.write_bytes(os.fsencode(f"{os.path.realpath(file)}.{os.getpid()}-"))
            _save(file, data, 0o666)
            self.tree[path] = data
        self.updated.add(str(file.relative_to(self.root)))

    def _backups(self) -> Path:
        if self.backups is None:
            for old in sorted(self.aside.glob("*"))[:-BACKUPS]:
                shutil.rmtree(old)
            self.backups = self.aside / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        return self.backups
