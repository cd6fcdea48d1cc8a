"""Find and read a cxas project: a folder with a gecx-config.json, and the apps in it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hookline import HooklineError
from hookline.packs.cxas import CONFIG
from hookline.shell import Command

MANIFESTS = ("app.json", "app.yaml")


class Project(NamedTuple):
    folder: Path
    app_dir: Path
    resource: str  # projects/P/locations/L/apps/ID, or empty if the app has not been deployed
    display_name: str

    def apps(self) -> list[Path]:
        """`app_dir` is either one app (the flat layout) or a folder of apps (the nested layout)."""
        if is_app(self.app_dir):
            return [self.app_dir]
        return sorted(folder for folder in self.app_dir.glob("[!.]*") if is_app(folder))

    def main_app(self) -> Path | None:
        """The only app, or else the one that is named after the project's display name."""
        apps = self.apps()
        if len(apps) == 1:
            return apps[0]
        folder_name = self.display_name.replace(" ", "_")
        return next((app for app in apps if app.name == folder_name), None)


def is_app(folder: Path) -> bool:
    return any((folder / name).is_file() for name in MANIFESTS)


def load(folder: Path) -> Project:
    file = folder / CONFIG
    try:
        config = json.loads(file.read_bytes())
    except ValueError as error:
        raise HooklineError(f"{file} is not a valid JSON object: {error}") from None
    if not isinstance(config, dict):
        raise HooklineError(f"{file} is not a valid JSON object.")
    app_dir = folder / str(config.get("app_dir") or "cxas_app").replace("\\", "/")
    return Project(folder.resolve(), app_dir.resolve(), _resource(config, file), str(config.get("app_name") or ""))


def _resource(config: dict[str, Any], file: Path) -> str:
    """`deployed_app_id` is either the app's full resource name or only its id."""
    app_id = str(config.get("deployed_app_id") or "").strip()
    if not app_id or "/" in app_id:
        return app_id
    if not config.get("gcp_project_id"):
        raise HooklineError(f"{file} has no gcp_project_id")
    location = config.get("location") or "us"
    return f"projects/{config['gcp_project_id']}/locations/{location}/apps/{app_id}"


def load_all(workspace: str) -> list[Project]:
    return [load(folder) for folder in _project_folders(Path(workspace))]


def for_command(workspace: str, command: Command, folder: Path | None) -> Project | None:
    """The project of a cxas command that works on `folder`."""
    return find(workspace, [folder, command.cwd], os.environ | dict(command.env))


def find(workspace: str, starts: Iterable[str | Path | None], env: Mapping[str, str]) -> Project | None:
    """The project that contains one of `starts`, or else the one that SCRAPI's own scripts would choose."""
    root = Path(workspace)
    chosen_name = env.get("GECX_PROJECT")
    for start in filter(None, starts):
        folder = _enclosing_project_folder(Path(start).resolve(), root)
        if folder == root and chosen_name:  # the variable wins over a project at the root
            continue
        if folder:
            return load(folder)
    if chosen_name:
        if not _is_project(root / chosen_name):
            raise HooklineError(f"GECX_PROJECT is {chosen_name}, which has no {CONFIG}")
        return load(root / chosen_name)
    return _default_project(root)


def find_as_the_skill_does(workspace: str, cwd: str | None, env: Mapping[str, str]) -> Project | None:
    """For the skill's Python scripts, GECX_PROJECT and .active-project come before the working folder."""
    if env.get("GECX_PROJECT"):
        return find(workspace, [], env)
    return find(workspace, [_active_folder(Path(workspace)), cwd], env)


def _enclosing_project_folder(start: Path, root: Path) -> Path | None:
    for folder in start, *start.parents:
        if _is_project(folder):
            return folder
        if folder == root:
            break
    return None


def _default_project(root: Path) -> Project | None:
    """The project at the root, or else the one that .active-project names, or else the only one."""
    if _is_project(root):
        return load(root)
    active = _active_folder(root)
    if active:
        return load(active)
    folders = _project_folders(root)
    if len(folders) == 1:
        return load(folders[0])
    return None


def _active_folder(root: Path) -> Path | None:
    pointer = root / ".active-project"
    if not pointer.is_file():
        return None
    name = pointer.read_text("utf-8-sig").strip()
    if name and _is_project(root / name):
        return root / name
    return None


def _project_folders(root: Path) -> list[Path]:
    configs = [*root.glob(CONFIG), *sorted(root.glob(f"*/{CONFIG}"))]
    return [config.parent for config in configs]


def _is_project(folder: Path) -> bool:
    return (folder / CONFIG).is_file()
