"""The settings of Qwen Code."""

import os

from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.managed import Managed, Pin
from hookline.hosts.settings.switches import ALL_INSTALLS, ENVIRONMENT, Switch, hookline_variable, is_set, is_true

TRUST_FILE = ".qwen/trustedFolders.json"
SYSTEM_FOLDERS = {"Linux": "/etc/qwen-code", "macOS": "/Library/Application Support/QwenCode"}


def layers() -> list[str]:
    return dialect.gemini_layers(SETTINGS, "QWEN_CODE", tuple(SYSTEM_FOLDERS.values()))


def switches() -> list[Switch]:
    with_variables = [*layers(), *dialect.gemini_env_files(SETTINGS)]
    table = [
        Switch("disableAllHooks", is_true, layers(), installs=ALL_INSTALLS),
        Switch(
            "env.QWEN_CODE_SIMPLE", is_set, [*with_variables, ENVIRONMENT], installs=ALL_INSTALLS
        ),  # the same as --bare
        Switch("env.QWEN_CODE_SAFE_MODE", is_set, [*with_variables, ENVIRONMENT], installs=ALL_INSTALLS),
        hookline_variable(with_variables),
    ]
    if not os.environ.get("QWEN_HOME"):  # Qwen then looks for it in these files, and Hookline does not
        files = [SETTINGS.in_home(".env"), SETTINGS.in_home(".qwen/.env")]
        advice = "Set the variable in your shell too, and run `hookline init --user` again."
        table.append(Switch("env.QWEN_HOME", bool, files, installs=["user"], advice=advice))
    return table


def trusted(project_dir: str | None, file: str) -> bool | None:
    if not project_dir or not dialect.gemini_folder_trust(SETTINGS, default=False):
        return None
    return dialect.gemini_trusts(project_dir, SETTINGS.in_home(TRUST_FILE))


SETTINGS = Settings(
    file=".qwen/settings.json",
    user_file=".qwen/settings.json",
    managed=Managed(SYSTEM_FOLDERS, "settings.json", [Pin("settings.json", "disableAllHooks", False)]),
    moved_by={"QWEN_CODE_TRUSTED_FOLDERS_PATH": TRUST_FILE, "QWEN_HOME": ".qwen"},
    layers=layers,
    switches=switches,
    trusted=trusted,
    also_reads=(f"~/{TRUST_FILE}", "C:/ProgramData/qwen-code"),
    handler=dialect.handler,
    windows_shells=("powershell", "cmd"),
    programs=("qwen",),
    next_steps="start `qwen` in the project's root, and trust the folder if it asks. "
    "In a subfolder it loads no project hooks.",
    timeout_unit="either",  # from 1,000 up, milliseconds
    chokes_on=("trailing comma", "BOM"),
    faults=dialect.faults,
)
