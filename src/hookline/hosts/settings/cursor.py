"""The settings of Cursor."""

from hookline.hosts.base import TIMEOUT, Json
from hookline.hosts.settings import Settings
from hookline.hosts.settings.managed import Managed


def handler(native: str, command: str) -> Json:
    entry: Json = {"command": command, "timeout": TIMEOUT}
    if native in ("preToolUse", "beforeMCPExecution"):
        entry["failClosed"] = True
    return entry


SETTINGS = Settings(
    file=".cursor/hooks.json",
    user_file=".cursor/hooks.json",
    managed=Managed({"Linux": "/etc/cursor", "macOS": "/Library/Application Support/Cursor"}, "hooks.json"),
    also_reads=("/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json"),
    handler=handler,
    programs=("cursor", "cursor-agent"),
    next_steps="trust the workspace.",
    user_start='"${CURSOR_PROJECT_DIR:-.}"',  # it runs the user's hooks in ~/.cursor
    grouped=False,
    required={"version": 1},
    chokes_on=("comment", "trailing comma", "BOM"),
)
