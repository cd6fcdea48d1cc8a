"""Claude Code's plugins: the hooks in one, and whether Claude Code runs them itself."""

import os
import re
import shlex
from collections.abc import Iterator

from hookline import hosts
from hookline.base.errors import HooklineError
from hookline.hosts import settings_file
from hookline.hosts.base import Json, dig

AGENT = "claude"
ROOT_VARIABLE = "CLAUDE_PLUGIN_ROOT"
DATA_VARIABLE = "CLAUDE_PLUGIN_DATA"
_MANIFEST = os.path.join(".claude-plugin", "plugin.json")
_MARKETPLACE = os.path.join(".claude-plugin", "marketplace.json")
_HOOKS_FILE = os.path.join("hooks", "hooks.json")
_INSTALLED = ".claude/plugins/installed_plugins.json"
# The variables that Claude Code fills in where it runs a command with no shell.
_PLACEHOLDER = r"\$\{(CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT|CLAUDE_PLUGIN_DATA)\}"


def name_of(folder: str) -> str:
    name = dig(settings_file.read(os.path.join(folder, _MANIFEST)), "name")
    return str(name or _installed_id(folder).partition("@")[0] or os.path.basename(folder))


def _installed_id(folder: str) -> str:
    """Claude Code installs NAME@MARKETPLACE in plugins/cache/MARKETPLACE/NAME/VERSION. Empty for any other folder."""
    parts = folder.split(os.sep)
    if parts[-5:-3] != ["plugins", "cache"]:
        return ""
    marketplace, name, _ = parts[-3:]
    return f"{name}@{marketplace}"


def current_folder(folder: str, project_dir: str) -> str:
    """Each update of an installed plugin goes into a new folder."""
    plugin_id = _installed_id(folder)
    if not plugin_id:
        return folder
    return next(_installed_folders(dig(_installed(), plugin_id), project_dir), folder)


def shell_line(command: str, entry: Json) -> str:
    """An entry with `args` is run with no shell."""
    if not isinstance(entry.get("args"), list):
        return command
    line = shlex.join(map(str, [command, *entry["args"]]))
    return re.sub(_PLACEHOLDER, r"""'"$\1"'""", line)


def has_command(folder: str, line: str) -> bool:
    return any(line in _shell_lines(settings) for settings in hook_settings(folder))


def _shell_lines(value: object) -> Iterator[str]:
    if isinstance(value, dict) and "command" in value:
        yield shell_line(str(value["command"]), value)
    elif isinstance(value, dict):
        yield from _shell_lines(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _shell_lines(item)


def hook_settings(folder: str) -> list[Json]:
    """Each object of the form {"hooks": {...}} that the plugin has: the usual file, and what its manifest adds."""
    declared = dig(_read(os.path.join(folder, _MANIFEST), required=False), "hooks") or []
    sources = declared if isinstance(declared, list) else [declared]
    files = [os.path.normpath(os.path.join(folder, source)) for source in sources if isinstance(source, str)]
    usual_file = os.path.join(folder, _HOOKS_FILE)
    if os.path.exists(usual_file):
        files.insert(0, usual_file)
    found = [_read(file, required=True) for file in dict.fromkeys(files)]
    found += [source for source in sources if isinstance(source, dict)]
    return [settings if "hooks" in settings else {"hooks": settings} for settings in found]


def _read(file: str, required: bool) -> Json:
    if not required and not os.path.exists(file):
        return {}
    try:
        content = settings_file.load(file)
    except (OSError, HooklineError) as error:
        raise HooklineError(f"{file} cannot be read: {error}") from error
    if not isinstance(content, dict):
        raise HooklineError(f"{file} is not a JSON object.")
    return content


def listed_in_marketplace(folder: str) -> list[str]:
    """The folders of the plugins that have hooks, if `folder` is a collection of plugins."""
    plugins = dig(settings_file.read(os.path.join(folder, _MARKETPLACE)), "plugins") or ()
    sources = [dig(plugin, "source") for plugin in plugins]
    folders = [os.path.normpath(os.path.join(folder, source)) for source in sources if isinstance(source, str)]
    return [each for each in folders if os.path.exists(os.path.join(each, _HOOKS_FILE))]


def enabled(project_dir: str) -> dict[str, str]:
    """The folder of each plugin that Claude Code has installed and runs in this project, by the plugin's name."""
    settings = hosts.load(AGENT).settings
    switches: Json = {}
    for file in settings.layers():
        listed = dig(settings_file.read(os.path.join(project_dir, file)), "enabledPlugins")
        if isinstance(listed, dict):
            switches.update(listed)
    installed = _installed()
    folders = {}
    for plugin_id, is_on in switches.items():
        folder = next(_installed_folders(dig(installed, plugin_id), project_dir), None)
        if is_on and folder:
            folders[name_of(folder)] = folder
    return folders


def _installed() -> object:
    return dig(settings_file.read(hosts.load(AGENT).settings.in_home(_INSTALLED)), "plugins")


def _installed_folders(installs: object, project_dir: str) -> Iterator[str]:
    for install in installs if isinstance(installs, list) else ():
        folder = dig(install, "installPath")
        if folder and os.path.isdir(folder) and dig(install, "projectPath") in (None, project_dir):
            yield folder


def data_folder(name: str) -> str:
    """Where the plugin keeps its data: the folder that Claude Code has made for it, if there is one."""
    parent = hosts.load(AGENT).settings.in_home(".claude/plugins/data")
    existing = os.listdir(parent) if os.path.isdir(parent) else []
    own = [entry for entry in sorted(existing) if entry.startswith(f"{name}-")]
    return os.path.join(parent, own[0] if len(own) == 1 else f"{name}-inline")
