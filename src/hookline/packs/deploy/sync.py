"""Merge the platform's changes into the local folder, without ever losing a local edit.

Each local file is written atomically, and the record is written last. If a sync is killed, some files may already have
a change that the record has not seen. The next sync finds nothing to merge in them, and only updates the record.
"""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import Literal, NamedTuple

from hookline import HooklineError, hookline_command
from hookline.packs.deploy.compare import Comparison, compare, mark_seen
from hookline.packs.deploy.local_folder import LocalFolder, save
from hookline.packs.deploy.merge import Conflict, contains_change, merge
from hookline.packs.deploy.record import Change, Record, Site, open_record
from hookline.packs.deploy.trees import differing_paths, same

Side = Literal["local", "platform"]


class Pushed(Enum):
    """Whether a push has just reached the platform."""

    NO = auto()
    MAYBE = auto()  # the command succeeded, but it may have been a dry run
    YES = auto()


class SyncResult(NamedTuple):
    updated: list[str]
    unresolved: dict[str, str]  # each file that still stops a push, with the reason
    backup_folder: Path | None  # has the previous versions of the updated files
    platform_changed: bool  # since Hookline last saw it


def sync_site(
    site: Site, pushed: Pushed = Pushed.NO, keep: Side | None = None, paths: Sequence[str] = ()
) -> SyncResult:
    """`keep` resolves `paths` in favour of one side.

    With no paths, it resolves all files, except for new conflicts that no sync has reported to the user yet.
    """
    # Lock before the export. Otherwise an older export could be merged after a newer one.
    with open_record(site) as record:
        sync = _Sync(site, record)
        if keep == "local" and not paths and not sync.platform:  # the user confirms that the platform is empty
            record.has_base = True
            record.base = {}
            record.arrived = {}
        comparison = sync.compare()
        _require_unresolved(paths, comparison)
        for path in comparison.drifted:
            sync.merge_file(path, pushed)
        if pushed is not Pushed.NO:
            record.pushing = {}
        if keep:
            sync.resolve(keep, paths)
        return sync.finish()


def _require_unresolved(paths: Sequence[str], comparison: Comparison) -> None:
    unresolved = _unresolved_reasons(comparison)
    for path in sorted(paths):
        if path not in unresolved:
            raise HooklineError(
                f"there is nothing to resolve in {path}. "
                f"`{hookline_command()} deploy status` shows the files that need a decision."
            )


def _unresolved_reasons(comparison: Comparison) -> dict[str, str]:
    reasons = {}
    for path in comparison.drifted:
        reasons[path] = "changed both here and on the platform"
    for path in comparison.doubtful:
        reasons[path] = "differs from the platform, and there is no record of which side changed"
    for path in comparison.undone:
        reasons[path] = "has lost a change that was synced earlier"
    return reasons


class _Sync:
    """The steps of one sync. They all use the same export of the platform."""

    def __init__(self, site: Site, record: Record) -> None:
        self.site = site
        self.record = record
        self.platform = site.export()
        self.local = LocalFolder(site)
        self.platform_changed = record.has_base and any(
            path not in record.conflicts or not same(path, record.conflicts[path], self.platform.get(path))
            for path in differing_paths(record.base, self.platform)
        )

    def compare(self) -> Comparison:
        return compare(self.site, self.record, self.local.tree, self.platform)

    def merge_file(self, path: str, pushed: Pushed) -> None:
        """Merge the platform's version into the local file. If they conflict, nothing is changed."""
        theirs = self.platform.get(path)
        is_own_change = self._is_own_push(path, pushed)
        bases = [self.record.base.get(path)]
        if is_own_change and theirs is not None:
            # The platform may store our push in its own form, such as with an id added. That is based on what we sent.
            bases.append(self.record.pushing[path])
        for base in bases:
            try:
                self.local.write(path, merge(path, base, self.local.tree.get(path), theirs))
            except Conflict:
                continue
            mark_seen(self.record, path, theirs, is_own_change)
            return

    def _is_own_push(self, path: str, pushed: Pushed) -> bool:
        """Whether the platform's change to this file comes from the push that has just run."""
        if pushed is Pushed.NO or path not in self.record.pushing:
            return False
        if pushed is Pushed.YES:
            return True
        our_edit = Change(self.record.base.get(path), self.record.pushing[path])
        return contains_change(path, our_edit, self.platform.get(path))

    def resolve(self, keep: Side, paths: Sequence[str]) -> None:
        comparison = self.compare()
        if not paths:
            paths = [*self.record.conflicts, *comparison.doubtful, *comparison.undone]
        for path in set(paths):
            if keep == "local":
                self._keep_local(path)
            else:
                with suppress(Conflict):
                    self.local.write(path, self.platform.get(path))

    def _keep_local(self, path: str) -> None:
        """The user rejects the version that they were shown. A newer change on the platform is still merged."""
        theirs = self.platform.get(path)
        rejected = self.record.conflicts.get(path, theirs)
        mark_seen(self.record, path, rejected, is_own_change=True)
        self.record.arrived.pop(path, None)
        if not same(path, rejected, theirs):
            self.merge_file(path, Pushed.NO)

    def finish(self) -> SyncResult:
        """Record the remaining conflicts, and save the platform's version of each for the user to look at."""
        comparison = self.compare()
        self.record.conflicts = {path: self.platform.get(path) for path in comparison.drifted}
        copies = self.site.state_folder / "platform"
        shutil.rmtree(copies, ignore_errors=True)
        unresolved = {}
        for path, reason in sorted(_unresolved_reasons(comparison).items()):
            if path in self.platform:
                save(copies / path, self.platform[path])
                unresolved[path] = f"{reason}; the platform's copy is {copies / path}"
            else:
                unresolved[path] = f"{reason}; the platform has no such file"
        return SyncResult(sorted(self.local.updated), unresolved, self.local.backup_folder, self.platform_changed)
