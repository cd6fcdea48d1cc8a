"""Find the hooks of Trellis that an agent runs. Where one runs, the pack's hook for the same job sends nothing.

This is decided at each call, because `trellis update` can register a script again at any time.
"""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from hookline import Event
from hookline.packs.tasks import files, trellis_version
from hookline.packs.tasks.workspace import TRELLIS_FOLDER, Workspace

OVERVIEW, HINT, SUBAGENT, BRIDGE, SPECS = (
    "tasks.overview",
    "tasks.hint",
    "tasks.subagent",
    "tasks.bridge",
    "tasks.specs",
)
HASHES_FILE = f"{TRELLIS_FOLDER}/.template-hashes.json"
CONFIG_FILE = ".hookline/config.toml"
# Where Trellis registers its scripts with each agent, or where people move those entries.
SETTINGS_FILES = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "codex": (".codex/hooks.json",),
    "copilot": (".github/hooks/trellis.json",),
    "cursor": (".cursor/hooks.json",),
    "gemini": (".gemini/settings.json",),
}
# The agent loads every file in these folders, so there is no entry to unregister.
PLUGIN_FOLDERS = {"opencode": (".opencode/plugins", ".opencode/plugin")}
# From a part of the name of a Trellis script to the hook of this pack that replaces the script.
_REPLACEMENT_HOOKS = {
    "session-start": OVERVIEW,
    "workflow-state": HINT,
    "subagent-context": SUBAGENT,
    "shell-session": BRIDGE,
    "spec-context": SPECS,
}
_SCRIPT_PATH = r"\.[\w-]+/(?:[\w-]+/)?hooks/[\w.-]+\.py"  # such as .claude/hooks/session-start.py
_SETTINGS_WITH_COMMENTS = ".gemini/settings.json"  # the other agents ignore a file that has comments
_STRING_OR_COMMENT = r'(?P<string>"(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/'


class Script(NamedTuple):
    path: str  # relative to the project
    hook_name: str  # the hook of this pack that does the same job


def is_left_to_trellis(event: Event, workspace: Workspace, hook_name: str) -> bool:
    if workspace.name != TRELLIS_FOLDER:
        return False
    if not trellis_version.is_served(workspace):
        return True
    root = event.project_dir
    running = [*registered(root, event.host), *plugins(root, event.host), *imported(root)]
    return any(script.hook_name == hook_name and os.path.isfile(os.path.join(root, script.path)) for script in running)


def registered(root: str, host: str) -> list[Script]:
    """The scripts in an agent's settings."""
    paths: list[str] = []
    for name in SETTINGS_FILES.get(host, ()):
        paths += _paths_in_settings(os.path.join(root, name))
    return identify(root, paths)


def plugins(root: str, host: str) -> list[Script]:
    paths = []
    for folder in PLUGIN_FOLDERS.get(host, ()):
        names = files.list_folder(os.path.join(root, folder)).files
        paths += [f"{folder}/{name}" for name in names if name.endswith((".js", ".ts"))]
    return identify(root, paths)


def imported(root: str) -> list[Script]:
    """The scripts that `hookline import` has moved into the config."""
    return identify(root, _paths_in_config(os.path.join(root, CONFIG_FILE)))


@files.cache_until_changed
def _paths_in_settings(path: str) -> list[str]:
    """Only under "hooks", because the file's permissions may name the scripts too."""
    text = files.read_or_empty(path)
    if ".py" not in text:
        return []
    if files.short_name(path) == _SETTINGS_WITH_COMMENTS:
        text = re.sub(_STRING_OR_COMMENT, lambda match: match["string"] or "", text)
    try:
        return script_paths(json.dumps(json.loads(text)["hooks"]))
    except (ValueError, LookupError, TypeError):
        return []


@files.cache_until_changed
def _paths_in_config(path: str) -> list[str]:
    _, _, imported_hooks = files.read_or_empty(path).partition("[[imported]]")
    commands = [line for line in imported_hooks.split("\n") if line.startswith("command") and ".py" in line]
    return [path for command in commands for path in script_paths(command)]


def script_paths(text: str) -> list[str]:
    """The paths in a command that look like hook scripts."""
    return re.findall(_SCRIPT_PATH, re.sub(r"\\+", "/", text))


def runs_only(command: str, script_path: str) -> bool:
    """Whether a command starts the script and then does nothing more. It may find the project's folder first."""
    before, _, after = command.replace("\\", "/").rpartition(script_path)
    other_commands = re.sub(r"^\s*cd\s[^;&|]*&&", "", re.sub(r"\$\([^)]*\)", "", before))
    return not re.search("[;&|]", other_commands) and not after.strip("\"' ")


def identify(root: str, paths: list[str]) -> list[Script]:
    """Those that are Trellis's. A project's own script is not, even if it has a similar name."""
    scripts = []
    for path in dict.fromkeys(paths):
        for name_part, hook_name in _REPLACEMENT_HOOKS.items():
            if name_part in os.path.basename(path) and _is_from_trellis(root, path):
                scripts.append(Script(path, hook_name))
    return scripts


def _is_from_trellis(root: str, path: str) -> bool:
    return path in recorded_hashes(root) or "trellis" in files.read_or_empty(os.path.join(root, path)).lower()


def recorded_hashes(root: str) -> dict[str, str]:
    """The SHA-256 hash that Trellis recorded for each file when it wrote the file."""
    return _read_hashes(os.path.join(root, HASHES_FILE))


@files.cache_until_changed
def _read_hashes(path: str) -> dict[str, str]:
    try:
        recorded = json.loads(files.read_or_empty(path))
    except ValueError:
        return {}
    if isinstance(recorded, dict) and "hashes" in recorded:
        recorded = recorded["hashes"]
    if not isinstance(recorded, dict):
        return {}
    return {name.replace("\\", "/"): str(digest) for name, digest in recorded.items()}
