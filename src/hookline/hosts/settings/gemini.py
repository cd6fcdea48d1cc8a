"""The settings of Gemini CLI."""

import os
from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts import settings_file
from hookline.hosts.base import TIMEOUT, Json, dig
from hookline.hosts.settings import Settings, dialect

TRUST_FILE = ".gemini/trustedFolders.json"


def layers() -> list[str]:
    return dialect.gemini_layers(SETTINGS, "GEMINI_CLI", ("/etc/gemini-cli", "/Library/Application Support/GeminiCli"))


def faults(settings: Json) -> Iterator[Problem]:
    for keys in ("hooksConfig", "enabled"), ("tools", "enableHooks"), ("hooks", "enabled"):
        if dig(settings, *keys) is False:
            yield Problem("settings-invalid", f"{'.'.join(keys)} is false, so no hook runs. Remove it.")
    if "hookline" in (dig(settings, "hooksConfig", "disabled") or ()):
        yield Problem("settings-invalid", 'hooksConfig.disabled lists "hookline". Remove it.')


def trusted(project_dir: str | None, file: str) -> bool:
    asks = dig(settings_file.read(SETTINGS.user_path()), "security", "folderTrust", "enabled") is not False
    if not (project_dir and asks) or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    listed = settings_file.read(SETTINGS.in_home(TRUST_FILE)) or {}
    levels = {}
    for path, level in listed.items():
        folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
        levels[folder] = level
    for folder in settings_file.upwards(project_dir):
        if levels.get(folder):  # the nearest folder that is listed decides
            return levels[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


SETTINGS = Settings(
    file=".gemini/settings.json",
    user_file=".gemini/settings.json",
    moved_by={"GEMINI_CLI_TRUSTED_FOLDERS_PATH": TRUST_FILE, "GEMINI_CLI_HOME": ""},
    layers=layers,
    also_reads=(f"~/{TRUST_FILE}",),
    handler=lambda native, command: {
        "name": "hookline",
        "type": "command",
        "command": command,
        "timeout": TIMEOUT * 1000,
    },
    programs=("gemini",),
    next_steps="trust the folder, and start `gemini` in the project's root. "
    "In a subfolder, or with --skip-trust, it loads no project hooks.",
    trusted=trusted,
    timeout_unit="milliseconds",
    chokes_on=("trailing comma", "BOM"),
    faults=faults,
)
