"""Bring .hookline/shared/ into line with `extends`.

The new copy is built beside the old one and takes its place by renaming, so a call sees one whole policy or the other.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.config.check import parse
from hookline.config.entries import Extends
from hookline.config.files import FILE_NAME, load_config
from hookline.config.values import Config
from hookline.engine.sources import PROJECT, SHARED, SHARED_FOLDER
from hookline.hooks import packs
from hookline.hooks.script_files import ScriptFinder
from hookline.install.policy_repository import Fetched, fetch
from hookline.policy import shared_copy
from hookline.policy.layer import is_handler_file
from hookline.policy.shared_copy import Pinned, SharedCopy
from hookline.policy.stray_files import find_stray_files

# These override the project's own, so that git stores and checks out every file of the copy just as it is.
GIT_FILES = {
    ".gitattributes": "# Written by `hookline update`.\n* -text -filter -ident -working-tree-encoding\n",
    ".gitignore": "# Written by `hookline update`.\n!*\n__pycache__/\n.DS_Store\nThumbs.db\n*.log\n*.swp\n*~\n",
}


class FileChange(NamedTuple):
    """A content of None stands for no file."""

    name: str
    old: bytes | None
    new: bytes | None


class PolicyChange(NamedTuple):
    name: str
    old: Pinned | None
    new: Pinned | None
    files: list[FileChange]
    lost_executable: list[str]
    """Files of the copy that are no longer executable, as after a commit from Windows."""


class Update:
    """Fetches the policies and works out what would change. Nothing in the project is written before `apply`."""

    def __init__(self, project_dir: str) -> None:
        self.project_dir = project_dir
        self.hooks_folder = Path(PROJECT.folder(project_dir))
        self.policies = load_config(PROJECT, project_dir).extends
        self.copy = SharedCopy(str(self.hooks_folder), FileChanges())
        self.is_lock_damaged = False
        try:
            self.old = self.copy.read_lock()
        except HooklineError as error:
            if error.code != "shared-policy":
                raise
            self.old, self.is_lock_damaged = {}, True
        self.edits = self._edits()
        self._fetched = {policy.name: fetch(policy, project_dir) for policy in self.policies}
        self.new = {policy.name: self._pin(policy) for policy in self.policies}
        for policy in self.policies:
            _check_files(policy, self._fetched[policy.name], project_dir)
        self.changes = self._changes()

    def _edits(self) -> dict[str, str]:
        """What has been done to the copy by hand."""
        if self.is_lock_damaged:
            return {f".hookline/{SHARED_FOLDER}/{shared_copy.LOCK_FILE}": "edited"}
        if not (self.policies or self.old):  # a folder of that name is the project's own
            return {}
        if os.path.isfile(self.copy.folder):
            return {f".hookline/{SHARED_FOLDER}": "added"}
        edits = {}
        for name in dict.fromkeys([*self.old, *self.copy.changes.listdir(self.copy.folder)]):
            if name in (shared_copy.LOCK_FILE, *GIT_FILES) or shared_copy.is_litter(name):
                continue
            if os.path.isfile(os.path.join(self.copy.folder, name)):
                edits[f".hookline/{SHARED_FOLDER}/{name}"] = "added"
            edits |= self.copy.edits(name, self.old.get(name))
        return edits

    def _pin(self, policy: Extends) -> Pinned:
        commit, files = self._fetched[policy.name]
        digests = {name: shared_copy.digest(file.content) for name, file in files.items()}
        executable = [name for name, file in files.items() if file.is_executable]
        pinned = Pinned(policy.git, policy.ref, policy.path, commit, digests, executable)
        old = self.old.get(policy.name)
        if old and old._replace(commit=commit) == pinned:  # the new commits are about other folders
            return old
        return pinned

    def _changes(self) -> list[PolicyChange]:
        changes = []
        for name in dict.fromkeys([*self.new, *self.old]):
            old, new = self.old.get(name), self.new.get(name)
            change = PolicyChange(name, old, new, self._file_changes(name), self._lost_executable(name))
            if old != new or change.files or change.lost_executable:
                changes.append(change)
        return changes

    def _lost_executable(self, policy: str) -> list[str]:
        if policy not in self.old or system.IS_WINDOWS:
            return []
        files = {name: Path(self.copy.folder, policy, name) for name in self.old[policy].executable}
        return [name for name, file in files.items() if file.is_file() and not system.is_executable(file)]

    def _file_changes(self, policy: str) -> list[FileChange]:
        old = {}
        for name in self.copy.digests(policy):
            file = Path(self.copy.folder, policy, name)
            old[name] = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        new = {}
        if policy in self._fetched:
            new = {name: file.content for name, file in self._fetched[policy].files.items()}
        changes = [FileChange(name, old.get(name), new.get(name)) for name in sorted(old.keys() | new.keys())]
        return [change for change in changes if _digest(change.old) != _digest(change.new)]

    def apply(self) -> None:
        shared = self.hooks_folder / SHARED_FOLDER
        work = self.hooks_folder / shared_copy.WORK_FOLDER
        old_copy = self.hooks_folder / shared_copy.OLD_COPY
        _clean_up(shared, work, old_copy)  # after an update that was killed
        if not (self.changes or self.edits):
            return
        try:
            work.mkdir()
            (work / ".gitignore").write_bytes(b"*\n")
            if self.new:
                self._build(work / "new")
                if os.path.lexists(shared):
                    shared.rename(old_copy)  # from here to the next rename, calls read the old copy
                (work / "new").rename(shared)
            else:
                shared.rename(work / "removed")
        finally:
            _clean_up(shared, work, old_copy)

    def _build(self, folder: Path) -> None:
        for policy, fetched in self._fetched.items():
            for name, file in fetched.files.items():
                path = folder / policy / name
                path.parent.mkdir(parents=True, exist_ok=True)
                system.write_atomically(path, file.content, 0o777 if file.is_executable else 0o666)
            self._check_layout(policy, str(folder / policy))
        for name, text in {**GIT_FILES, shared_copy.LOCK_FILE: shared_copy.lock_text(self.new)}.items():
            (folder / name).write_bytes(text.encode())

    def _check_layout(self, policy: str, folder: str) -> None:
        """The mistakes that would deny every call, and can be found without running the policy's code."""
        changes = FileChanges()
        problems = [each for each in find_stray_files(folder, policy, changes) if each.code == "stray-config"]
        scripts = ScriptFinder(os.path.dirname(folder), changes).find(SHARED.in_folder(folder))
        problems += [script.problem for script in scripts if script.problem]
        if problems:
            raise HooklineError("\n".join(problem.text for problem in problems))


def _check_files(policy: Extends, fetched: Fetched, project_dir: str) -> None:
    for name, file in fetched.files.items():
        label = f"{policy.git} at {policy.ref}, {name}"
        if name == FILE_NAME:
            _check_config(Config(parse(file.content, label), name, label), project_dir)
        if "/" not in name and is_handler_file(name):
            try:
                compile(file.content, name, "exec", dont_inherit=True)
            except (SyntaxError, ValueError) as error:
                raise HooklineError(f"{label}: {error}") from None


def _check_config(config: Config, project_dir: str) -> None:
    if config.extends:
        message = f"{config.label}: extends: a shared policy cannot extend another. Name both in the project."
        raise HooklineError(message)
    for name in config.packs:
        packs.load(name, config, project_dir)  # raises if it is not installed, or does not take its options


def _clean_up(shared: Path, work: Path, old_copy: Path) -> None:
    """Put the old copy back if no new one has taken its place, and remove the rest."""
    if work.is_symlink() or work.is_file():
        work.unlink()
    if os.path.lexists(old_copy) and not os.path.lexists(shared):
        old_copy.rename(shared)
    if work.exists():
        shutil.rmtree(work)


def _digest(content: bytes | None) -> str:
    if content is None:
        return ""
    return shared_copy.digest(content)
