"""The settings of Gemini CLI."""

import os
from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts.base import TIMEOUT, Json, dig
from hookline.hosts.registration import MANAGED_LAUNCHER
from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.managed import Managed, Pin
from hookline.hosts.settings.switches import ALL_INSTALLS, ENVIRONMENT, Switch, hookline_variable, is_false, lists

TRUST_FILE = ".gemini/trustedFolders.json"
SYSTEM_FOLDERS = {"Linux": "/etc/gemini-cli", "macOS": "/Library/Application Support/GeminiCli"}


def layers() -> list[str]:
    return dialect.gemini_layers(SETTINGS, "GEMINI_CLI", tuple(SYSTEM_FOLDERS.values()))


def switches() -> list[Switch]:
    files = layers()
    return [
        Switch("hooksConfig.enabled", is_false, files, installs=ALL_INSTALLS),
        # The lists are added together.
        Switch("hooksConfig.disabled", lists("hookline"), files, cannot_undo=files),
        Switch("hooksConfig.disabled", lists("hookline-managed"), files, cannot_undo=files, installs=["managed"]),
        Switch("tools.enableHooks", is_false, files, also=["hooks.enabled"], only_when="in its older versions"),
        Switch("env.GEMINI_RESTRICTED_MODE", lambda value: value == "true", [ENVIRONMENT], installs=ALL_INSTALLS),
        Switch("env.GEMINI_CLI_TRUST_WORKSPACE", lambda value: value == "false", [ENVIRONMENT], installs=ALL_INSTALLS),
        hookline_variable(dialect.gemini_env_files(SETTINGS)),
    ]


def handler(native: str, command: str) -> Json:
    """A managed entry has a name of its own, so that it stays on when a project's entries are disabled by name."""
    name = "hookline-managed" if MANAGED_LAUNCHER in command else "hookline"
    return {"name": name, "type": "command", "command": command, "timeout": TIMEOUT * 1000}


def faults(settings: Json) -> Iterator[Problem]:
    if dig(settings, "hooksConfig", "enabled") is False:
        yield Problem("hooks-disabled", "hooksConfig.enabled is false, so no hook runs. Remove it.")
    if lists("hookline")(dig(settings, "hooksConfig", "disabled")):
        yield Problem("hooks-disabled", 'hooksConfig.disabled lists "hookline". Remove it.')


def trusted(project_dir: str | None, file: str) -> bool:
    if not project_dir or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    if not dialect.gemini_folder_trust(SETTINGS, default=True):
        return True
    return dialect.gemini_trusts(project_dir, SETTINGS.in_home(TRUST_FILE))


SETTINGS = Settings(
    file=".gemini/settings.json",
    user_file=".gemini/settings.json",
    managed=Managed(SYSTEM_FOLDERS, "settings.json", [Pin("settings.json", "hooksConfig.enabled", True)]),
    moved_by={"GEMINI_CLI_TRUSTED_FOLDERS_PATH": TRUST_FILE, "GEMINI_CLI_HOME": ""},
    layers=layers,
    switches=switches,
    also_reads=(f"~/{TRUST_FILE}", "C:/ProgramData/gemini-cli"),
    handler=handler,
    programs=("gemini",),
    next_steps="trust the folder, and start `gemini` in the project's root. "
    "In a subfolder, or with --skip-trust, it loads no project hooks.",
    trusted=trusted,
    timeout_unit="milliseconds",
    chokes_on=("trailing comma", "BOM"),
    faults=faults,
)
