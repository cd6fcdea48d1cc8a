"""Compare three things: the platform now, the platform as last seen, and the local folder."""

from __future__ import annotations

from typing import NamedTuple

from hookline import HooklineError
from hookline.packs.deploy import trees
from hookline.packs.deploy.merge import is_undone
from hookline.packs.deploy.record import Record, Site
from hookline.packs.deploy.trees import Tree, differing, same

HISTORY = 10  # changes that are remembered for each file


class Standing(NamedTuple):
    drifted: list[str]  # the platform has changed them, and the folder does not have that
    doubtful: list[str]  # they differ, and it is not known which side changed
    undone: list[str]  # they have lost a change that the platform still has
    edited: list[str]  # only the folder has changed them


def compare(site: Site, record: Record, local: Tree, platform: Tree) -> Standing:
    """Also moves the record on, past whatever the folder already has."""
    if record.base and local and not platform:
        raise HooklineError(
            "the export is empty, and the last one was not. Check the `pull` command. If the platform really has "
            "been emptied, run `hookline deploy sync --keep local`."
        )
    different = differing(local, platform)
    if record.base is None:
        _begin(site, record, platform, different)
    assert record.base is not None
    drifted = []
    for path in differing(record.base, platform):
        theirs = platform.get(path)
        if path in record.pushing and same(path, theirs, record.pushing[path]):
            advance(record, path, theirs, own=True)
        elif same(path, theirs, local.get(path)):
            advance(record, path, theirs)
        else:
            drifted.append(path)
    record.doubts = sorted({*record.doubts} & {*different})
    record.conflicts = {path: seen for path, seen in record.conflicts.items() if path in drifted}
    for path, changes in list(record.arrived.items()):
        changes[:] = [change for change in changes if not is_undone(path, *change, record.base.get(path))]
    rest = sorted({*different} - {*drifted, *record.doubts})
    undone = [p for p in rest if any(is_undone(p, *change, local.get(p)) for change in record.arrived.get(p, ()))]
    return Standing(drifted, sorted({*record.doubts} - {*drifted}), undone, sorted({*rest} - {*undone}))


def advance(record: Record, path: str, content: bytes | None, own: bool = False) -> None:
    """Take the platform's version of a file as seen."""
    assert record.base is not None
    old = record.base.pop(path, None)
    if content is not None:
        record.base[path] = content
    record.pushing.pop(path, None)
    record.conflicts.pop(path, None)
    if not own:
        record.arrived[path] = [*record.arrived.get(path, ()), (old, content)][-HISTORY:]
    elif path in record.doubts:
        record.doubts.remove(path)


def _begin(site: Site, record: Record, platform: Tree, different: list[str]) -> None:
    """With no record, a file that differs is a local edit if git's copy agrees with the platform, or else a doubt."""
    record.base = dict(platform)
    committed = trees.committed(site.folder, different) if different else None
    record.doubts = [p for p in different if committed is None or not same(p, committed.get(p), platform.get(p))]
