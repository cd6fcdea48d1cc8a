"""Find files in a source's folder that look like config or hooks, and that nothing loads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookline.base.file_changes import FileChanges
from hookline.base.problems import Problem
from hookline.config.files import FILE_NAME
from hookline.engine.sources import LOCAL
from hookline.hooks.script_files import DISABLED_SUFFIX, SCRIPTS_FOLDER, could_be_hook, event_for_folder

_OWN_NAMES = (FILE_NAME, LOCAL.config_name, SCRIPTS_FOLDER, "run", "installed.json")
_CONFIG_STEMS = ("config", "hookline", "hook", "hooks", "rule", "rules", "settings", "policy")
_CONFIG_EXTENSIONS = (".toml", ".tml", ".yaml", ".yml", ".json", ".jsonc", ".ini", ".cfg", ".conf", ".txt", "")
_SAMPLE_WORDS = ("example", "sample", "template")
_CONFIG_TABLE = rb"(?m)^[ \t]*(?:\[\[ *(?:rule|deploy|imported) *\]\]|\[ *(?:packs|hook|wrappers)\.)"
_RULES_IN_OTHER_FORMATS = rb"""(?m)(?:^|["'])(?:rules?|packs|hooks)["']?[ \t]*:"""
_HANDLER = rb"(?m)^@?(?:hookline\.)?hook\("
_MOST_BYTES = 1 << 16


def find_stray_files(folder: str, label: str, changes: FileChanges) -> Iterator[Problem]:
    """The code is "stray-config" where the content proves that guards are lost, and else "file-never-loaded"."""
    names = [name for name in changes.listdir(folder) if not _is_set_aside(name)]
    has_handlers = any(name.endswith(".py") for name in names)
    for name in names:
        path, shown = os.path.join(folder, name), f"{label}/{name}"
        if name == SCRIPTS_FOLDER and os.path.isfile(path):  # git makes a link into a file where links are switched off
            yield Problem("stray-config", f"{shown} is a file, but must be a folder or a link to one", path)
        if name in _OWN_NAMES or name.endswith(".py"):
            continue
        if os.path.isdir(path):
            yield from _in_subfolder(path, shown, label, changes)
            if not has_handlers:  # which could import them
                yield from _misplaced_handlers(path, shown, label, changes)
        elif name.lower().endswith((".py", ".py.txt")):
            yield Problem("file-never-loaded", f"{shown} never runs: a handler's file name must end in .py.", path)
        else:
            yield from _check_file(path, shown, label, changes)


def _is_set_aside(name: str) -> bool:
    return name.startswith(("_", ".", "#")) or any(word in name.lower() for word in _SAMPLE_WORDS)


def _in_subfolder(path: str, shown: str, label: str, changes: FileChanges) -> Iterator[Problem]:
    name = os.path.basename(path)
    entries = [entry for entry in changes.listdir(path) if not _is_set_aside(entry)]
    scripts = [entry for entry in entries if could_be_hook(entry) and not entry.endswith(DISABLED_SUFFIX)]
    if scripts and event_for_folder(name):
        text = f"{shown}/ never runs: a folder of scripts goes in {label}/hooks/. Move it to {label}/hooks/{name}/."
        yield Problem("file-never-loaded", text, path)
    elif any(map(event_for_folder, scripts)) and not _is_same_file(path, SCRIPTS_FOLDER):
        text = f"{shown}/ never runs: scripts are read only from {label}/hooks/. Rename it."
        yield Problem("file-never-loaded", text, path)
    for entry in entries:
        if entry.lower().endswith(".toml"):
            yield from _check_file(os.path.join(path, entry), f"{shown}/{entry}", label, changes)


def _misplaced_handlers(path: str, shown: str, label: str, changes: FileChanges) -> Iterator[Problem]:
    for entry in changes.listdir(path):
        file = os.path.join(path, entry)
        if entry.endswith(".py") and os.path.isfile(file) and re.search(_HANDLER, _start_of(file, changes)):
            text = f"{shown}/{entry} never runs: handlers are loaded only from {label}/ itself. Move it there."
            yield Problem("file-never-loaded", text, file)


def _start_of(path: str, changes: FileChanges) -> bytes:
    changes.note(path)
    with open(path, "rb") as file:
        return file.read(_MOST_BYTES).removeprefix(b"\xef\xbb\xbf")


def _check_file(path: str, shown: str, label: str, changes: FileChanges) -> Iterator[Problem]:
    name = os.path.basename(path).lower()
    extension = os.path.splitext(name)[1]
    if extension not in _CONFIG_EXTENSIONS or not os.path.isfile(path) or _is_same_file(path, FILE_NAME):
        return
    start = _start_of(path, changes)
    fix = f"If Hookline should not read it, start its name with _. Otherwise move its content to {label}/{FILE_NAME}"
    has_config_name = name.partition(".")[0] in _CONFIG_STEMS
    if (has_config_name or extension == ".toml") and re.search(_CONFIG_TABLE, start):
        yield Problem("stray-config", f"{shown} has rules or packs, but Hookline reads only {FILE_NAME}. {fix}", path)
    elif has_config_name and re.search(_RULES_IN_OTHER_FORMATS, start):
        text = f"{shown} looks like a config, but Hookline reads only {FILE_NAME}. {fix}, as TOML."
        yield Problem("file-never-loaded", text, path)


def _is_same_file(path: str, sibling_name: str) -> bool:
    """On a file system that ignores case, Config.toml is config.toml. A link can make two names one file too."""
    sibling = os.path.join(os.path.dirname(path), sibling_name)
    return os.path.exists(sibling) and os.path.samefile(path, sibling)
