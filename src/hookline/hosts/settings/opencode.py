"""The settings of OpenCode."""

from functools import partial

from hookline.hosts import plugins
from hookline.hosts.settings import Settings
from hookline.hosts.settings.managed import Managed, Pin
from hookline.hosts.settings.switches import ALL_INSTALLS, ENVIRONMENT, Switch, is_set


def switches() -> list[Switch]:
    return [
        Switch("env.OPENCODE_PURE", is_set, [ENVIRONMENT], installs=ALL_INSTALLS),  # the same as --pure
        Switch("env.OPENCODE_DISABLE_PROJECT_CONFIG", is_set, [ENVIRONMENT], installs=["project"]),
    ]


SETTINGS = Settings(
    file=".opencode/plugins/hookline.js",
    user_file=".config/opencode/plugins/hookline-user.js",
    managed=Managed(
        {"Linux": "/etc/opencode", "macOS": "/Library/Application Support/opencode"},
        "hookline.js",
        [Pin("opencode.json", "plugin", ["{folder}/hookline.js"])],
    ),
    # OPENCODE_CONFIG_DIR moves nothing. It names one more folder, which is read as well.
    moved_by={"XDG_CONFIG_HOME": ".config"},
    plugin=partial(plugins.text, "opencode.js", TITLE="OpenCode", SESSION_VARIABLE="OPENCODE_SESSION_ID"),
    switches=switches,
    programs=("opencode",),
    marks=(".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"),
    next_steps="",
)
