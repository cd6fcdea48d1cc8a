"""The settings of Kilo."""

from functools import partial

from hookline.hosts import plugins
from hookline.hosts.settings import Settings
from hookline.hosts.settings.managed import Managed, Pin
from hookline.hosts.settings.switches import ALL_INSTALLS, ENVIRONMENT, Switch, is_set


def switches() -> list[Switch]:
    return [
        Switch("env.KILO_PURE", is_set, [ENVIRONMENT], installs=ALL_INSTALLS),  # the same as --pure
        Switch("env.KILO_DISABLE_PROJECT_CONFIG", is_set, [ENVIRONMENT], installs=["project"]),
    ]


SETTINGS = Settings(
    file=".kilo/plugins/hookline.js",
    user_file=".config/kilo/plugins/hookline-user.js",
    managed=Managed(
        {"Linux": "/etc/kilo", "macOS": "/Library/Application Support/kilo"},
        "hookline.js",
        [Pin("kilo.json", "plugin", ["{folder}/hookline.js"])],
    ),
    moved_by={"XDG_CONFIG_HOME": ".config"},
    plugin=partial(plugins.text, "opencode.js", TITLE="Kilo", SESSION_VARIABLE="KILO_SESSION_ID"),
    switches=switches,
    programs=("kilo", "kilocode"),
    marks=(".kilo", ".kilocode", "kilo.json", "kilo.jsonc", ".config/kilo"),
    next_steps="",
)
