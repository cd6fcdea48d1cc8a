"""The settings of Pi."""

import os
from fnmatch import fnmatchcase
from functools import partial

from hookline.hosts import plugins, settings_file
from hookline.hosts.base import dig
from hookline.hosts.settings import Settings
from hookline.hosts.settings.switches import Switch

PROJECT_SETTINGS = ".pi/settings.json"
USER_SETTINGS = ".pi/agent/settings.json"
TRUST_FILE = ".pi/agent/trust.json"


def layers() -> list[str]:
    return [SETTINGS.in_home(USER_SETTINGS), PROJECT_SETTINGS]


def excludes(plugin: str, patterns: object) -> bool | None:
    """Whether a list of extensions leaves this one out. -PATH beats +PATH, which beats !GLOB."""
    if not isinstance(patterns, list):
        return None
    name = os.path.basename(plugin)
    signs = set()
    for pattern in map(str, patterns):
        sign, path = pattern[:1], pattern[1:]
        is_glob_match = sign == "!" and (fnmatchcase(name, path) or fnmatchcase(f"extensions/{name}", path))
        if is_glob_match or path.endswith(f"extensions/{name}"):
            signs.add(sign)
    return "-" in signs or ("!" in signs and "+" not in signs)


def switches() -> list[Switch]:
    user_settings, project_settings = layers()
    switch = partial(Switch, "extensions", advice="Remove what leaves Hookline out, or turn it on in `pi config`.")
    return [
        switch(partial(excludes, SETTINGS.file), [project_settings], installs=["project"]),
        switch(partial(excludes, SETTINGS.user_file), [user_settings], installs=["user"]),
    ]


def trusted(project_dir: str | None, file: str) -> bool | None:
    """The decision for the nearest folder counts. Without one, a headless Pi skips the project's extensions."""
    if not project_dir:
        return None
    decisions = settings_file.read(SETTINGS.in_home(TRUST_FILE))
    for folder in settings_file.upwards(os.path.realpath(project_dir)):
        decision = dig(decisions, folder)
        if isinstance(decision, bool):
            return decision
    return bool(dig(settings_file.read(SETTINGS.in_home(USER_SETTINGS)), "defaultProjectTrust") == "always")


SETTINGS = Settings(
    file=".pi/extensions/hookline.js",
    user_file=".pi/agent/extensions/hookline-user.js",
    moved_by={"PI_CODING_AGENT_DIR": ".pi/agent"},
    plugin=partial(plugins.text, "pi.js"),
    layers=layers,
    switches=switches,
    trusted=trusted,
    also_reads=(f"~/{TRUST_FILE}",),
    programs=(),  # `pi` is also a program that prints the number
    finds_root=False,
    marks=(".pi",),
    next_steps="start `pi` in the project's root, and trust the folder. In a subfolder it loads no project hooks.",
)
