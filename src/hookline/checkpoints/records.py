"""What is recorded about a work tree. A file's name is relative to the tree, and has / on every system."""

import hashlib
import json
import os
import stat
from collections.abc import Container, Sequence
from typing import NamedTuple

from hookline.base import system
from hookline.base.errors import HooklineError

VERSION = 1
_MOST_NAMED = 5


class FileState(NamedTuple):
    blob: str
    """Git's id for the bytes of the file, or for the target of a link. It is empty if they were not read."""
    mode: int
    size: int
    stamp: str
    """It changes when the file does."""

    @classmethod
    def of(cls, path: str) -> "FileState | None":
        """The state without its `blob`. It is None unless there is a file or a link."""
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return None
        return cls("", status.st_mode, status.st_size, f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_ino}")

    @property
    def changed_at(self) -> int:
        """In nanoseconds."""
        return max(map(int, self.stamp.split()[:2]))

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


class Base(NamedTuple):
    """The commit that one repository of the tree was on."""

    commit: str
    """It is empty before the first commit, and where there is no repository."""
    is_exact: bool = False
    """Each file that the save leaves out was seen to have the very bytes of the commit, with no conversion."""
    unconverted: Sequence[str] = ()
    """Where git converts too many files for that: those that have the commit's bytes all the same."""


class Save(NamedTuple):
    id: str
    time: float
    root: str
    before: str
    """What was about to happen, such as a shell line."""
    bases: dict[str, Base]
    """By the repository's folder: "" for the tree itself, or "lib/" for a submodule. A save of some files has none."""
    files: dict[str, FileState | None]
    """None stands for a file that the commit has, and the tree did not."""
    left_out: dict[str, str]
    """The files and folders whose content is not in the store, each with the reason."""
    folders: Sequence[str] = (".",)
    """The part of the tree that `bases` stand for."""

    @classmethod
    def unsaved(
        cls, root: str, bases: dict[str, Base], files: dict[str, FileState | None], left_out: dict[str, str]
    ) -> "Save":
        """What has been found in a tree, before it is stored."""
        return cls("", 0, root, "", bases, files, left_out)

    @property
    def problem(self) -> str:
        """A sentence for the user, if something was left out."""
        if not self.left_out:
            return ""
        named = [f"{name} ({reason})" for name, reason in sorted(self.left_out.items())[:_MOST_NAMED]]
        if len(self.left_out) > _MOST_NAMED:
            named.append(f"and {len(self.left_out) - _MOST_NAMED:,} more")
        return f"`hookline undo` has no copy of {', '.join(named)}."

    @property
    def saved_files(self) -> dict[str, FileState]:
        return {name: state for name, state in self.files.items() if state and name not in self.left_out}

    def within(self, names: Sequence[str]) -> "Save":
        """The part that is about these files and folders."""
        wanted = set(names)
        folders = [name for name in names if is_among(name, self.folders)]
        folders += [folder for folder in self.folders if is_among(folder, wanted)]
        return self._replace(
            files={name: state for name, state in self.files.items() if is_among(name, wanted)},
            left_out={name: reason for name, reason in self.left_out.items() if is_among(name, wanted)},
            folders=folders,
        )

    def to_bytes(self) -> bytes:
        return json.dumps({"version": VERSION, **self._asdict()}).encode()

    @classmethod
    def load(cls, path: str) -> "Save":
        try:
            with open(path, "rb") as file:
                fields = json.load(file)
            if fields.pop("version") != VERSION:
                raise HooklineError(f"{path} is from a newer Hookline. Upgrade Hookline.")
            save = cls(**fields)
            return save._replace(
                bases={folder: Base(*base) for folder, base in fields["bases"].items()},
                files={name: state and FileState(*state) for name, state in fields["files"].items()},
            )
        except (ValueError, LookupError, TypeError, AttributeError):
            raise DamagedSave(f"{path} is damaged.") from None


class DamagedSave(HooklineError):
    """The file of a save cannot be understood, as after a loss of power."""


def full_path(root: str, name: str) -> str:
    return os.path.join(root, name.replace("/", os.sep))


def name_in(root: str, path: str) -> str:
    """`path` is `root`, or lies under it. `os.path.relpath` would be several times as slow."""
    path = os.path.normpath(path)
    if system.is_inside(root, path):
        return "."
    return system.relative_path(path, root).replace(os.sep, "/")


def is_among(name: str, others: Container[str]) -> bool:
    """Whether it is one of these names, or lies in one of them. "." is the whole tree."""
    while name:
        if name in others:
            return True
        name = name.rpartition("/")[0]
    return "." in others


def read_content(path: str, state: FileState) -> bytes:
    if state.is_link:
        return os.fsencode(os.readlink(path))
    with open(path, "rb") as file:
        return file.read()


def blob_header(content: bytes) -> bytes:
    return b"blob %d\0" % len(content)


def blob_id(content: bytes, algorithm: str = "sha1") -> str:
    digest = hashlib.new(algorithm, blob_header(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()
