"""Read a folder's files into memory, and decide whether two versions of a file count as the same."""

from __future__ import annotations

import io
import json
import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress

from hookline import relative_path, with_slashes

Tree = dict[str, bytes]  # the content of each file, by its path relative to the folder
Content = bytes | None  # None means that the file does not exist
PathFilter = Callable[[str], bool]  # takes a relative path; that of a folder ends in a slash

BOM = b"\xef\xbb\xbf"
IGNORED_NAMES = {
    "__pycache__",
    ".DS_Store",
    ".git",
    ".pytest_cache",
    ".ruff_cache",
    ".mypy_cache",
    ".ipynb_checkpoints",
}
# A sync that is killed during an atomic write can leave NAME.PID-THREAD.tmp behind.
TEMPORARY_FILE = re.compile(r"\.\d+-\d{9,}\.tmp$")


def read(folder: str, is_deployed: PathFilter) -> Tree:
    tree = {}
    for current, subfolders, names in os.walk(folder, followlinks=True, onerror=_raise_unless_missing):
        prefix = ""
        if current != folder:
            prefix = with_slashes(relative_path(current, folder)) + "/"
        subfolders[:] = [name for name in subfolders if name not in IGNORED_NAMES and is_deployed(f"{prefix}{name}/")]
        for name in names:
            if name in IGNORED_NAMES or TEMPORARY_FILE.search(name) or not is_deployed(prefix + name):
                continue
            # Broken links, such as an editor's lock files, are skipped.
            with suppress(FileNotFoundError), open(os.path.join(current, name), "rb", buffering=0) as file:
                tree[prefix + name] = file.read()
    return tree


def _raise_unless_missing(error: OSError) -> None:
    """By default `os.walk` skips a folder that it cannot list, and its files would then look deleted."""
    if not isinstance(error, FileNotFoundError):
        raise error


def read_committed(folder: str, paths: list[str]) -> Tree | None:
    """These files as they are in git's HEAD, or None if the folder itself is not committed."""
    the_folder = ""
    wanted = [the_folder, *(path for path in paths if "\n" not in path)]  # git reads one request from each line
    requests = os.fsencode("".join(f"HEAD:./{path}\n" for path in wanted))
    try:
        git = subprocess.run(
            ["git", "cat-file", "--batch"], cwd=folder, input=requests, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    tree = _parse_cat_file(git.stdout, wanted)
    if the_folder not in tree:
        return None
    del tree[the_folder]
    return tree


def _parse_cat_file(output: bytes, paths: list[str]) -> Tree:
    """Each answer is either the line `NAME missing`, or the line `HASH TYPE SIZE`, the content and a line end."""
    stream = io.BytesIO(output)
    tree = {}
    for path in paths:
        header = stream.readline()
        if header.endswith(b" missing\n"):
            continue
        size = int(header.split()[-1])
        tree[path] = stream.read(size)
        stream.readline()
    return tree


def is_binary(data: bytes) -> bool:
    return b"\0" in data


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def unix_text(data: bytes) -> bytes:
    """The text without a BOM and with LF line ends. Binary data is returned as it is."""
    if is_binary(data):
        return data
    return data.removeprefix(BOM).replace(b"\r\n", b"\n")


def canonical(path: str, data: bytes) -> bytes:
    """The form in which files are compared. It hides differences in line ends and in the formatting of JSON."""
    if is_json(path):
        with suppress(ValueError):
            return json.dumps(json.loads(data), sort_keys=True, indent=2, ensure_ascii=False).encode() + b"\n"
    return unix_text(data)


def same(path: str, one: Content, other: Content) -> bool:
    if one == other:
        return True
    if one is None or other is None:
        return False
    return canonical(path, one) == canonical(path, other)


def differing_paths(one: Tree, other: Tree) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if not same(path, one.get(path), other.get(path)))
