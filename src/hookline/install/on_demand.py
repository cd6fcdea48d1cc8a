"""Which of the events that are registered only on demand a project has hooks for. No hook is run to find that out."""

from pathlib import Path

from hookline.base.file_changes import FileChanges
from hookline.engine.sources import PROJECT_FOLDER, SHARED_FOLDER
from hookline.hooks.script_files import SCRIPTS_FOLDER, event_for_folder
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName
from hookline.policy.packages import find_packages


def used_in(hooks_folder: Path) -> set[EventName]:
    """The hooks of the project's packages and shared policies count too."""
    folders = [hooks_folder]
    if hooks_folder.name == PROJECT_FOLDER:
        packages = find_packages(str(hooks_folder.parent), FileChanges())
        folders += [Path(package, PROJECT_FOLDER) for package in packages]
        folders += [policy for folder in folders for policy in (folder / SHARED_FOLDER).glob("*/")]
    return {event for folder in folders for event in _used_in_folder(folder)}


def _used_in_folder(hooks_folder: Path) -> set[EventName]:
    with_scripts = {event_for_folder(folder.name) for folder in (hooks_folder / SCRIPTS_FOLDER).glob("*")}
    files = [*hooks_folder.glob("config*.toml"), *hooks_folder.glob("*.py")]
    text = b"\n".join(file.read_bytes() for file in files if file.is_file())
    return {event for event in ON_DEMAND_EVENTS if event in with_scripts or event.encode() in text}
