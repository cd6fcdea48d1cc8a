"""The settings of OpenCode."""

import json
import os
from collections.abc import Mapping

from hookline.hosts.settings import Settings


def plugin(commands: Mapping[str, str]) -> str:
    with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), "opencode.js"), encoding="utf-8") as file:
        return file.read().replace("@COMMANDS@", json.dumps(commands, indent=2))


SETTINGS = Settings(
    file=".opencode/plugins/hookline.js",
    user_file=".config/opencode/plugins/hookline-user.js",
    # OPENCODE_CONFIG_DIR moves nothing. It names one more folder, which is read as well.
    moved_by={"XDG_CONFIG_HOME": ".config"},
    plugin=plugin,
    programs=("opencode",),
    marks=(".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"),
    next_steps="",
)
