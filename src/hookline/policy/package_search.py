"""Ask git which folders of a repository have a .hookline/."""

import os
from collections.abc import Sequence

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.engine.sources import PROJECT_FOLDER

# Other people's code, which some projects commit.
DEPENDENCY_FOLDERS = {
    *("node_modules", "bower_components", ".yarn", "site-packages", ".venv", "venv", "pods"),
    *("vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty"),
}

_MARK = f"/{PROJECT_FOLDER}/"
_PATTERN = f"*{_MARK}*"
_INDEXES_WITH_WHOLE_PATHS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def tracked(repository: str, index: str, last_known: Sequence[str] = ()) -> list[str]:
    """Each folder's path in the repository, with forward slashes.

    A damaged index must neither switch packages off nor block the calls that would repair it. So it counts as having
    the packages of the last commit, and those that were last known.
    """
    try:
        if not last_known and not _may_have_packages(index):
            return []
        found = _folders_listed(repository, "ls-files", "-z", "--cached", _PATTERN)
        if set(last_known) <= set(found) or _has_right_checksum(index):
            return found
    except (OSError, HooklineError):
        pass
    return sorted({*last_known, *_committed(repository)})


def untracked(repository: str, timeout: float | None = None) -> list[str]:
    """The folders that have files in their .hookline/ which git neither tracks nor ignores."""
    return _folders_listed(repository, "ls-files", "-z", "--others", "--exclude-standard", _PATTERN, timeout=timeout)


def _committed(repository: str) -> list[str]:
    """This needs no index. It fails if git cannot work in the repository at all."""
    if not _git(repository, "rev-parse", "--revs-only", "HEAD"):  # there is no commit yet
        return []
    return _folders_listed(repository, "ls-tree", "-r", "-z", "--name-only", "HEAD")


def _has_right_checksum(index: str) -> bool:
    """Git does not test this, and can list an index that was cut short without an error."""
    import hashlib  # slow to import

    with open(index, "rb") as file:
        content = file.read()
    for algorithm, length in ("sha1", 20), ("sha256", 32):
        checksum = hashlib.new(algorithm, content[:-length], usedforsecurity=False).digest()
        if content[-length:] in (checksum, bytes(length)):  # with index.skipHash, git writes zeros
            return True
    return False


def _may_have_packages(index: str) -> bool:
    """Most repositories have none, and searching the index's bytes is much quicker than starting git."""
    with open(index, "rb") as file:
        content = file.read()
    is_split = any(name.startswith("sharedindex.") for name in os.listdir(os.path.dirname(index)))
    return is_split or not content.startswith(_INDEXES_WITH_WHOLE_PATHS) or _MARK.encode() in content


def _folders_listed(repository: str, *words: str, timeout: float | None = None) -> list[str]:
    files = os.fsdecode(_git(repository, *words, timeout=timeout)).split("\0")
    folders = {file.partition(_MARK)[0] for file in files if _MARK in file}
    return sorted(filter(is_own_code, folders))


def _git(repository: str, *words: str, timeout: float | None = None) -> bytes:
    import shutil  # all three are slow to import
    import subprocess

    from hookline.base import safe_git

    program = shutil.which("git") or shutil.which("git", path=system.BARE_PATH) or "git"
    argv = safe_git.argv("--git-dir=.git", "--work-tree=.", *words, program=program)
    failure = f"git could not list the folders that have a {PROJECT_FOLDER}/"
    try:
        done = subprocess.run(
            argv, cwd=repository, env=safe_git.environment(), input=b"", capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise HooklineError(f"{failure} in {timeout} s.") from None
    except OSError as error:
        raise HooklineError(f"{failure}: {error.strerror}. Install git.") from None
    if done.returncode:
        raise HooklineError(f"{failure}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def is_own_code(folder: str) -> bool:
    """`folder` is a relative path with forward slashes."""
    parts = folder.lower().split("/")
    return DEPENDENCY_FOLDERS.isdisjoint(parts) and PROJECT_FOLDER not in parts
