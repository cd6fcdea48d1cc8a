"""A folder's files as a value, and when two versions of a file count as the same."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress

Tree = dict[str, bytes]  # by path, relative to the folder
Scope = Callable[[str], bool]

BOM = b"\xef\xbb\xbf"
LITTER = {"__pycache__", ".DS_Store", ".git", ".pytest_cache", ".ruff_cache", ".mypy_cache", ".ipynb_checkpoints"}
DRAFT = re.compile(r"\.\d+-\d{9,}\.tmp$")  # what a sync that was killed may leave: a process id and a thread id


def read(folder: str, scope: Scope) -> Tree:
    tree = {}
    for here, folders, names in os.walk(folder, followlinks=True, onerror=_raise):
        prefix = here[len(folder) + 1 :] + "/" * (here != folder)
        folders[:] = [name for name in folders if name not in LITTER and scope(f"{prefix}{name}/")]
        for name in names:
            if name not in LITTER and not DRAFT.search(name) and scope(prefix + name):
                # A link to nothing, such as an editor's lock, is no file.
                with suppress(FileNotFoundError), open(f"{here}/{name}", "rb", buffering=0) as file:
                    tree[prefix + name] = file.read()
    return tree


def _raise(error: OSError) -> None:
    """A folder that cannot be listed is not an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise error


def committed(folder: str, paths: list[str]) -> Tree | None:
    """git's copies of these files, or None if it has nothing of the folder."""
    with suppress(OSError, subprocess.CalledProcessError):
        requests = "".join(f"HEAD:./{path}\n" for path in ["", *paths] if "\n" not in path)
        git = ["git", "cat-file", "--batch"]
        output = subprocess.run(git, cwd=folder, input=os.fsencode(requests), capture_output=True, check=True).stdout
        found, at = {}, 0
        for path in (path for path in ["", *paths] if "\n" not in path):
            head, at = output[at : (end := output.index(b"\n", at))], end + 1
            if not head.endswith(b" missing"):
                found[path], at = output[at : at + (size := int(head.split()[-1]))], at + size + 1
        return found if found.pop("", None) is not None else None
    return None


def plain(data: bytes) -> bytes:
    """Text without what an editor on Windows adds to it."""
    return data if b"\0" in data else data.removeprefix(BOM).replace(b"\r\n", b"\n")


def canonical(path: str, data: bytes) -> bytes:
    if path.lower().endswith(".json"):
        with suppress(ValueError):
            return json.dumps(json.loads(data), sort_keys=True, indent=2, ensure_ascii=False).encode() + b"\n"
    return plain(data)


def same(path: str, one: bytes | None, other: bytes | None) -> bool:
    """JSON is compared by value. None stands for no file."""
    return one == other or (one is not None and other is not None and canonical(path, one) == canonical(path, other))


def differing(one: Tree, other: Tree) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if not same(path, one.get(path), other.get(path)))
