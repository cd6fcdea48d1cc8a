"""The settings of Claude Code."""

import os

from hookline.base import paths
from hookline.hosts import settings_file
from hookline.hosts.base import dig
from hookline.hosts.settings import Settings, dialect

MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/etc/claude-code/managed-settings.d",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.d",
)


def layers() -> list[str]:
    return [SETTINGS.user_path(), SETTINGS.file, SETTINGS.local_file, *MANAGED]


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
    # Started in a subfolder, Claude loads only this one. It runs a command once, however often it is listed.
    local_file=".claude/settings.local.json",
    moved_by={"CLAUDE_CONFIG_DIR": ".claude"},
    layers=layers,
    also_reads=("~/.claude/remote-settings.json",),
    handler=dialect.fail_closed_handler,
    programs=("claude",),
    next_steps="accept the folder trust dialog, if it shows one; no hook runs before that.",
    start='"${CLAUDE_PROJECT_DIR:-.}"',  # the hook's own folder follows the agent's `cd`
    trusted=trusted,
    anchor='"$CLAUDE_PROJECT_DIR"',
    chokes_on=("comment", "trailing comma", "BOM"),
    faults=dialect.faults,
)
