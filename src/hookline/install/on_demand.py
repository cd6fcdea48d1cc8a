"""Which of the events that are registered only on demand a project has hooks for. No hook is run to find that out."""

from pathlib import Path

from hookline.hooks.script_files import SCRIPTS_FOLDER, event_for_folder
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName


def used_in(hooks_folder: Path) -> set[EventName]:
    with_scripts = {event_for_folder(folder.name) for folder in (hooks_folder / SCRIPTS_FOLDER).glob("*")}
    files = [*hooks_folder.glob("config*.toml"), *hooks_folder.glob("*.py")]
    text = b"\n".join(file.read_bytes() for file in files if file.is_file())
    return {event for event in ON_DEMAND_EVENTS if event in with_scripts or event.encode() in text}
