"""Ask git about one of the user's repositories.

Only commands that write nothing are used. The user's filters, hooks and file system monitor are switched off, and so
is the network, from which a partial clone would fetch.
"""

import os
import re
import stat
import subprocess
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from hookline.base import git, paths, safe_git, system
from hookline.base.errors import HooklineError
from hookline.checkpoints.records import FileState

TIMEOUT = 20
_SUBMODULE_MODE = 0o160000

# In the output of `ls-files -z -v --stage`, a tag comes first. Lower case means assume-unchanged, and S skip-worktree.
_ANY_TRACKED = rb"\0[A-Za-z] (\d{6}) (\w+) \d\t([^\0]*)"
_UNWATCHED = rb"\0[a-zS] (\d{6}) (\w+) \d\t([^\0]*)"
_ASSUMED_UNCHANGED = rb"\0h (\d{6}) (\w+) \d\t([^\0]*)"
_SUBMODULE = rb"\0[A-Za-z] 160000 \w+ \d\t([^\0]*)"
_UNTRACKED = rb"\0\? ([^\0]*)"
_IN_TREE = rb"\0(\d{6}) blob (\w+) +(\w+)\t([^\0]*)"  # in the output of `ls-tree -z --long`
_DIFF_OPTIONS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=all")


class Committed(NamedTuple):
    """A file as a commit or the index has it."""

    mode: int
    blob: str
    size: int = -1
    """It is -1 if it is not known."""


class Listing:
    """The files that are tracked, or that are neither tracked nor ignored. The output is searched as a whole, since
    a loop over the lines of a large repository would take longer than git does."""

    def __init__(self, output: bytes) -> None:
        self._output = b"\0" + output

    def __len__(self) -> int:
        return self._output.count(b"\0") - 1

    def tracked(self) -> dict[str, Committed]:
        return _entries(_ANY_TRACKED, self._output)

    def unwatched(self, is_sparse: bool) -> dict[str, Committed]:
        """The files whose changes git has been told to overlook. In a sparse checkout it watches all that exist."""
        return _entries(_ASSUMED_UNCHANGED if is_sparse else _UNWATCHED, self._output)

    def untracked(self) -> list[str]:
        return [name for name in self._names(_UNTRACKED) if not name.endswith("/")]

    def repositories(self) -> list[str]:
        """The submodules, and the repositories that only lie in this one. Each name ends with /."""
        nested = [name for name in self._names(_UNTRACKED) if name.endswith("/")]
        return list(dict.fromkeys([*nested, *(f"{name}/" for name in self._names(_SUBMODULE))]))

    def has_attributes(self) -> bool:
        return b".gitattributes\0" in self._output.replace(b".hookline/.gitattributes\0", b"")

    def _names(self, pattern: bytes) -> list[str]:
        return list(map(os.fsdecode, re.findall(pattern, self._output)))


class Repository:
    """The part of a repository that lies under `folder`. With `stand_in`, that empty repository takes its place."""

    def __init__(self, folder: str, stand_in: str = "") -> None:
        self.folder = folder
        self.stand_in = stand_in

    def head(self) -> str:
        return self._git("rev-parse", "--quiet", "--verify", "HEAD^{commit}", may_find_nothing=True).decode().strip()

    def has_commit(self, commit: str) -> bool:
        return bool(self._git("rev-parse", "--quiet", "--verify", f"{commit}^{{tree}}", may_find_nothing=True))

    def listing(self) -> Listing:
        return Listing(self._git("ls-files", "-z", "-v", "--stage", "--cached", "--others", "--exclude-standard"))

    def files_of(self, commit: str) -> dict[str, Committed]:
        rows = re.findall(_IN_TREE, b"\0" + self._git("ls-tree", "-r", "-z", "--long", commit))
        return {
            os.fsdecode(name): Committed(int(mode, 8), blob.decode(), _size(size)) for mode, blob, size, name in rows
        }

    def may_differ_from(self, commit: str) -> dict[str, Committed | None]:
        """The tracked files that differ from a commit, or have been touched since git last looked at them."""
        return self._old_side("diff-index", commit)

    def staged_and_touched_since(self) -> dict[str, Committed]:
        """What the index has of the files that differ from the last commit there, and may differ again on disk."""
        touched = self._old_side("diff-files", "--diff-filter=MDT")
        if touched and self.head():
            staged = self._old_side("diff-index", "--cached", "--diff-filter=AMT", "HEAD")
            touched = {name: entry for name, entry in touched.items() if name in staged}
        return self._with_sizes(touched)

    def stash(self) -> list[list[str]]:
        """For each entry, newest first: its commit, then those of its base, its index and any untracked files."""
        if not self.has_commit("refs/stash"):
            return []
        lines = self._git("rev-list", "--walk-reflogs", "refs/stash", "--").decode().splitlines()
        return [self._git("rev-parse", commit, f"{commit}^@").decode().split() for commit in lines]

    def stashed_files(self, commits: list[str]) -> dict[str, Committed]:
        stashed, base, _, *untracked = commits
        files = self._with_sizes(self._old_side("diff-tree", "-r", stashed, base))
        for commit in untracked:
            files |= self.files_of(commit)
        return files

    def has_attributes_elsewhere(self) -> bool:
        """Whether git may take attributes from a file that is not under this folder."""
        top = git.top(self.folder)
        if top != self.folder or "core.attributesfile" in self._settings:
            return True
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.join(paths.home(), ".config")
        folders = os.path.join(git.common_dir(top), "info"), os.path.join(config_home, "git")
        return any(os.path.exists(os.path.join(folder, "attributes")) for folder in folders)

    def ignored(self, names: Iterable[str]) -> set[str]:
        """A file that is tracked is never ignored, and neither is a folder that holds one."""
        # With ./ in front, a name such as :x is not taken for a pattern.
        given = _joined(f"./{name}" for name in names)
        # Without --no-index, git goes through the whole index for each name, which can take many seconds.
        output = self._git("check-ignore", "--no-index", "-z", "--stdin", stdin=given, may_find_nothing=True)
        matching = [name.removeprefix("./") for name in _split(output)]
        if not matching:
            return set()
        tracked = sorted(_split(self._git("ls-files", "-z")))
        return {name for name in matching if not _is_or_holds_one_of(name, tracked)}

    def ignored_entries(self) -> list[str]:
        """The ignored files, and with / at their end the folders that hold nothing else."""
        return _split(self._git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))

    def filters_of(self, names: Iterable[str]) -> dict[str, str]:
        """The files that go through a filter program, each with the name of the filter."""
        if not self.filters:
            return {}
        fields = _split(self._git("check-attr", "-z", "--stdin", "filter", stdin=_joined(names)))
        return {name: value for name, value in zip(fields[0::3], fields[2::3], strict=True) if value in self.filters}

    def blob(self, blob: str, converted_for: str = "") -> bytes:
        """With `converted_for`, it has the line ends and the encoding that a checkout of that file would have."""
        if not converted_for:
            return self._git("cat-file", "blob", blob)
        top = git.top(self.folder) or self.folder
        path = os.path.relpath(os.path.join(self.folder, converted_for), top).replace(os.sep, "/")
        return Repository(top)._git(*self._without_filters, "cat-file", "--filters", f"--path={path}", blob)

    def mode_to_restore(self, committed: Committed, now: FileState | None) -> int:
        """A file that is there keeps the permissions that git knows nothing of."""
        if now and self.has_mode_of(committed, now.mode):
            return now.mode
        return self._checked_out_mode(committed)

    def has_mode_of(self, committed: Committed, mode: int) -> bool:
        """Git knows only links and the executable bit, and on some file systems not even those."""
        expected = self._checked_out_mode(committed)
        if stat.S_ISLNK(expected) or stat.S_ISLNK(mode):
            return stat.S_IFMT(expected) == stat.S_IFMT(mode)
        return expected & stat.S_IXUSR == mode & stat.S_IXUSR or not self.is_on("core.filemode", default=True)

    def is_on(self, setting: str, default: bool = False) -> bool:
        return self._settings.get(setting, str(default)).lower() not in ("false", "no", "off", "0")

    @cached_property
    def filters(self) -> set[str]:
        keys = (key.removeprefix("filter.") for key in self._settings if key.startswith("filter."))
        return {key.rpartition(".")[0] for key in keys}

    @cached_property
    def _settings(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in _split(self._git("config", "--list", "-z")))
        return {key: value for key, _, value in entries}

    @property
    def _without_filters(self) -> list[str]:
        """Even a comparison runs a filter, for a file that was changed in the same second as the index."""
        options = []
        for name in self.filters:
            if "=" in name:
                raise HooklineError(f'git has a filter "{name}", which cannot be switched off because of its "="')
            for setting in "clean=", "smudge=", "process=", "required=false":
                options += ["-c", f"filter.{name}.{setting}"]
        return options

    def _checked_out_mode(self, committed: Committed) -> int:
        if stat.S_ISLNK(committed.mode) and not self.is_on("core.symlinks", default=True):
            return stat.S_IFREG | 0o644
        return committed.mode

    def _old_side(self, command: str, *words: str) -> dict[str, Committed | None]:
        """The files that a comparison lists, as its first side has them. None means that it has no such file."""
        fields = _split(self._git(*self._without_filters, command, *_DIFF_OPTIONS, *words, "--"))
        found: dict[str, Committed | None] = {}
        for summary, name in zip(fields[0::2], fields[1::2], strict=True):
            old_mode, _, blob, _, _ = summary.removeprefix(":").split()
            if int(old_mode, 8) in (0, _SUBMODULE_MODE):
                found[name] = None
            else:
                found[name] = Committed(int(old_mode, 8), blob)
        return found

    def _with_sizes(self, files: Mapping[str, Committed | None]) -> dict[str, Committed]:
        present = {name: entry for name, entry in files.items() if entry}
        if not present:
            return {}
        blobs = "".join(f"{entry.blob}\n" for entry in present.values())
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", stdin=blobs.encode()).splitlines()
        return {name: present[name]._replace(size=_size(size)) for name, size in zip(present, sizes, strict=True)}

    def _git(self, *words: str, stdin: bytes = b"", may_find_nothing: bool = False) -> bytes:
        system.reset_child_signal()
        argv = safe_git.argv(*words)
        try:
            done = subprocess.run(
                argv, cwd=self.folder, env=self._environment(), input=stdin, capture_output=True, timeout=TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise HooklineError(f"git took more than {TIMEOUT} s in {self.folder}") from None
        except OSError as error:
            raise HooklineError(f"git could not be started in {self.folder}: {error.strerror}") from None
        if done.returncode == 0 or (done.returncode == 1 and may_find_nothing):
            return done.stdout
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise HooklineError(f"git failed in {self.folder}: {cause or f'it exited with {done.returncode}'}")

    def _environment(self) -> dict[str, str]:
        environment = safe_git.environment()
        if self.stand_in:
            environment |= {"GIT_DIR": self.stand_in, "GIT_WORK_TREE": self.folder}
        return environment


def _is_or_holds_one_of(name: str, sorted_files: list[str]) -> bool:
    same = bisect_left(sorted_files, name)
    first_inside = bisect_left(sorted_files, f"{name}/")
    if same < first_inside and sorted_files[same] == name:
        return True
    return first_inside < len(sorted_files) and sorted_files[first_inside].startswith(f"{name}/")


def repository_at(folder: str, stand_in: str) -> Repository:
    """A folder that its repository ignores, as one for a home folder may, counts as being in none."""
    top = git.top(folder)
    if top == folder or (top and not Repository(top).ignored([os.path.relpath(folder, top)])):
        return Repository(folder)
    return Repository(folder, stand_in)


def _entries(pattern: bytes, output: bytes) -> dict[str, Committed]:
    rows = ((name, int(mode, 8), blob) for mode, blob, name in re.findall(pattern, output))
    return {os.fsdecode(name): Committed(mode, blob.decode()) for name, mode, blob in rows if mode != _SUBMODULE_MODE}


def _size(text: bytes) -> int:
    """Git gives a word instead for an object that it lacks, as in a partial clone."""
    return int(text) if text.isdigit() else -1


def _joined(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
