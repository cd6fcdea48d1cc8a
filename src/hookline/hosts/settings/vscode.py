"""The settings of VS Code's Copilot agent. Hookline's entries are those of Copilot CLI."""

import os

from hookline.base import paths
from hookline.hosts.settings import copilot
from hookline.hosts.settings.managed import NOT_MANAGED
from hookline.hosts.settings.switches import Switch, Test, is_false
from hookline.hosts.vscode import USER_FOLDERS


def switches() -> list[Switch]:
    files = [os.path.join(paths.home(), folder, "settings.json") for folder in USER_FOLDERS]
    files.append(".vscode/settings.json")
    return [
        Switch("chat.useHooks", is_false, files),
        Switch("chat.hookFilesLocations", _leaves_out(".github/hooks"), files, installs=["project"]),
        Switch("chat.hookFilesLocations", _leaves_out("~/.copilot/hooks"), files, installs=["user"]),
    ]


def _leaves_out(folder: str) -> Test:
    def test(locations: object) -> bool | None:
        if isinstance(locations, dict):
            return locations.get(folder) is False
        return None

    return test


SETTINGS = copilot.SETTINGS._replace(
    moved_by={},
    managed=NOT_MANAGED,
    layers=tuple,  # or the safety pack would ask about each edit of the editor's settings, in every agent
    switches=switches,
    programs=(),  # most who have `code` or a .vscode/ folder may never use its agent
    marks=tuple(f"{folder}/globalStorage/github.copilot-chat" for folder in USER_FOLDERS),
    next_steps="open the project's root as the workspace, and trust it.",
    trusted=lambda project_dir, file: None,
)
