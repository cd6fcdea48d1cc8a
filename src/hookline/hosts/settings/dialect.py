"""The form of settings that began in Claude Code, and that several other agents have copied."""

import os
from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts import settings_file
from hookline.hosts.base import TIMEOUT, Json, dig
from hookline.hosts.dialect import EVENTS
from hookline.hosts.settings import Settings
from hookline.model import event_types


def handler(native: str, command: str) -> Json:
    return {"type": "command", "command": command, "timeout": TIMEOUT}


def fail_closed_handler(native: str, command: str) -> Json:
    """An entry that also tells the agent to block a tool call if the command itself fails."""
    entry = handler(native, command)
    if native in EVENTS and event_types.EVENTS[EVENTS[native]].fails_closed:
        entry["onFailure"] = "block"
    return entry


def faults(settings: Json) -> Iterator[Problem]:
    if settings.get("disableAllHooks") is True:
        yield Problem("hooks-disabled", '"disableAllHooks" is true, so no hook runs. Remove it.')
    yield from ungrouped_entries(settings)


def ungrouped_entries(settings: Json) -> Iterator[Problem]:
    for native, groups in settings.get("hooks", {}).items():
        if isinstance(groups, list) and not all(isinstance(dig(group, "hooks"), list) for group in groups):
            yield Problem(
                "settings-invalid",
                f'an entry under {native} is not of the form {{"hooks": [...]}}, '
                "so the agent may ignore the whole file. Wrap it in that form.",
            )


def gemini_layers(settings: Settings, variable_prefix: str, system_folders: tuple[str, ...]) -> list[str]:
    """Gemini CLI's order of settings files, which Qwen Code has kept."""
    overrides = [os.path.join(folder, "settings.json") for folder in system_folders]
    moved_overrides = os.environ.get(f"{variable_prefix}_SYSTEM_SETTINGS_PATH")
    if moved_overrides:
        overrides = [os.path.abspath(moved_overrides)]
    defaults = [os.path.join(os.path.dirname(file), "system-defaults.json") for file in overrides]
    moved_defaults = os.environ.get(f"{variable_prefix}_SYSTEM_DEFAULTS_PATH")
    if moved_defaults:
        defaults = [os.path.abspath(moved_defaults)]
    return [*defaults, settings.user_path(), settings.file, *overrides]


def gemini_env_files(settings: Settings) -> list[str]:
    """The .env files that Gemini CLI and Qwen Code look for, the weakest first."""
    own = os.path.join(os.path.dirname(settings.file), ".env")
    return [settings.in_home(".env"), settings.in_home(own), ".env", own]


def gemini_folder_trust(settings: Settings, default: bool) -> bool:
    """Whether the agent asks for trust. A project has no say in that."""
    asks = default
    for file in filter(os.path.isabs, settings.layers()):
        value = dig(settings_file.read(file), "security", "folderTrust", "enabled")
        if isinstance(value, bool):
            asks = value
    return asks


def gemini_trusts(project_dir: str, trust_file: str) -> bool:
    listed = settings_file.read(trust_file)
    if not isinstance(listed, dict):
        return False
    levels = {}
    for path, level in listed.items():
        folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
        levels[folder] = level
    for folder in settings_file.upwards(project_dir):
        if levels.get(folder):  # the nearest folder that is listed decides
            return levels[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False
