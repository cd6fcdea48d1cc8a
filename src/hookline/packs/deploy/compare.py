"""Compare three versions of a site: the platform now, the platform as last seen, and the local folder."""

from __future__ import annotations

from typing import NamedTuple

from hookline import HooklineError, hookline_command
from hookline.packs.deploy.merge import is_undone
from hookline.packs.deploy.record import Change, Record, Site
from hookline.packs.deploy.trees import Content, Tree, differing_paths, read_committed, same

MAX_CHANGES_PER_FILE = 10  # how many of other people's changes the record remembers


class Comparison(NamedTuple):
    """The files that are not in sync. Each is in one list only."""

    drifted: list[str]  # changed on the platform, and the local file does not have that change
    doubtful: list[str]  # different, and it is not known which side changed
    undone: list[str]  # the local file has lost a synced change that the platform still has
    edited: list[str]  # changed only locally


def compare(site: Site, record: Record, local: Tree, platform: Tree) -> Comparison:
    """Also updates the record: a change on the platform that the local folder already has is marked as seen."""
    if record.base and local and not platform:
        raise HooklineError(
            "the export is empty, but the previous export had files. Check the `pull` command. If the platform really "
            f"is empty now, run `{hookline_command()} deploy sync --keep local`."
        )
    different = differing_paths(local, platform)
    if not record.has_base:
        _start_record(site, record, platform, different)
    drifted = _find_drift(record, local, platform)
    _forget_outdated(record, different, drifted)

    doubtful = sorted(set(record.doubts) - set(drifted))
    undone, edited = [], []
    for path in sorted(set(different) - set(drifted) - set(doubtful)):
        if any(is_undone(path, change, local.get(path)) for change in record.arrived.get(path, ())):
            undone.append(path)
        else:
            edited.append(path)
    return Comparison(drifted, doubtful, undone, edited)


def mark_seen(record: Record, path: str, content: Content, is_own_change: bool = False) -> None:
    """Record `content` as the platform's last seen version of the file."""
    old = record.base.pop(path, None)
    if content is not None:
        record.base[path] = content
    record.pushing.pop(path, None)
    record.conflicts.pop(path, None)
    if not is_own_change:
        changes = [*record.arrived.get(path, ()), Change(old, content)]
        record.arrived[path] = changes[-MAX_CHANGES_PER_FILE:]
    elif path in record.doubts:
        record.doubts.remove(path)


def _start_record(site: Site, record: Record, platform: Tree, different: list[str]) -> None:
    """A file that differs is a local edit if its committed version is the same as the platform's. Others are doubts."""
    record.has_base = True
    record.base = dict(platform)
    record.doubts = list(different)
    if not different:
        return
    committed = read_committed(site.folder, different)
    if committed is not None:
        record.doubts = [path for path in different if not same(path, committed.get(path), platform.get(path))]


def _find_drift(record: Record, local: Tree, platform: Tree) -> list[str]:
    """The files that changed on the platform. Our own pushes and changes that we already have are marked as seen."""
    drifted = []
    for path in differing_paths(record.base, platform):
        content = platform.get(path)
        if path in record.pushing and same(path, content, record.pushing[path]):
            mark_seen(record, path, content, is_own_change=True)
        elif same(path, content, local.get(path)):
            mark_seen(record, path, content)
        else:
            drifted.append(path)
    return drifted


def _forget_outdated(record: Record, different: list[str], drifted: list[str]) -> None:
    """Drop the doubts and conflicts that are gone, and the changes that the platform itself no longer has."""
    record.doubts = sorted(set(record.doubts) & set(different))
    record.conflicts = {path: content for path, content in record.conflicts.items() if path in drifted}
    for path, changes in record.arrived.items():
        record.arrived[path] = [change for change in changes if not is_undone(path, change, record.base.get(path))]
