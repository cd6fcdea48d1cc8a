"""What a script is given: the event as JSON, and variables.

The names are Claude Code's, so that the many scripts that were written for it run on every agent.
"""

import os
from typing import Any

from hookline.hooks.script_files import SCORPIOX_FOLDER
from hookline.hosts.hook_formats import claude
from hookline.model.event import Event

AGENT = claude.FORMAT.agent


def payload(event: Event) -> dict[str, Any]:
    return claude.payload(event) | hookline_fields(event)


def hookline_fields(event: Event) -> dict[str, Any]:
    return {
        "event": event.name,
        "host": event.host,
        "project_dir": event.project_dir,
        "tool_kind": event.tool_kind,
        "commands": [{"argv": command.argv, "cwd": command.cwd} for command in event.commands if command.argv],
        "paths": event.paths,
        "urls": event.urls,
        "exit_code": event.exit_code,
        "response_tokens": event.response_tokens,
        "duration_ms": event.duration_ms,
        "raw": event.raw,
    }


def environment(event: Event) -> dict[str, str]:
    env = {"PYTHONUTF8": "1", **os.environ, "CLAUDE_PROJECT_DIR": event.project_dir, "PWD": event.work_dir}
    return env | {f"HOOKLINE_{name}": value for name, value in _variables(event).items()}


def scorpiox_environment(event: Event) -> dict[str, str]:
    """A script in ScorpioX's folders also gets the variables under the names that ScorpioX gives them."""
    variables = _variables(event) | {"CWD": event.cwd, "HOOKS_DIR": os.path.join(event.project_dir, SCORPIOX_FOLDER)}
    if event.tool_kind == "shell":
        variables["TOOL_NAME"] = "scorpiox-bash"
    return environment(event) | {f"SX_{name}": value for name, value in variables.items()}


def _variables(event: Event) -> dict[str, str]:
    return {
        "EVENT": event.name,
        "HOST": event.host,
        "SESSION_ID": event.session_id,
        "PROJECT_DIR": event.project_dir,
        "TOOL_NAME": event.tool_name,
        "EXIT_CODE": _number_as_text(event.exit_code),
        "RESPONSE_TOKENS": _number_as_text(event.response_tokens),
        "DURATION_MS": _number_as_text(event.duration_ms),
    }


def _number_as_text(number: int | None) -> str:
    if number is None:
        return ""
    return str(number)
