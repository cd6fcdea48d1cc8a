"""Whether a project has hooks for the event that agents send many times for each response.

Its entry would slow every response, so `init` writes it only where it is used. No hook is run to find that out.
"""

from pathlib import Path

from hookline.hooks.script_files import SCRIPTS_FOLDER, event_for_folder
from hookline.model.event_types import ON_DEMAND_EVENT


def is_used_in(hooks_folder: Path) -> bool:
    if any(event_for_folder(folder.name) == ON_DEMAND_EVENT for folder in (hooks_folder / SCRIPTS_FOLDER).glob("*")):
        return True
    files = [*hooks_folder.glob("config*.toml"), *hooks_folder.glob("*.py")]
    return any(ON_DEMAND_EVENT.encode() in file.read_bytes() for file in files if file.is_file())
