"""The settings of Claude Code."""

import os
from collections.abc import Iterator

from hookline.base import paths
from hookline.base.problems import Problem
from hookline.hosts import settings_file
from hookline.hosts.base import Json, dig
from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.managed import Managed
from hookline.hosts.settings.switches import (
    ENVIRONMENT,
    Switch,
    hookline_variable,
    is_set,
    is_true,
    managed_locks,
)

MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/etc/claude-code/managed-settings.d",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.d",
)
# The types of the keys that are most often edited by hand. One value of a wrong type makes Claude ignore the file.
KEY_TYPES = {
    "cleanupPeriodDays": int,
    "enabledPlugins": dict,
    "env": dict,
    "includeCoAuthoredBy": bool,
    "model": str,
    "permissions": dict,
    "permissions.allow": list,
    "permissions.ask": list,
    "permissions.deny": list,
    "statusLine": dict,
}
_TYPE_NAMES = {int: "a whole number", dict: "an object", bool: "true or false", str: "a string", list: "a list"}


def layers() -> list[str]:
    return [SETTINGS.user_path(), SETTINGS.file, SETTINGS.local_file, *MANAGED]


def switches() -> list[Switch]:
    outside_project = [ENVIRONMENT, SETTINGS.user_path(), *MANAGED]
    return [
        Switch("disableAllHooks", is_true, layers(), cannot_undo=[SETTINGS.file]),
        Switch("disableAllHooks", is_true, MANAGED, installs=["managed"]),
        *managed_locks(MANAGED),
        Switch("env.CLAUDE_CODE_SIMPLE", is_set, outside_project),  # the same as --bare
        Switch("env.CLAUDE_CODE_SAFE_MODE", is_set, outside_project),
        hookline_variable(layers()),
    ]


def faults(settings: Json) -> Iterator[Problem]:
    yield from dialect.faults(settings)
    for key, expected in KEY_TYPES.items():
        value = dig(settings, *key.split("."))
        if value is not None and not isinstance(value, expected):
            text = f'"{key}" is not {_TYPE_NAMES[expected]}, so Claude Code ignores the whole file. Correct it.'
            yield Problem("settings-invalid", text)


def trusted(project_dir: str | None, file: str) -> bool | None:
    """Never False, because in headless mode Claude runs hooks without asking."""
    if not project_dir:
        return None
    state_file = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or paths.home(), ".claude.json")
    projects = dig(settings_file.read(state_file), "projects")
    if any(dig(projects, folder, "hasTrustDialogAccepted") for folder in settings_file.upwards(project_dir)):
        return True
    return None


SETTINGS = Settings(
    file=".claude/settings.json",
    user_file=".claude/settings.json",
    managed=Managed(
        {"Linux": "/etc/claude-code", "macOS": "/Library/Application Support/ClaudeCode"},
        "managed-settings.d/hookline.json",
    ),
    # Started in a subfolder, Claude loads only this one. It runs a command once, however often it is listed.
    local_file=".claude/settings.local.json",
    moved_by={"CLAUDE_CONFIG_DIR": ".claude"},
    layers=layers,
    switches=switches,
    also_reads=("~/.claude/remote-settings.json", "C:/Program Files/ClaudeCode"),
    handler=dialect.fail_closed_handler,
    programs=("claude",),
    next_steps="accept the folder trust dialog, if it shows one; no hook runs before that.",
    start='"${CLAUDE_PROJECT_DIR:-.}"',  # the hook's own folder follows the agent's `cd`
    trusted=trusted,
    anchor='"$CLAUDE_PROJECT_DIR"',
    chokes_on=("comment", "trailing comma", "BOM"),
    faults=faults,
)
