"""Find the files of a work tree that differ from its commits, or from a save.

Git only says which files may differ. The bytes on disk decide, so no conversion or filter can hide a change.
"""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from hookline.base import git, paths, system
from hookline.base.errors import HooklineError
from hookline.checkpoints.conversions import converted_files
from hookline.checkpoints.records import Base, FileState, Save, blob_id, full_path, read_content
from hookline.checkpoints.repository import Committed, Repository, repository_at

MAX_FILES = 50_000  # that may differ from their commits


class Candidate(NamedTuple):
    """A file that may differ from its commit."""

    name: str
    committed: Committed | None
    repository: Repository


class Scan:
    """One look at a work tree. It compares with the commits in `bases` if those are given, and else with each HEAD."""

    def __init__(self, root: str, stand_in: str, bases: Mapping[str, Base] | None = None) -> None:
        self.root = root
        self.bases: dict[str, Base] = {}
        self.repositories: dict[str, Repository] = {}
        self.candidates: dict[str, Candidate] = {}
        self.failures: dict[str, str] = {}  # the inner repositories that could not be looked at, each with the reason
        self._given_bases = bases
        repository = repository_at(root, stand_in)
        if repository.stand_in and system.is_inside(git.real_path(paths.home()), root):
            raise HooklineError(f"{root} holds your home folder, and is no git repository")
        self._add("", repository)
        state_folder = git.real_path(paths.root())
        if system.is_inside(state_folder, root):  # or each save would hold the ones before it
            self.candidates = {
                name: candidate
                for name, candidate in self.candidates.items()
                if not system.is_inside(full_path(root, name), state_folder)
            }

    def _add(self, folder: str, repository: Repository) -> None:
        with ThreadPoolExecutor(1) as pool:  # each of the two commands goes through the whole tree
            pending_listing = pool.submit(repository.listing)
            commit = self._commit_of(folder, repository)
            differing = repository.may_differ_from(commit) if commit else {}
            listing = pending_listing.result()

        found: dict[str, Committed | None] = dict.fromkeys(listing.untracked())
        base = Base(commit)
        if commit:
            base, converted = converted_files(repository, listing, commit, (self._given_bases or {}).get(folder))
            found |= listing.unwatched(repository.is_on("core.sparsecheckout"))
            found |= converted
            found |= differing
        else:
            found |= dict.fromkeys(listing.tracked())
        self.bases[folder] = base
        self.repositories[folder] = repository
        for name, committed in found.items():
            self.candidates[folder + name] = Candidate(folder + name, committed, repository)

        for name in listing.repositories():
            path = full_path(self.root, folder + name[:-1])
            if os.path.exists(os.path.join(path, ".git")) and not self._is_other_worktree(path):
                try:
                    self._add(folder + name, Repository(path))
                except HooklineError as error:
                    self.failures[folder + name] = str(error)

    def _commit_of(self, folder: str, repository: Repository) -> str:
        if self._given_bases is None:
            return repository.head()
        commit = self._given_bases.get(folder, Base("")).commit
        if commit and not repository.has_commit(commit):
            raise HooklineError(f"the commit {commit[:12]} is no longer in the repository at {repository.folder}")
        return commit

    def _is_other_worktree(self, path: str) -> bool:
        """Some agents keep their worktrees inside the project. Each of those has checkpoints of its own."""
        top = git.top(self.root)
        return top is not None and git.common_dir(top) == git.common_dir(path)


class Reader:
    """Gives the state of files with their `blob`. A file whose stamp is among the `known` ones is not read again."""

    def __init__(self, root: str, largest: int, known: Mapping[str, FileState]) -> None:
        self.root = root
        self.largest = largest
        self.known = known
        self.seen: dict[str, FileState] = {}

    def state(self, name: str) -> FileState | None:
        path = full_path(self.root, name)
        try:
            state = FileState.of(path)
        except OSError:  # its folder cannot be searched
            return FileState("", 0, 0, "")
        if state is None:
            return None
        known = self.known.get(name)
        if known and known._replace(blob="") == state:
            state = known
        elif state.size <= self.largest:
            with suppress(OSError):
                state = state._replace(blob=blob_id(read_content(path, state)))
        self.seen[name] = state
        return state

    def is_as_committed(self, candidate: Candidate, state: FileState | None) -> bool:
        committed = candidate.committed
        if not committed or not state:
            return not committed and not state
        if not (state.blob and candidate.repository.has_mode_of(committed, state.mode)):
            return False
        if len(committed.blob) == len(state.blob):
            return committed.blob == state.blob
        return committed.blob == blob_id(read_content(full_path(self.root, candidate.name), state), "sha256")


def uncommitted(scan: Scan, reader: Reader) -> Iterator[tuple[Candidate, FileState | None]]:
    """The files that differ from the commits, each with its present state."""
    if len(scan.candidates) > MAX_FILES:
        raise HooklineError(f"more than {MAX_FILES:,} files are not committed. Commit them, or have git ignore them")
    for candidate in scan.candidates.values():
        state = reader.state(candidate.name)
        if not reader.is_as_committed(candidate, state):
            yield candidate, state


def differing_files(save: Save, known: Mapping[str, FileState]) -> Iterator[str]:
    """Those of the save's own files that are no longer as it has them."""
    for name, old in save.files.items():
        largest = old.size if old and old.blob else -1  # a larger file differs, whatever is in it
        if not _is_same(old, Reader(save.root, largest, known).state(name)):
            yield name


def _is_same(old: FileState | None, new: FileState | None) -> bool:
    if old is None or new is None:
        return old is new
    if old.blob:
        return (old.blob, old.mode) == (new.blob, new.mode)
    return (old.mode, old.size, old.stamp) == (new.mode, new.size, new.stamp)  # its bytes were never read
