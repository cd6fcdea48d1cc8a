"""The copies of a project's shared policies, in .hookline/shared/, and the lock file that says what they hold."""

import hashlib
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.base.problems import Problem
from hookline.config.entries import Extends
from hookline.config.values import Config
from hookline.engine.sources import SHARED_FOLDER

VERSION = 1
LOCK_FILE = "lock.json"
# `hookline update` builds the new copy in this folder, and moves the old one here before the new one takes its place.
WORK_FOLDER = ".update"
OLD_COPY = os.path.join(WORK_FOLDER, "old")

_LITTER_NAMES = ("__pycache__", ".DS_Store", "Thumbs.db")
_LITTER_ENDINGS = (".log", ".swp", "~")
_MOST_NAMED_FILES = 5


class Pinned(NamedTuple):
    """One policy in the lock file."""

    git: str
    ref: str
    path: str
    commit: str
    files: dict[str, str]
    """The digest of each file, by its path in the policy, with forward slashes."""
    executable: list[str]


def digest(content: bytes) -> str:
    """The same for LF and CRLF, since git may convert line ends as it checks the copy out."""
    if b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


def is_litter(name: str) -> bool:
    """Whether programs leave such files behind. They are never hooks, and are neither copied nor checked."""
    return name in _LITTER_NAMES or name.endswith(_LITTER_ENDINGS)


def lock_text(policies: dict[str, Pinned]) -> str:
    tables = {name: pinned._asdict() for name, pinned in policies.items()}
    return json.dumps({"version": VERSION, "policies": tables}, indent=2) + "\n"


class SharedCopy:
    def __init__(self, hooks_folder: str, changes: FileChanges) -> None:
        self.changes = changes
        self.folder = os.path.join(hooks_folder, SHARED_FOLDER)
        changes.note(self.folder)
        old_copy = os.path.join(hooks_folder, OLD_COPY)
        if not os.path.lexists(self.folder) and os.path.isdir(old_copy):  # an update was killed between two renames
            self.folder = old_copy
        self.lock_file = os.path.join(self.folder, LOCK_FILE)

    def read_lock(self) -> dict[str, Pinned]:
        self.changes.note(self.lock_file)
        try:
            with open(self.lock_file, "rb") as file:
                lock = json.loads(file.read())
            if lock["version"] > VERSION:
                raise HooklineError(f"{self.lock_file} is from a newer Hookline. Upgrade Hookline.")
            policies = {name: Pinned(**table) for name, table in lock["policies"].items()}
            return {name: pinned._replace(files=dict(pinned.files)) for name, pinned in policies.items()}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (ValueError, TypeError, KeyError, AttributeError):
            message = f"{self.lock_file} is damaged, perhaps by a merge. Run `hookline update --force`."
            raise HooklineError(message, code="shared-policy") from None

    def verify(self, policy: Extends) -> None:
        """Raise unless the copy is of this policy's repository, and is as `hookline update` left it."""
        pinned = self.read_lock().get(policy.name)
        if pinned is None or (pinned.git, pinned.path) != (policy.git, policy.path):
            message = f"`extends` names {policy.git}, but .hookline/shared/ has no copy of it. Run `hookline update`."
            raise HooklineError(message, code="shared-policy")
        edits = self.edits(policy.name, pinned)
        if edits:
            raise HooklineError(
                f"its copy is not as `hookline update` left it: {describe_edits(edits)}. Make changes in "
                f"{policy.git}. To restore the copy, use git, or run `hookline update --force`.",
                code="shared-policy",
            )

    def edits(self, name: str, pinned: Pinned | None) -> dict[str, str]:
        """What has happened to each file that differs from the lock: "edited", "added" or "removed"."""
        expected = pinned.files if pinned else {}
        found = self.digests(name)
        edits = {}
        for file in sorted(expected.keys() | found.keys()):
            shown = f".hookline/{SHARED_FOLDER}/{name}/{file}"
            if file not in found:
                edits[shown] = "removed"
            elif file not in expected:
                edits[shown] = "added"
            elif found[file] != expected[file]:
                edits[shown] = "edited"
        return edits

    def digests(self, name: str) -> dict[str, str]:
        return dict(self._digests(os.path.join(self.folder, name), ""))

    def _digests(self, folder: str, prefix: str) -> Iterator[tuple[str, str]]:
        for entry in self.changes.listdir(folder):
            if is_litter(entry):
                continue
            path = os.path.join(folder, entry)
            self.changes.note(path)
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    yield prefix + entry, digest(file.read())
            elif os.path.isdir(path) and not os.path.islink(path):
                yield from self._digests(path, f"{prefix}{entry}/")
            else:
                yield prefix + entry, "not a file"

    def notices(self, config: Config) -> Iterator[Problem]:
        """Where `extends` has been changed, and `hookline update` has yet to follow."""
        try:
            lock = self.read_lock()
        except (HooklineError, OSError):  # `verify` reports it
            return
        wanted = {policy.name: policy.ref for policy in config.extends}
        for name, pinned in lock.items():
            if name not in wanted:
                text = f"the shared policy {name} never runs, because `extends` does not name it."
            elif wanted[name] != pinned.ref:
                text = f"`extends` asks for {wanted[name]} of the shared policy {name}, but {pinned.ref} still runs."
            else:
                continue
            yield Problem("shared-policy", f"{text} Run `hookline update`.", config.file)


def describe_edits(edits: dict[str, str]) -> str:
    parts = [f"{file} was {what}" for file, what in edits.items()]
    if len(parts) > _MOST_NAMED_FILES:
        parts[_MOST_NAMED_FILES:] = [f"and {len(parts) - _MOST_NAMED_FILES} more"]
    return ", ".join(parts)
