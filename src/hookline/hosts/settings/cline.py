"""The settings of Cline CLI."""

import os
from functools import partial

from hookline.hosts import plugins, settings_file
from hookline.hosts.settings import Settings
from hookline.hosts.settings.switches import Switch

GLOBAL_SETTINGS = ".cline/data/settings/global-settings.json"


def layers() -> list[str]:
    return [SETTINGS.in_home(GLOBAL_SETTINGS)]


def has_plugin(plugin: str, paths: object) -> bool | None:
    if not isinstance(paths, list):
        return None
    return any(os.path.realpath(str(path)) == os.path.realpath(plugin) for path in paths)


def switches() -> list[Switch]:
    """Cline lists the plugins that are turned off by their whole paths, those of every project in one file."""
    switch = partial(Switch, "disabledPlugins", files=layers(), advice="Remove Hookline's plugin from the list.")
    return [
        switch(partial(has_plugin, _project_plugin()), installs=["project"]),
        switch(partial(has_plugin, SETTINGS.user_path()), installs=["user"]),
    ]


def _project_plugin() -> str:
    """That of the project that the current folder is in."""
    candidates = (os.path.join(folder, SETTINGS.file) for folder in settings_file.upwards(os.getcwd()))
    return next(filter(os.path.exists, candidates), SETTINGS.file)


SETTINGS = Settings(
    file=".cline/plugins/hookline.js",
    user_file=".cline/plugins/hookline-user.js",
    moved_by={"CLINE_GLOBAL_SETTINGS_PATH": GLOBAL_SETTINGS, "CLINE_DATA_DIR": ".cline/data", "CLINE_DIR": ".cline"},
    plugin=partial(plugins.text, "cline.js"),
    layers=layers,
    switches=switches,
    programs=("cline",),
    marks=(".cline",),
    next_steps="",
)
