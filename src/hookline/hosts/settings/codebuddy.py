"""The settings of CodeBuddy Code."""

import shlex

from hookline.hosts.base import Json
from hookline.hosts.settings import Settings, dialect
from hookline.hosts.settings.switches import Switch, hookline_variable, is_true


def handler(native: str, command: str) -> Json:
    """It starts a hook with $SHELL. fish could not parse the command, and the tool would then run."""
    quoted = shlex.quote(command).replace("\\", r"'\\'")  # to fish, a backslash is special even in single quotes
    return dialect.handler(native, f"exec /bin/sh -c {quoted}")


def layers() -> list[str]:
    return [SETTINGS.user_path(), SETTINGS.file, ".codebuddy/settings.local.json"]


def switches() -> list[Switch]:
    return [
        # Its manual says that this turns hooks off. The version that the tests run does not obey it.
        Switch("disableAllHooks", is_true, layers(), only_when="in the versions that obey this setting"),
        hookline_variable(layers()),
    ]


SETTINGS = Settings(
    file=".codebuddy/settings.json",
    user_file=".codebuddy/settings.json",
    finds_root=False,
    moved_by={"CODEBUDDY_CONFIG_DIR": ".codebuddy"},
    layers=layers,
    switches=switches,
    handler=handler,
    windows_shells=(),
    programs=("codebuddy",),
    next_steps="start `codebuddy` in the project's root, and trust the folder if it asks. "
    "In a subfolder it loads no project hooks.",
    start='"${CODEBUDDY_PROJECT_DIR:-.}"',  # the hook's own folder follows the agent's `cd`
    anchor='"$CODEBUDDY_PROJECT_DIR"',
    faults=dialect.ungrouped_entries,
)
