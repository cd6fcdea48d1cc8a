"""Read a shared policy from its git repository, with the user's own git and credentials.

Nothing is checked out. So the repository's attributes, filters and links, and the user's `core.autocrlf`, have no
effect on what is read, and none of its names reaches the file system before it has been checked.
"""

import codecs
import io
import os
import posixpath
import re
import subprocess
import tempfile
import unicodedata
from typing import NamedTuple

from hookline.base import git
from hookline.base.errors import HooklineError
from hookline.config.entries import Extends
from hookline.engine.sources import LOCAL, PROJECT_FOLDER, SHARED_FOLDER
from hookline.policy.shared_copy import is_litter

MOST_FILES = 500
MOST_BYTES = 20 * 1024 * 1024

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_EXECUTABLE_MODE = "100755"
# These belong to the repository's own install of Hookline.
_OWN_FILES = ("run", "installed.json", LOCAL.config_name)
# What Windows refuses, what it takes for .git, and characters that would hide the real name from a reviewer.
_UNPORTABLE_NAME = r"""(?ix) [<>:"|?*\\] | [. ]$ | ^$ | ^git~\d+$ | ^(con|prn|aux|nul|com\d|lpt\d)(\.|$)"""


class File(NamedTuple):
    content: bytes
    is_executable: bool


class Fetched(NamedTuple):
    commit: str
    files: dict[str, File]
    """By their paths in the policy, with forward slashes."""


class _Entry(NamedTuple):
    mode: str
    object_id: str
    size: int


def fetch(policy: Extends, project_dir: str) -> Fetched:
    with tempfile.TemporaryDirectory(prefix="hookline-update-", dir=_place_for_clone(project_dir)) as folder:
        repository = _Repository(folder, project_dir)
        try:
            commit = repository.fetch(policy.git, policy.ref)
            return Fetched(commit, _files(repository, commit, policy.path))
        except HooklineError as error:
            raise HooklineError(f"{policy.git} at {policy.ref}: {error}") from None


def _place_for_clone(project_dir: str) -> str | None:
    """In the project's .git, so that credentials which the user's config gives by folder (`includeIf`) apply."""
    root = git.top(project_dir)
    if root and os.access(git.common_dir(root), os.W_OK):
        return git.common_dir(root)
    return None


class _Repository:
    def __init__(self, folder: str, project_dir: str) -> None:
        self.folder = folder
        self.project_dir = project_dir  # where git runs, so that a policy's path can be relative to the project

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        argv = ["git", f"--git-dir={self.folder}", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *arguments]
        try:
            done = subprocess.run(
                argv, cwd=self.project_dir, env=git.clean_environment(), input=stdin, capture_output=True
            )
        except FileNotFoundError:
            raise HooklineError("git is not installed. Install it, and try again.") from None
        if done.returncode:
            raise HooklineError(f"git could not read it.\n{done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def fetch(self, url: str, ref: str) -> str:
        """Returns the commit."""
        self.run("init", "--quiet", "--bare", "--template=")
        fetched = "FETCH_HEAD"
        try:
            self.run("fetch", "--quiet", "--no-tags", "--depth=1", "--", url, ref)
        except HooklineError:
            if not re.fullmatch(r"[0-9a-fA-F]{7,64}", ref):
                raise
            # No server takes a shortened commit, and some take no commit at all.
            self.run("fetch", "--quiet", "--tags", "--", url, "refs/heads/*:refs/heads/*")
            fetched = ref
        return self.run("rev-parse", "--verify", f"{fetched}^{{commit}}").decode().strip()

    def entries(self, commit: str) -> dict[str, _Entry]:
        entries = {}
        for line in self.run("ls-tree", "-r", "-z", "--long", "--full-tree", commit).split(b"\0")[:-1]:
            details, _, name = line.decode(errors="surrogateescape").partition("\t")
            mode, _kind, object_id, size = details.split()
            entries[name] = _Entry(mode, object_id, int(size) if size.isdigit() else 0)
        return entries

    def contents(self, entries: list[_Entry]) -> list[bytes]:
        if sum(entry.size for entry in entries) > MOST_BYTES:
            raise HooklineError(f"the policy is larger than {MOST_BYTES >> 20} MiB. Name its folder with `path`.")
        object_ids = "".join(f"{entry.object_id}\n" for entry in entries)
        output = io.BytesIO(self.run("cat-file", "--batch", stdin=object_ids.encode()))
        contents = []
        for entry in entries:  # each is a line that describes it, its content, and a newline
            output.readline()
            contents.append(output.read(entry.size))
            output.readline()
        return contents


def _files(repository: _Repository, commit: str, folder: str) -> dict[str, File]:
    everything = repository.entries(commit)
    start = f"{folder}/" if folder else ""
    in_folder = [path.removeprefix(start) for path in everything if path.startswith(start)]
    names = [name for name in in_folder if _is_copied(name, in_folder)]
    if not any(re.fullmatch(r"config\.toml|[^/]+\.py|hooks/.+", name) for name in names):
        raise HooklineError(_no_policy_message(folder, everything))
    if len(names) > MOST_FILES:
        raise HooklineError(f"the policy has more than {MOST_FILES} files. Name its folder with `path`.")
    _check_names(names)
    entries = [_regular_file(repository, start + name, everything) for name in names]
    contents = repository.contents(entries)
    files = {}
    for name, entry, content in zip(names, entries, contents, strict=True):
        if content.startswith(b"version https://git-lfs."):
            raise HooklineError(f"{name} is kept in Git LFS, which is not fetched. Commit the file itself.")
        files[name] = File(_runnable(name, content), entry.mode == _EXECUTABLE_MODE)
    return files


def _runnable(name: str, content: bytes) -> bytes:
    """A shell cannot read a script as Windows saves it, and nobody may repair the copy by hand."""
    text = content.removeprefix(codecs.BOM_UTF8)
    extension = posixpath.splitext(name)[1].lower()
    is_script = extension in (".sh", ".bash", ".zsh") or (not extension and name.startswith("hooks/"))
    if b"\0" not in text and (is_script or (text.startswith(b"#!") and extension != ".ps1")):
        return text.replace(b"\r\n", b"\n")
    return content


def _is_copied(name: str, all_names: list[str]) -> bool:
    parts = name.split("/")
    if name in _OWN_FILES or name.startswith(".") or any(map(is_litter, parts)):
        return False
    if parts[0] == SHARED_FOLDER and f"{SHARED_FOLDER}/lock.json" in all_names:
        return False
    # A .gitignore or .gitattributes would change what the project commits, and a .hookline/ would be a package.
    return not any(part.lower().startswith(".git") or part.lower() == PROJECT_FOLDER for part in parts)


def _no_policy_message(folder: str, everything: dict[str, _Entry]) -> str:
    message = f"{folder or 'its top folder'} has no config.toml, no handler and no hooks/ folder."
    configs = [path for path in everything if path.endswith("/config.toml")]
    if configs:
        message += f' Did you mean path = "{posixpath.dirname(configs[0])}"?'
    return message


def _check_names(names: list[str]) -> None:
    """The copy is committed, so every teammate's system must be able to check it out."""
    spellings: dict[str, str] = {}
    for name in names:
        parts = name.split("/")
        if not name.isprintable() or any(re.search(_UNPORTABLE_NAME, part) for part in parts):
            raise HooklineError(f"{name!a} is not a name that a file can have on every system. Rename it.")
        for count in range(1, len(parts) + 1):
            path = "/".join(parts[:count]) + ("/" if count < len(parts) else "")
            other = spellings.setdefault(unicodedata.normalize("NFC", path).casefold().rstrip("/"), path)
            if other != path:
                raise HooklineError(f"{other} and {path} are one name on macOS and Windows. Rename one.")


def _regular_file(repository: _Repository, path: str, everything: dict[str, _Entry]) -> _Entry:
    """A link to another file of the repository stands for that file. No link is ever made in the project."""
    entry = everything[path]
    if entry.mode == _SUBMODULE_MODE:
        raise HooklineError(f"{path} is a submodule, which is not fetched. Add it to `extends` by itself.")
    if entry.mode != _LINK_MODE:
        return entry
    target = repository.contents([entry])[0].decode(errors="surrogateescape")
    linked = everything.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
    if linked is None or linked.mode in (_LINK_MODE, _SUBMODULE_MODE):
        raise HooklineError(f"{path} is a link to {target!a}, which is not a file of that repository. Replace it.")
    return linked
