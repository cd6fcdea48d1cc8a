"""The settings of Claude Code."""

from hookline.hosts import settings_file
from hookline.hosts.base import dig
from hookline.hosts.settings import Settings, dialect


def trusted(project_dir: str | None, file: str) -> bool | None:
    """Never False, because in headless mode Claude runs hooks without asking."""
    if not project_dir:
        return None
    projects = dig(settings_file.read("~/.claude.json"), "projects")
    if any(dig(projects, folder, "hasTrustDialogAccepted") for folder in settings_file.upwards(project_dir)):
        return True
    return None


SETTINGS = Settings(
    file=".claude/settings.json",
    user_file=".claude/settings.json",
    # Started in a subfolder, Claude loads only this one. It runs a command once, however often it is listed.
    local_file=".claude/settings.local.json",
    handler=dialect.fail_closed_handler,
    programs=("claude",),
    next_steps="accept the folder trust dialog, if it shows one; no hook runs before that.",
    start='"${CLAUDE_PROJECT_DIR:-.}"',  # the hook's own folder follows the agent's `cd`
    trusted=trusted,
    anchor='"$CLAUDE_PROJECT_DIR"',
    chokes_on=("comment", "trailing comma", "BOM"),
    faults=dialect.faults,
)
