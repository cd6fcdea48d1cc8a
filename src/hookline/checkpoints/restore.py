"""Write the files of a save back. What they replace is saved first, and nothing is deleted."""

import hashlib
import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from hookline.base.errors import HooklineError
from hookline.checkpoints.records import Base, FileState, Save, full_path, is_among, name_in, read_content
from hookline.checkpoints.repository import Committed, Repository
from hookline.checkpoints.scan import Reader, Scan, differing_files, uncommitted
from hookline.checkpoints.store import Checkpoints


class Difference(NamedTuple):
    """A file that is no longer as it was at the time of a save."""

    name: str
    now: FileState | None
    mode: int
    content: Callable[[], bytes]
    is_from_commit: bool = False


class Restore:
    """Bringing back these files and folders of a save, or else all of it. Nothing is written before `apply`."""

    def __init__(self, store: Checkpoints, save: Save, names: Sequence[str] = ()) -> None:
        for folder in Path(save.root), *Path(save.root).parents:
            if folder.is_symlink():
                raise HooklineError(
                    f"{folder} has become a link, and a restore never writes through one. Move it away."
                )
        self.store = store
        self.save = save
        self.differences: list[Difference] = []
        self.lost: dict[str, str] = {}  # the files that differ and cannot be brought back, each with the reason
        self.doubts: list[str] = []  # why some files could not be compared
        self.moved: dict[str, str] = {}  # the new name of each thing that was in the way
        if names:
            self.save = save.within(names)
        self._add_saved_files()
        has_all_named = bool(names) and all(name in save.files for name in names)
        if save.bases and not has_all_named:
            self._add_committed_files()
        self.differences.sort(key=lambda difference: difference.name)

    def present_content(self, difference: Difference) -> bytes:
        if not difference.now:
            return b""
        return read_content(full_path(self.save.root, difference.name), difference.now)

    def apply(self) -> Save:
        """Returns the save of what was replaced. A file that could not be written is then in `lost`."""
        root = self.save.root
        present = {difference.name: self._state(difference.name) for difference in self.differences}
        to_replace = Save.unsaved(root, {}, {name: state for name, state in present.items() if state}, {})
        try:
            replaced = self.store.add(to_replace, f"hookline undo {self.save.id}", may_prune=False)
        except OSError as error:
            raise HooklineError(f"nothing was restored, as the present files could not be saved: {error}.") from None
        for difference in self.differences:
            name = difference.name
            if name in replaced.left_out:
                self.lost[name] = f"the present file could not be saved ({replaced.left_out[name]}). Move it away"
                continue
            try:
                self._write(difference, present[name])
            except (OSError, HooklineError) as error:
                self.lost[name] = str(error)
        return replaced

    def _add_saved_files(self) -> None:
        for name in differing_files(self.save, {}):
            old = self.save.files[name]
            if name in self.save.left_out:
                self.lost[name] = f"it was not saved ({self.save.left_out[name]})"
            elif old:
                content = partial(self.store.objects.read, old.blob)
                self.differences.append(Difference(name, self._state(name), old.mode, content))

    def _add_committed_files(self) -> None:
        """The save has only the id of their commit."""
        save = self.save
        reader = Reader(save.root, self.store.limits.save_bytes, {})
        try:
            scan = Scan(save.root, self.store.objects.git_dir, save.bases)
            scan.candidates = {
                name: candidate
                for name, candidate in scan.candidates.items()
                if candidate.committed and name not in save.files and is_among(name, save.folders)
            }
            differing = [candidate for candidate, _ in uncommitted(scan, reader)]
        except HooklineError as error:
            self.doubts.append(f"the files that were committed at the time cannot be brought back: {error}.")
            return
        self._note_lost_repositories(scan)
        for folder, repository in scan.repositories.items():
            files = {
                candidate.name.removeprefix(folder): candidate.committed
                for candidate in differing
                if candidate.committed and candidate.repository is repository
            }
            self._add_from_commit(folder, repository, scan.bases[folder], files)

    def _note_lost_repositories(self, scan: Scan) -> None:
        wanted = self.save.folders
        for folder, base in self.save.bases.items():
            is_wanted = is_among(folder, wanted) or any(name.startswith(folder) for name in wanted)
            if is_wanted and base.commit and folder not in scan.bases:
                cause = scan.failures.get(folder, "that repository is gone")
                self.doubts.append(
                    f"the files that {folder} had from {base.commit[:12]} are not brought back: {cause}."
                )

    def _add_from_commit(self, folder: str, repository: Repository, base: Base, files: dict[str, Committed]) -> None:
        """`files` has the names that they have in the repository, which lies in `folder`."""
        filters = repository.filters_of(files)
        unconverted = {*base.unconverted, *filters}
        for name, committed in files.items():
            if filters.get(name) == "lfs":
                if not self._is_as_in_lfs(folder + name, repository.blob(committed.blob)):
                    advice = f"`git restore --source {base.commit[:12]} FILE` in {repository.folder}"
                    self.lost[folder + name] = f"Git LFS has it. Get it with {advice}"
                continue
            if base.is_exact or name in unconverted or stat.S_ISLNK(committed.mode):
                content = partial(repository.blob, committed.blob)
            else:
                content = partial(repository.blob, committed.blob, converted_for=name)
            now = self._state(folder + name)
            mode = repository.mode_to_restore(committed, now)
            self.differences.append(Difference(folder + name, now, mode, content, is_from_commit=True))

    def _is_as_in_lfs(self, name: str, pointer: bytes) -> bool:
        """What a commit has of such a file is a pointer, which holds the hash of the content."""
        if not self._state(name):
            return False
        with suppress(OSError), open(full_path(self.save.root, name), "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest().encode() in pointer
        return False

    def _state(self, name: str) -> FileState | None:
        """What lies behind a link to a folder is another file, and is never written."""
        path = full_path(self.save.root, name)
        if self._first_non_folder(path):
            return None
        return FileState.of(path)

    def _first_non_folder(self, path: str) -> Path | None:
        """A file or a link that stands where a folder of this path has to be."""
        root = Path(self.save.root)
        for parent in reversed(Path(path).relative_to(root).parents[:-1]):
            if (root / parent).is_symlink() or ((root / parent).exists() and not (root / parent).is_dir()):
                return root / parent
        return None

    def _write(self, difference: Difference, saved: FileState | None) -> None:
        path = Path(full_path(self.save.root, difference.name))
        content = difference.content()
        obstacle = self._first_non_folder(str(path))
        if obstacle:
            self._move_aside(obstacle)
        path.parent.mkdir(parents=True, exist_ok=True)
        # The name is the same each time, so that another try removes what a killed one has left.
        draft = path.with_name(f".hookline-draft-{crc32(os.fsencode(path.name)):08x}")
        draft.unlink(missing_ok=True)
        try:
            if stat.S_ISLNK(difference.mode):
                draft.symlink_to(os.fsdecode(content))
            else:
                draft.touch(0o600, exist_ok=False)
                draft.write_bytes(content)
                draft.chmod(stat.S_IMODE(difference.mode))
            now = FileState.of(str(path))
            if now and now != saved:
                raise HooklineError("it changed during the restore. Try again")
            if not now and os.path.lexists(path):
                self._move_aside(path)
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()

    def _move_aside(self, path: Path) -> None:
        free_names = (path.with_name(f"{path.name}.before-undo-{number}") for number in count(1))
        new_path = next(name for name in free_names if not os.path.lexists(name))
        path.rename(new_path)
        self.moved[name_in(self.save.root, str(path))] = name_in(self.save.root, str(new_path))
