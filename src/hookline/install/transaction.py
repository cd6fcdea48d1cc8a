"""Change several files so that an interruption at any point loses nothing.

The changes are listed in the state folder before the first is made. If the command fails, they are undone at once.
If it is killed, the next command that changes these files undoes them first, and so starts from a clean state.
The caller orders the changes so that each state in between is safe too: a copy is written before its original goes.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.store import Store, project_state
from hookline.install.plan import Change, read_text


@contextmanager
def exclusive(root: Path, dry_run: bool = False) -> Iterator[None]:
    """Read and change the files under `root` inside this block, so that no other command's change is lost."""
    if dry_run:
        yield
        return
    with system.locked(os.path.join(paths.make(paths.project(os.path.realpath(root))), "setup.lock")):
        _undo_unfinished(root)
        yield


def apply(root: Path, changes: Sequence[Change], keep_folders: Collection[str] = ()) -> None:
    """Make the changes in order. A folder that ends up empty is removed, unless it is one of `keep_folders`."""
    if not changes:
        return
    with _unfinished(root).edit() as stored:
        stored.update(changes=changes, keep_folders=list(keep_folders))
    try:
        for change in changes:
            if read_text(root, change.name) != change.old:
                raise HooklineError(f"another program has just changed {change.name}. Run this command again.")
            _write(root, change.name, change.new, keep_folders)
    except BaseException:
        with suppress(OSError):  # on a full disk this may fail too, and is then left to the next command
            _undo_unfinished(root)
        raise
    os.unlink(_unfinished(root).path)


def _unfinished(root: Path) -> Store:
    return project_state(root, "unfinished-changes")


def _undo_unfinished(root: Path) -> None:
    stored = _unfinished(root).read()
    if not stored:
        return
    changes = [Change(*fields) for fields in stored["changes"]]
    if read_text(root, changes[-1].name) != changes[-1].new:  # otherwise all of them were made
        _undo(root, changes, stored["keep_folders"])
    Path(_unfinished(root).path).unlink(missing_ok=True)


def _undo(root: Path, changes: list[Change], keep_folders: Collection[str]) -> None:
    for change in reversed(changes):
        with suppress(FileNotFoundError):
            system.remove_drafts(str(root / change.name))
        current = read_text(root, change.name)
        if current == change.new or (current is None and change.old is None):
            _write(root, change.name, change.old, keep_folders)
        elif current != change.old:
            return  # it has been edited since, and may now rely on the earlier changes


def _write(root: Path, name: str, text: str | None, keep_folders: Collection[str]) -> None:
    file = Path(os.path.realpath(root / name))
    if text is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        is_private = system.is_inside(name, paths.root())
        system.write_atomically(file, text.encode(), 0o600 if is_private else 0o666)
        return
    file.unlink(missing_ok=True)
    if os.path.isabs(name):
        return
    for folder in Path(name).parents[:-1]:
        if str(folder) in keep_folders or ".git" in folder.parts:
            return
        try:
            (root / folder).rmdir()
        except FileNotFoundError:
            continue
        except OSError:  # it is not empty
            return
