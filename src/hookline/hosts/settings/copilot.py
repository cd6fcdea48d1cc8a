"""The settings of GitHub Copilot CLI."""

from hookline.hosts import settings_file
from hookline.hosts.base import TIMEOUT, dig
from hookline.hosts.settings import Settings

STATE_FILE = ".copilot/config.json"
MANAGED = (
    "/etc/github-copilot/managed-settings.json",
    "/Library/Application Support/GitHubCopilot/managed-settings.json",
)


def layers() -> list[str]:
    users = [SETTINGS.in_home(".copilot/settings.json"), SETTINGS.in_home(STATE_FILE)]
    claudes = [".claude/settings.json", ".claude/settings.local.json"]
    return [*users, *claudes, ".github/copilot/settings.json", ".github/copilot/settings.local.json", *MANAGED]


def trusted(project_dir: str | None, file: str) -> bool:
    listed = dig(settings_file.read(SETTINGS.in_home(STATE_FILE)), "trustedFolders") or ()
    return not project_dir or any(folder in listed for folder in settings_file.upwards(project_dir))


SETTINGS = Settings(
    file=".github/hooks/hookline.json",
    user_file=".copilot/hooks/hookline.json",
    moved_by={"COPILOT_HOME": ".copilot"},
    layers=layers,
    also_reads=(".github/hooks", "~/.copilot/hooks", "/etc/github-copilot/policy.d"),
    handler=lambda native, command: {"type": "command", "bash": command, "timeoutSec": TIMEOUT},
    programs=("copilot",),
    marks=(".github/hooks", ".copilot"),
    next_steps="trust the folder. Until then `copilot -p` silently skips a project's hooks.",
    grouped=False,
    required={"version": 1},
    user_start='"${COPILOT_PROJECT_DIR:-.}"',
    trusted=trusted,
    chokes_on=("comment", "trailing comma", "BOM"),
)
