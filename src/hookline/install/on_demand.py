"""Which of the events that are registered only on demand a project has hooks for. No hook is run to find that out."""

import tomllib
from pathlib import Path

from hookline.base.file_changes import FileChanges
from hookline.config.values import Config
from hookline.engine.sources import PROJECT_FOLDER, SHARED_FOLDER
from hookline.hooks.script_files import SCRIPTS_FOLDER, event_for_folder
from hookline.hosts.base import Host
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName
from hookline.policy.packages import find_packages


def used_in(hooks_folder: Path) -> set[EventName]:
    return {event for folder in _with_included(hooks_folder) for event in _used_in_folder(folder)}


def used_by_packs(hooks_folder: Path, host: Host, config: Config) -> set[EventName]:
    """`readonly` answers the permission requests of an agent that takes no allow before the call.

    `config` is as `init` is about to write it.
    """
    files = [file for folder in _with_included(hooks_folder) for file in folder.glob("config*.toml")]
    is_on = "readonly" in config.packs or any(file.is_file() and _has_pack(file, "readonly") for file in files)
    if is_on and not host.allows:
        return {"permission-request"}
    return set()


def _has_pack(config_file: Path, name: str) -> bool:
    try:
        packs = tomllib.loads(config_file.read_text("utf-8-sig")).get("packs")
    except ValueError:  # it is reported when the config is loaded
        return False
    return isinstance(packs, dict) and name in packs


def _with_included(hooks_folder: Path) -> list[Path]:
    """The hooks of the project's packages and shared policies count too."""
    folders = [hooks_folder]
    if hooks_folder.name == PROJECT_FOLDER:
        packages = find_packages(str(hooks_folder.parent), FileChanges())
        folders += [Path(package, PROJECT_FOLDER) for package in packages]
        folders += [policy for folder in folders for policy in (folder / SHARED_FOLDER).glob("*/")]
    return folders


def _used_in_folder(hooks_folder: Path) -> set[EventName]:
    with_scripts = {event_for_folder(folder.name) for folder in (hooks_folder / SCRIPTS_FOLDER).glob("*")}
    files = [*hooks_folder.glob("config*.toml"), *hooks_folder.glob("*.py")]
    text = b"\n".join(file.read_bytes() for file in files if file.is_file())
    return {event for event in ON_DEMAND_EVENTS if event in with_scripts or event.encode() in text}
