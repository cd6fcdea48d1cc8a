"""The settings of Factory's Droid."""

from hookline.hosts import settings_file
from hookline.hosts.base import dig
from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.managed import Managed
from hookline.hosts.settings.switches import Switch, is_true

# Beside settings.json. An event that is in the first of these that exists takes the place of the same event there.
HOOKS_FILES = ("hooks.json", "hooks/hooks.json")
SYSTEM_FOLDERS = {"Linux": "/etc/factory", "macOS": "/Library/Application Support/Factory"}
MANAGED = tuple(f"{folder}/settings.json" for folder in SYSTEM_FOLDERS.values())


def _folders() -> list[str]:
    return [SETTINGS.in_home(".factory"), ".factory"]


def _settings_files() -> list[str]:
    return [*(f"{folder}/settings.json" for folder in _folders()), *MANAGED]


def _hooks_files() -> list[str]:
    return [f"{folder}/{name}" for folder in _folders() for name in reversed(HOOKS_FILES)]


def layers() -> list[str]:
    return [*_hooks_files(), *_settings_files()]


def switches() -> list[Switch]:
    files = layers()
    return [
        Switch("hooksDisabled", is_true, files, also=["hooks.hooksDisabled"], cannot_undo=files),
        Switch("allowManagedHooksOnly", is_true, MANAGED),
    ]


def trusted(project_dir: str | None, file: str) -> bool | None:
    """Never False, because `droid exec` runs hooks without asking."""
    listed = dig(settings_file.read(SETTINGS.user_path()), "trustedFolders") or ()
    if project_dir and any(folder in listed for folder in settings_file.upwards(project_dir)):
        return True
    return None


SETTINGS = Settings(
    file=".factory/settings.json",
    user_file=".factory/settings.json",
    managed=Managed(SYSTEM_FOLDERS, "settings.json"),
    overridden_by=HOOKS_FILES,
    moved_by={"FACTORY_HOME_OVERRIDE": ""},
    layers=layers,
    switches=switches,
    handler=dialect.handler,
    windows_shells=("powershell", "cmd"),
    programs=("droid",),
    next_steps="trust the folder if it asks; no hook runs before that.",
    trusted=trusted,
    anchor='"$FACTORY_PROJECT_DIR"',
    chokes_on=("trailing comma", "BOM"),
    faults=dialect.ungrouped_entries,
)
