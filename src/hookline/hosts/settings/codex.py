"""The settings of Codex CLI."""

import json
import os
import re
from collections.abc import Iterator

from hookline.base import git, system
from hookline.base.problems import Problem
from hookline.hosts import settings_file
from hookline.hosts.base import Json, dig
from hookline.hosts.codex import EVENTS
from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.managed import Managed, Pin
from hookline.hosts.settings.switches import ALL_INSTALLS, Switch, hookline_variable, is_false, is_true

SESSION_END_TIMEOUT = 3  # the most seconds that Codex accepts for that event
CONFIG = ".codex/config.toml"
REQUIREMENTS = "/etc/codex/requirements.toml"


def layers() -> list[str]:
    return ["/etc/codex/config.toml", SETTINGS.in_home(CONFIG), CONFIG, "/etc/codex/managed_config.toml", REQUIREMENTS]


def switches() -> list[Switch]:
    return [
        Switch(
            "features.hooks",
            is_false,
            layers(),
            also=("features.codex_hooks", "feature_requirements.hooks"),
            installs=ALL_INSTALLS,
        ),
        Switch("allow_managed_hooks_only", is_true, [REQUIREMENTS]),
        hookline_variable([SETTINGS.in_home(".codex/.env")]),
        *_profile_switches(),
    ]


def _profile_switches() -> Iterator[Switch]:
    """A profile is a file NAME.config.toml. In older versions it is a table, which `profile` can select for good."""
    config_file = SETTINGS.in_home(CONFIG)
    for file in settings_file.in_folder(os.path.dirname(config_file), ".config.toml"):
        name = os.path.basename(file).removesuffix(".config.toml")
        yield Switch("features.hooks", is_false, [file], only_when=f"when it is started with `--profile {name}`")
    config = settings_file.read(config_file)
    profiles = dig(config, "profiles")
    for name in profiles if isinstance(profiles, dict) else ():
        switch = Switch(f"profiles.{name}.features.hooks", is_false, [config_file])
        if name != dig(config, "profile"):
            switch = switch._replace(only_when=f"when it is started with `--profile {name}`")
        yield switch


def handler(native: str, command: str) -> Json:
    """The user approves a hash of this entry. Any change to it switches the hook off, silently."""
    entry = dialect.fail_closed_handler(native, command)
    if native == "SessionEnd":
        entry["timeout"] = SESSION_END_TIMEOUT
    return entry


def faults(settings: Json) -> Iterator[Problem]:
    for key in settings.keys() - {"hooks", "description"}:
        yield _fatal(f'it has the top-level key "{key}"', "Remove it")
    yield from dialect.ungrouped_entries(settings)
    for native, groups in settings.get("hooks", {}).items():
        for entry in _handlers_in(groups):
            kind = dig(entry, "type")
            if kind not in ("command", "mcp_tool", "prompt", "agent"):
                yield _fatal(f'a handler under {native} has the type "{kind}"', "Remove it")
            if not isinstance(dig(entry, "timeout") or 0, int):
                yield _fatal(f"a timeout under {native} is not a whole number", "Round it")


def _fatal(what: str, advice: str) -> Problem:
    return Problem("settings-invalid", f"{what}. Codex drops the whole file for that. {advice}.")


def _handlers_in(groups: object) -> Iterator[object]:
    if not isinstance(groups, list):
        return
    for group in groups:
        handlers = dig(group, "hooks")
        if isinstance(handlers, list):
            yield from handlers
        elif handlers:
            yield handlers


def trusted(project_dir: str | None, file: str) -> bool:
    """The folder must be trusted, and each entry approved with its present text, at its present position."""
    config = settings_file.read(SETTINGS.in_home(CONFIG))
    if project_dir:
        folders = (project_dir, git.top(project_dir) or "")
        if not any(dig(config, "projects", folder, "trust_level") == "trusted" for folder in folders):
            return False
    hooks = dig(settings_file.read(file), "hooks")
    for native in EVENTS:
        snake_case = re.sub("(?<=.)([A-Z])", r"_\1", native).lower()
        for group_index, group in enumerate(dig(hooks, native) or ()):
            for index, entry in enumerate(dig(group, "hooks") or ()):
                state = dig(config, "hooks", "state", f"{file}:{snake_case}:{group_index}:{index}")
                if "hookline/run" in str(entry) and not _is_approved(entry, snake_case, state):
                    return False
    return True


def _is_approved(entry: Json, event_name: str, state: object) -> bool:
    import hashlib  # slow to import, and the safety pack loads this module during a hook call

    entry = dict(entry)
    for_windows = entry.pop(SETTINGS.windows_key, None)  # only the command that this system runs is in the hash
    if for_windows and system.IS_WINDOWS:
        entry["command"] = for_windows
    identity = {"event_name": event_name, "hooks": [{"async": False, **entry}]}
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return dig(state, "trusted_hash") == f"sha256:{digest}" and dig(state, "enabled") is not False


SETTINGS = Settings(
    file=".codex/hooks.json",
    user_file=".codex/hooks.json",
    managed=Managed(
        {"Linux": "/etc/codex", "macOS": "/etc/codex"}, "hooks.json", [Pin("requirements.toml", "features.hooks", True)]
    ),
    moved_by={"CODEX_HOME": ".codex"},
    layers=layers,
    switches=switches,
    also_reads=("/etc/codex/hooks.json",),
    handler=handler,
    windows_key="commandWindows",
    windows_shells=("powershell", "cmd"),
    programs=("codex",),
    next_steps="start `codex` here, trust the folder, and approve the hooks in its review. "
    "Until then it silently skips them.",
    user_steps="start `codex`, and approve the hooks in its review. Until then it silently skips them.",
    steps_after_change="Then start `codex`, and approve the hooks again. Until then it silently skips them.",
    trusted=trusted,
    anchor='"$(git rev-parse --show-toplevel)"',
    unset=("CLAUDE_PROJECT_DIR",),
    chokes_on=("comment", "trailing comma", "BOM"),
    faults=faults,
)
