"""Turn one entry of an agent's hook settings into the keys of an `[[imported]]`, or say why that cannot be done."""

import json
import re
from typing import Any

from hookline import hosts
from hookline.config.entries import Imported
from hookline.engine.hook import MAX_TIMEOUT
from hookline.hooks.imported_run import NEEDS_PLUGIN
from hookline.hooks.pack_setup import Entry
from hookline.hosts import hook_formats
from hookline.hosts.base import Json
from hookline.hosts.hook_formats import claude_conditions, claude_plugins
from hookline.model.event_types import TOOL_EVENTS

_KEYS_OF_EVERY_AGENT = {"type", "command", "timeout", "name", "description", "comment", "_comment"}
_DEFAULT_AGENT = Imported._field_defaults["agent"]


def obstacle(entry: Entry, settings: Json, is_plugin: bool) -> str:
    """Why the hook would not work as it did. `settings` is the content of the entry's file."""
    title = hosts.load(entry.host).title
    if entry.host not in hook_formats.NAMES:
        return f"Hookline cannot import the hooks of {title}"
    hook_format = hook_formats.load(entry.host)
    kind = entry.handler.get("type", "command")
    if kind != "command":
        return f'only commands can be imported, and its type is "{kind}"'
    if not entry.command:
        return "it has no command for a POSIX shell"
    if entry.event not in hook_format.events:
        return f"the other agents have no {entry.event} event"
    unknown_keys = sorted(entry.handler.keys() - _KEYS_OF_EVERY_AGENT - hook_format.keys - {hook_format.timeout_key})
    if unknown_keys:
        return f'only {title} knows what "{unknown_keys[0]}" means'
    if settings.get("disableAllHooks") is True:
        return '"disableAllHooks" has switched it off'
    return (
        _bad_value(entry)
        or _bad_condition(entry)
        or _missing_context(entry, is_plugin)
        or hook_format.obstacle(entry.handler, settings)
    )


def _bad_condition(entry: Entry) -> str:
    rule = entry.handler.get("if")
    if not rule:
        return ""
    if hook_formats.load(entry.host).events[entry.event].on not in TOOL_EVENTS:
        return f'Claude Code never runs a {entry.event} hook that has an "if"'
    if not isinstance(rule, str) or not claude_conditions.is_supported(rule):
        return 'its "if" is neither the name of a built-in tool nor a rule for Bash, Read, Write or Edit'
    return ""


def _bad_value(entry: Entry) -> str:
    if not isinstance(entry.handler.get("command", ""), str):
        return "its command is not a string"
    timeout = _timeout(entry, MAX_TIMEOUT)
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or timeout <= 0:
        return f"its timeout is {json.dumps(timeout)}, and not a number above 0"
    if not isinstance(entry.handler.get("args", []), list):
        return "its args are not a list"
    env = entry.handler.get("env", {})
    if not isinstance(env, dict) or not all(isinstance(value, str) for value in env.values()):
        return "its env is not an object of strings"
    if entry.matcher != "*":
        try:
            re.compile(entry.matcher)
        except re.error as error:
            return f"Python cannot read its matcher as a regular expression: {error}"
    return ""


def _missing_context(entry: Entry, is_plugin: bool) -> str:
    line = shell_line(entry)
    if "${user_config." in line:
        return "its command uses an option of its plugin, whose value only Claude Code has"
    if not is_plugin and re.search(NEEDS_PLUGIN, line):
        return "its command belongs to a plugin. Run `hookline import --from FOLDER` with that plugin's folder"
    return ""


def as_table(entry: Entry, user: bool) -> dict[str, Any]:
    """The keys of an `[[imported]]`, but for its name and those that have their default."""
    hook_format = hook_formats.load(entry.host)
    table: dict[str, Any] = {"on": hook_format.events[entry.event].on}
    if entry.host != _DEFAULT_AGENT:
        table.update(agent=entry.host, event=entry.event)
    if entry.matcher:
        table["matcher"] = entry.matcher
    table["command"] = shell_line(entry)
    timeout = _timeout(entry, None)
    if timeout is not None:
        table["timeout"] = min(timeout * hook_format.seconds_per_unit, MAX_TIMEOUT)
    if user and hook_format.user_folder:
        table["cwd"] = hook_format.user_folder
    return table | hook_format.options(entry.event, entry.handler)


def _timeout(entry: Entry, default: float | None) -> Any:
    return entry.handler.get(hook_formats.load(entry.host).timeout_key, entry.handler.get("timeout", default))


def shell_line(entry: Entry) -> str:
    return claude_plugins.shell_line(entry.command, entry.handler)
