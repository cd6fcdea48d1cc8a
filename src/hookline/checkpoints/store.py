"""The saves of one project, in a private folder outside its work tree. All its worktrees share them.

Objects are written before the save that names them, and removed after it, so a kill at any point leaves each save
whole. Whoever adds or removes anything holds the lock.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from zlib import crc32

from hookline.base import git, paths, redact, system
from hookline.base.errors import HooklineError
from hookline.base.lazy import lazy
from hookline.checkpoints import named_paths
from hookline.checkpoints.limits import MB, Limits
from hookline.checkpoints.objects import Objects, size_on_disk
from hookline.checkpoints.records import DamagedSave, FileState, Save, full_path, read_content

MAX_SAVES = 5000
_DAY = 24 * 3600
_SAME_MOMENT = 2  # seconds
_LONGEST_LABEL = 300
_SETTLED_NS = 2 * 10**9  # on some file systems, two changes that are closer than this give the same stamp
_KEPT_SHARE = 0.8  # of a limit that has been reached, so that the next saves need not make room again

# A save of a few files does not need these.
_whole_tree = lazy("hookline.checkpoints.survey", "whole_tree")
_save_staged = lazy("hookline.checkpoints.git_only", "save_staged")
_save_stash = lazy("hookline.checkpoints.git_only", "save_stash")


class Checkpoints:
    """The saves of the project in `project_dir`."""

    def __init__(self, project_dir: str, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.folder = os.path.join(paths.project(_in_main_worktree(project_dir)), "checkpoints")
        self.objects = Objects(os.path.join(self.folder, "git"))
        self._saves_folder = os.path.join(self.folder, "saves")

    def save(self, root: str, before: str, paths: Iterable[str] | None = None) -> Save:
        """Save these files and folders of the work tree at `root`, or else all that is not committed in it.

        `before` says what is about to happen. What could not be saved is in the result's `left_out`.
        """
        self.objects.create()
        if paths is None:
            return self.add(_whole_tree(self, root), before)
        return self.add(named_paths.survey(root, paths, self.objects.git_dir, lambda: _whole_tree(self, root)), before)

    def save_staged(self, root: str, before: str) -> Save:
        """Save the staged versions that are neither committed nor on disk."""
        save: Save = _save_staged(self, root, before)
        return save

    def save_stash(self, root: str, before: str, number: int | None = None) -> list[Save]:
        """Save the files of this stash entry, or else of each one."""
        return list(_save_stash(self, root, before, number))

    def add(self, found: Save, before: str, may_prune: bool = True, read: Callable[[str], bytes] | None = None) -> Save:
        """Store the content of the files that a survey has found. If there is nothing to keep, the id stays empty.

        `read` gives a file's content by its name, where that is not to come from the work tree.
        """
        if not (found.files or found.bases or found.left_out):
            return found
        paths.make(self._saves_folder)
        with system.locked(os.path.join(self.folder, "lock")):
            self.objects.added_bytes = 0
            files, left_out = self._store_files(found, read)
            label = redact.secrets(redact.heredocs(before), _LONGEST_LABEL)
            save = found._replace(
                id=os.urandom(4).hex(), time=time.time(), before=label, files=files, left_out=left_out
            )
            same = self._same_as_newest(save)
            if same:
                return same
            record = save.to_bytes()
            system.write_atomically(os.path.join(self._saves_folder, f"{time.time_ns():020}-{save.id}.json"), record)
            with suppress(OSError):  # the save is whole, and the next one tries again
                self._keep_within_limits(self.objects.added_bytes + size_on_disk(len(record)), may_prune)
        return save

    def saves(self) -> Iterator[Save]:
        """Newest first."""
        for file in self._save_files():
            with suppress(FileNotFoundError, DamagedSave):
                yield Save.load(file)

    def find(self, save_id: str) -> Save:
        """The start of an id is enough."""
        files = [file for file in self._save_files() if file.rpartition("-")[2].startswith(save_id)]
        if len(files) > 1:
            raise HooklineError(f'several saves have an id that starts with "{save_id}". Give more of it.')
        if not files:
            raise HooklineError(f'there is no save "{save_id}". `hookline undo` lists them.')
        return Save.load(files[0])

    def known_states(self, root: str) -> dict[str, FileState]:
        """What the last survey of a whole tree has read. It is only a cache."""
        with suppress(OSError, HooklineError):
            return Save.load(self._cache_file(root)).saved_files
        return {}

    def remember_states(self, root: str, states: Mapping[str, FileState], read_from: int) -> None:
        """`read_from` is when the reading began, in nanoseconds."""
        settled: dict[str, FileState | None] = {
            name: state for name, state in states.items() if state.blob and state.changed_at < read_from - _SETTLED_NS
        }
        with suppress(OSError):
            cache = Save.unsaved(root, {}, settled, {})
            system.write_atomically(self._cache_file(root), cache.to_bytes())

    def _same_as_newest(self, save: Save) -> Save | None:
        """A call can be seen twice: by the user's install and the project's, or again after a hook has rewritten it."""
        file = next(self._save_files(), None)
        if not file or abs(save.time - os.path.getmtime(file)) > _SAME_MOMENT:
            return None
        with suppress(HooklineError):
            newest = Save.load(file)
            if newest.to_bytes() == save._replace(id=newest.id, time=newest.time).to_bytes():
                return newest
        return None

    def _cache_file(self, root: str) -> str:
        return os.path.join(self.folder, f"stamps-{crc32(os.fsencode(root)):08x}")

    def _save_files(self) -> Iterator[str]:
        """Newest first."""
        try:
            names = sorted(os.listdir(self._saves_folder), reverse=True)
        except FileNotFoundError:
            names = []
        return (os.path.join(self._saves_folder, name) for name in names if name.endswith(".json"))

    def _store_files(
        self, found: Save, read: Callable[[str], bytes] | None
    ) -> tuple[dict[str, FileState | None], dict[str, str]]:
        """The smallest files go first, since a limit should cost as few of them as it can."""
        files, left_out = dict(found.files), dict(found.left_out)
        room = self.limits.save_bytes
        for name, state in sorted(found.saved_files.items(), key=lambda item: item[1].size):
            room -= size_on_disk(state.size)
            if state.size > self.limits.file_bytes:
                left_out[name] = f"larger than {self.limits.file_bytes / MB:g} MB"
            elif room < 0:
                left_out[name] = f"past the {self.limits.save_bytes / MB:g} MB that one save may hold"
            elif not (state.blob and self.objects.has(state.blob)):
                try:
                    content = read(name) if read else read_content(full_path(found.root, name), state)
                    files[name] = state._replace(blob=self.objects.add(content), size=len(content))
                except OSError as error:
                    left_out[name] = error.strerror or str(error)
        return files, left_out

    def _keep_within_limits(self, added_bytes: int, may_prune: bool) -> None:
        """Going through the whole store is slow, so a running total says when it is needed. Age is tested daily."""
        file = os.path.join(self.folder, "usage")
        try:
            with open(file, "rb") as usage:
                size, count, pruned_at = json.load(usage)
        except (FileNotFoundError, ValueError):
            size, count, pruned_at = 0, 0, 0
        size, count = size + added_bytes, count + 1
        interval = min(self.limits.keep_days, 1) * _DAY
        is_due = size > self.limits.store_bytes or count > MAX_SAVES or abs(time.time() - pruned_at) > interval
        if is_due and may_prune:
            size, count = self._prune()
            pruned_at = time.time()
        system.write_atomically(file, json.dumps([size, count, pruned_at]).encode())

    def _prune(self) -> tuple[int, int]:
        """Remove the oldest saves, and the objects that no other needs. Returns the size and count of what is left."""
        sizes = dict(self.objects.sizes())
        oldest = time.time() - self.limits.keep_days * _DAY
        kept_files, kept_blobs, total = set[str](), set[str](), 0
        for file in islice(self._save_files(), int(MAX_SAVES * _KEPT_SHARE)):
            try:
                save = Save.load(file)
            except DamagedSave:
                continue
            blobs = {state.blob for state in save.saved_files.values()} - kept_blobs
            size = size_on_disk(os.path.getsize(file)) + sum(sizes.get(blob, 0) for blob in blobs)
            if kept_files and (save.time < oldest or total + size > self.limits.store_bytes * _KEPT_SHARE):
                break
            kept_files.add(file)
            kept_blobs |= blobs
            total += size
        for entry in list(os.scandir(self._saves_folder)):
            if entry.path not in kept_files:
                os.unlink(entry.path)
        for blob in sizes.keys() - kept_blobs:
            os.unlink(self.objects.path(blob))
        for entry in list(os.scandir(self.folder)):
            if entry.name.startswith("stamps-") and entry.stat().st_mtime < oldest:
                os.unlink(entry.path)
        return total, len(kept_files)


def _in_main_worktree(project_dir: str) -> str:
    """A worktree can be removed, and its saves must still be found then."""
    top = git.top(project_dir)
    if not top:
        return project_dir
    main, name = os.path.split(git.common_dir(top))
    if name != ".git":
        return project_dir
    return os.path.normpath(os.path.join(main, os.path.relpath(project_dir, top)))
