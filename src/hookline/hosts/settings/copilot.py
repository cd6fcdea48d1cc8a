"""The settings of GitHub Copilot CLI."""

from hookline.hosts import settings_file
from hookline.hosts.base import TIMEOUT, dig
from hookline.hosts.settings import Settings


def trusted(project_dir: str | None, file: str) -> bool:
    listed = dig(settings_file.read("~/.copilot/config.json"), "trustedFolders") or ()
    return not project_dir or any(folder in listed for folder in settings_file.upwards(project_dir))


SETTINGS = Settings(
    file=".github/hooks/hookline.json",
    user_file=".copilot/hooks/hookline.json",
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
