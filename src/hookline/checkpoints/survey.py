"""Look at a whole work tree: to record it, or to compare it with a record."""

import time
from collections.abc import Sequence

from hookline.base.errors import HooklineError
from hookline.checkpoints.limits import Limits
from hookline.checkpoints.records import Save, full_path
from hookline.checkpoints.scan import Reader, Scan, differing_files, uncommitted
from hookline.checkpoints.store import Checkpoints


def whole_tree(store: Checkpoints, root: str) -> Save:
    """The state of all that is not committed. No content is stored yet."""
    started = time.time_ns()
    scan = Scan(root, store.objects.git_dir)
    reader = Reader(root, store.limits.file_bytes, store.known_states(root))
    files = {candidate.name: state for candidate, state in uncommitted(scan, reader)}
    store.remember_states(root, reader.seen, started)
    return Save.unsaved(root, scan.bases, files, scan.failures)


def take_checkpoint(project_dir: str, root: str, before: str, limits: Sequence[float] | None) -> tuple[bytes, str]:
    """The record of the tree, and what the user must be told. With `limits`, the files are saved too."""
    store = Checkpoints(project_dir, Limits(*limits or ()))
    store.objects.create()
    found = whole_tree(store, root)
    if not limits:
        return found.to_bytes(), ""
    save = store.add(found, before)
    return save.to_bytes(), save.problem


def changed_since(project_dir: str, root: str, record: str | None) -> list[str]:
    """The files under `root` that have been added, changed or deleted since the record."""
    store = Checkpoints(project_dir)
    store.objects.create()
    save = Save.load(record) if record else None
    changed = []
    if save:
        changed += _changed_since(store, save)
    if not save or save.root != root:  # the agent has moved to a worktree that has no checkpoint
        changed += [full_path(root, name) for name in whole_tree(store, root).files]
    return sorted(changed)


def _changed_since(store: Checkpoints, save: Save) -> list[str]:
    scan = Scan(save.root, store.objects.git_dir, save.bases)
    for folder, reason in scan.failures.items():
        if folder not in save.left_out:
            raise HooklineError(reason)
    reader = Reader(save.root, store.limits.file_bytes, store.known_states(save.root))
    names = [candidate.name for candidate, _ in uncommitted(scan, reader) if candidate.name not in save.files]
    names += differing_files(save, reader.known)
    names += [folder[:-1] for folder in save.bases if folder not in scan.bases]  # a submodule that is gone
    return [full_path(save.root, name) for name in names]
