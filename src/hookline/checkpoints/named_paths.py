"""Choose what to save of the files and folders that a call names. A few small files need no question to git."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from hookline.base import git, system
from hookline.base.lazy import lazy
from hookline.checkpoints.limits import MB
from hookline.checkpoints.records import FileState, Save, full_path, is_among, name_in

FEW_FILES = 200
SMALL_FILE = 1 * MB
SMALL_FOLDER = 5 * MB
_TOO_LARGE = f"ignored by git, and larger than {SMALL_FILE // MB} MB"

_repository_at = lazy("hookline.checkpoints.repository", "repository_at")  # it imports subprocess, which is slow

States = dict[str, FileState]


def survey(root: str, paths: Iterable[str], stand_in: str, whole_tree: Callable[[], Save]) -> Save:
    """Named files and small folders are taken as they are, committed or not. Of a large folder it is what is not
    committed, and the small ignored files and folders that lie among the others."""
    files, folders = _files_and_folders(root, paths)
    if len(files) > FEW_FILES:  # as in `rm build/*`
        for name in _ignored(root, files, stand_in):
            del files[name]
    left_out = dict.fromkeys(_ignored(root, _large(files), stand_in), _TOO_LARGE)

    large_folders = []
    for folder in folders:
        contents = _contents_if_small(root, folder)
        if contents is None:
            large_folders.append(folder)
        else:
            files |= contents
    ignored_folders = _ignored(root, large_folders, stand_in)
    large_folders = [folder for folder in large_folders if folder not in ignored_folders]
    if not large_folders:
        return Save.unsaved(root, {}, dict(files), left_out)

    tree = whole_tree().within(large_folders)
    ignored_files = _ignored_files_in(root, large_folders, stand_in)
    left_out |= dict.fromkeys(_large(ignored_files), _TOO_LARGE)
    return tree._replace(files={**files, **ignored_files, **tree.files}, left_out=left_out | tree.left_out)


def _large(files: States) -> list[str]:
    return [name for name, state in files.items() if state.size > SMALL_FILE]


def _files_and_folders(root: str, paths: Iterable[str]) -> tuple[States, list[str]]:
    """Those that exist, without what is inside one of the folders, and without git's own files."""
    names = set()
    real_folder = cache(git.real_path)  # many paths are in far fewer folders
    for path in paths:
        folder, name = os.path.split(path)
        places = [os.path.join(real_folder(folder), name)]
        if os.path.islink(path):  # `rm link` takes the link, while `> link` and `rm -r link/` take its target
            places.append(git.real_path(path))
        names |= {name_in(root, place) for place in places if system.is_inside(place, root)}

    files: States = {}
    folders: set[str] = set()
    for name in sorted(names, key=lambda name: (name != ".", name)):
        if ".git" in name.split("/") or is_among(name, folders):
            continue
        state = _state(root, name)
        if state:
            files[name] = state
        elif os.path.isdir(full_path(root, name)):
            folders.add(name)
    return files, sorted(folders)


def _state(root: str, name: str) -> FileState | None:
    with suppress(OSError, ValueError):  # the call cannot reach a name that the system refuses either
        return FileState.of(full_path(root, name))
    return None


def _contents_if_small(root: str, folder: str) -> States | None:
    contents: States = {}
    size = entries = 0
    for parent, subfolders, names in os.walk(full_path(root, folder)):
        entries += len(subfolders) + len(names)
        if entries > FEW_FILES:
            return None
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for entry in *names, *subfolders:  # a link to a folder is among the subfolders
            name = name_in(root, os.path.join(parent, entry))
            state = _state(root, name)
            if state and entry != ".git":
                contents[name] = state
                size += state.size
        if size > SMALL_FOLDER:
            return None
    return contents


def _ignored(root: str, names: Iterable[str], stand_in: str) -> set[str]:
    """A repository inside another has rules of its own, so each one is asked about its own files."""
    by_repository: dict[str, dict[str, str]] = {}
    top_of = cache(git.top)
    for name in set(names) - {"."}:
        path = full_path(root, name)
        top = top_of(os.path.dirname(path))
        if not top or not system.is_inside(top, root):
            top = root
        by_repository.setdefault(top, {})[name_in(top, path)] = name
    return {
        inner[name] for top, inner in by_repository.items() for name in _repository_at(top, stand_in).ignored(inner)
    }


def _ignored_files_in(root: str, folders: list[str], stand_in: str) -> States:
    """Single files such as `.env` come first, and then small folders for as long as there is room for a whole one.
    The nearest are the likeliest to have been written by hand."""
    entries = [name for name in _repository_at(root, stand_in).ignored_entries() if is_among(name, folders)]
    entries.sort(key=lambda name: (name.endswith("/"), name.count("/")))
    found: States = {}
    for name in entries[:FEW_FILES]:
        if name.endswith("/"):
            contents = _contents_if_small(root, name)
            if contents and len(found | contents) <= FEW_FILES:
                found |= contents
        elif state := _state(root, name):
            found[name] = state
    return found
