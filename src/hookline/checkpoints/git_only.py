"""Find the work that only git's index or stash holds. It is saved as the files that a checkout of it would give."""

import stat
from collections.abc import Mapping

from hookline.checkpoints.records import FileState, Save, blob_id, full_path, read_content
from hookline.checkpoints.repository import Committed, Repository
from hookline.checkpoints.store import Checkpoints

MAX_FILES = 500  # each takes a run of git


def save_staged(store: Checkpoints, root: str, before: str) -> Save:
    """The staged versions that are neither in the last commit nor on disk."""
    repository = Repository(root)
    staged = repository.staged_and_touched_since()
    files = {name: entry for name, entry in staged.items() if not _is_on_disk(full_path(root, name), entry)}
    return _save(store, repository, files, f"(staged versions) {before}")


def save_stash(store: Checkpoints, root: str, before: str, number: int | None) -> list[Save]:
    """One save for the stash entry with this number, or else one for each entry."""
    repository = Repository(root)
    return [
        _save(store, repository, repository.stashed_files(commits), f"(stash@{{{position}}}) {before}")
        for position, commits in reversed(list(enumerate(repository.stash())))
        if number in (None, position)
    ]


def _is_on_disk(path: str, entry: Committed) -> bool:
    state = FileState.of(path)
    if not state or state.size != entry.size:
        return False
    return blob_id(read_content(path, state)) == entry.blob


def _save(store: Checkpoints, repository: Repository, entries: Mapping[str, Committed], before: str) -> Save:
    filters = repository.filters_of(entries)
    names = [name for name in entries if filters.get(name) != "lfs"]  # Git LFS keeps the bytes of its files itself
    files: dict[str, FileState | None] = {}
    for name in names:
        mode = repository.mode_to_restore(entries[name], FileState.of(full_path(repository.folder, name)))
        files[name] = FileState("", mode, entries[name].size, "")
    left_out = dict.fromkeys(names[MAX_FILES:], f"past the first {MAX_FILES} files")

    def read(name: str) -> bytes:
        entry = entries[name]
        return repository.blob(entry.blob, converted_for="" if stat.S_ISLNK(entry.mode) else name)

    store.objects.create()
    return store.add(Save.unsaved(repository.folder, {}, files, left_out), before, read=read)
