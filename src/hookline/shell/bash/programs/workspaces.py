"""Finds the packages of an npm, pnpm, yarn or bun workspace."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hookline.base.quick_typing import Any
from hookline.base.system import with_slashes
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.scripts import inline_files, load_file
from hookline.shell.bash.state import State

_ANY_DEPTH = ("*", "*/*", "*/*/*")  # What `**` is taken for.


def manifest(state: State, folder: str) -> dict[str, Any] | None:
    """The package.json in a folder, or None if there is none. Raises ValueError if it cannot be read."""
    text = load_file(state, posixpath.join(folder, "package.json"))
    if text is None:
        return None
    content = json.loads(inline_files(state, text).lstrip("\ufeff"))
    if not isinstance(content, dict):
        raise ValueError("it is not an object")
    return content


def folders_upward(state: State) -> Iterator[str]:
    folder = state.scope.text(CWD)
    while folder:
        yield folder
        if folder == os.path.dirname(folder):
            return
        folder = os.path.dirname(folder)


def root_and_globs(state: State) -> tuple[str | None, list[str]]:
    """The root of the workspace around the current folder, and the globs for its packages."""
    for folder in folders_upward(state):
        text = load_file(state, posixpath.join(folder, "pnpm-workspace.yaml")) or ""
        listed = re.search(r"(?ms)^\ufeff?packages:(.*?)(?=^\w|\Z)", text)
        if listed:
            return folder, re.findall(r"[!\w.*@][^\s,'\"\]]*", re.sub(r"#.*", "", listed[1]))
        globs = _field(state, folder, "workspaces")
        if isinstance(globs, dict):
            globs = globs.get("packages")
        if isinstance(globs, list):
            return folder, [str(glob) for glob in globs]
    return None, []


def selected(state: State, filters: Sequence[str]) -> tuple[list[str], bool]:
    """The folders of the packages that the filters name, and whether that is exact. No filter names them all."""
    root, globs = root_and_globs(state)
    if root is None:
        return [], False
    folders = _package_folders(root, globs)
    if not filters:
        return folders, True
    if not all(map(_is_simple, filters)):
        return folders, False
    return [folder for folder in folders if any(_selects(state, each, root, folder) for each in filters)], True


def _package_folders(root: str, globs: list[str]) -> list[str]:
    from glob import glob as expand  # Only a command for a workspace needs it.

    found: list[str] = []
    for glob in globs:
        for variant in dict.fromkeys(glob.replace("**", depth) for depth in _ANY_DEPTH):
            found += expand(posixpath.join(variant, "package.json"), root_dir=root)
    folders = {posixpath.normpath(os.path.dirname(with_slashes(path))) for path in found if "node_modules" not in path}
    for glob in globs:
        if glob.startswith("!"):
            folders = {folder for folder in folders if not fnmatchcase(folder, glob[1:])}
    return [with_slashes(os.path.normpath(os.path.join(root, folder))) for folder in sorted(folders)]


def _is_simple(selector: str) -> bool:
    """Others select by dependencies or by changes, as `web...` and `[main]` do."""
    return "..." not in selector and set(selector).isdisjoint(MARK + "![{^")


def _selects(state: State, selector: str, root: str, folder: str) -> bool:
    """A filter is a package's name, with or without its scope, or a folder that holds the package."""
    name = str(_field(state, folder, "name") or "")
    if fnmatchcase(name, selector) or fnmatchcase(name.rpartition("/")[2], selector):
        return True
    paths = (state.path(selector) or "", with_slashes(os.path.normpath(os.path.join(root, selector))))
    return any(fnmatchcase(folder, path) or fnmatchcase(folder, path + "/*") for path in paths if path)


def _field(state: State, folder: str, name: str) -> object:
    try:
        return (manifest(state, folder) or {}).get(name)
    except ValueError:
        return None
