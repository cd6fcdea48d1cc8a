"""The settings of GitHub Copilot CLI."""

from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts import settings_file
from hookline.hosts.base import TIMEOUT, Json, dig
from hookline.hosts.settings import Settings
from hookline.hosts.settings.managed import Managed
from hookline.hosts.settings.switches import Switch, is_true, managed_locks

STATE_FILE = ".copilot/config.json"
MANAGED = (
    "/etc/github-copilot/managed-settings.json",
    "/Library/Application Support/GitHubCopilot/managed-settings.json",
)
PROJECT_FILES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
)


def _user_files() -> list[str]:
    return [SETTINGS.in_home(".copilot/settings.json"), SETTINGS.in_home(STATE_FILE)]


def layers() -> list[str]:
    return [*_user_files(), *PROJECT_FILES, *MANAGED]


def switches() -> list[Switch]:
    return [
        Switch("disableAllHooks", is_true, PROJECT_FILES),
        *managed_locks(MANAGED),
        # Its manual says that this turns hooks off. The version that the tests run does not obey it.
        Switch("disableAllHooks", is_true, _user_files(), only_when="in the versions that obey this setting"),
        # The list holds hashes of entries, in a format that is not published.
        Switch("disabledHooks", bool, _user_files(), only_when="if they are in this list"),
    ]


def faults(settings: Json) -> Iterator[Problem]:
    if settings.get("disableAllHooks") is True:
        yield Problem("settings-invalid", '"disableAllHooks" is true, so no hook in this file runs. Remove it.')


def trusted(project_dir: str | None, file: str) -> bool:
    listed = dig(settings_file.read(SETTINGS.in_home(STATE_FILE)), "trustedFolders") or ()
    return not project_dir or any(folder in listed for folder in settings_file.upwards(project_dir))


SETTINGS = Settings(
    file=".github/hooks/hookline.json",
    user_file=".copilot/hooks/hookline.json",
    managed=Managed({"Linux": "/etc/github-copilot", "macOS": "/etc/github-copilot"}, "policy.d/hookline.json"),
    moved_by={"COPILOT_HOME": ".copilot"},
    layers=layers,
    switches=switches,
    faults=faults,
    also_reads=(".github/hooks", "~/.copilot/hooks", "/etc/github-copilot/policy.d"),
    handler=lambda native, command: {"type": "command", "bash": command, "timeoutSec": TIMEOUT},
    windows_key="powershell",
    programs=("copilot",),
    marks=(".github/hooks", ".copilot"),
    next_steps="trust the folder. Until then `copilot -p` silently skips a project's hooks.",
    grouped=False,
    required={"version": 1},
    user_start='"${COPILOT_PROJECT_DIR:-.}"',
    trusted=trusted,
    chokes_on=("comment", "trailing comma", "BOM"),
)
