"""As Claude Code loads a skill or a slash command, it runs shell lines and reads files, with no tool event."""

import glob
import os
import re
import shlex
from collections.abc import Iterator

from hookline.hosts import mentions, settings_file
from hookline.hosts.base import Incoming, dig
from hookline.model import file_search
from hookline.model.event import Event

_SHELL_LINE = r"(?s)```!\s*(.*?)\n?```|(?<!\S)!`([^`]+)`"
_ARGUMENT = r"\$ARGUMENTS\[(\d+)\]|\$(\d+)(?!\w)|\$ARGUMENTS"


def calls_in_prompt(incoming: Incoming) -> list[Event]:
    """For a prompt such as `/ship now`. Several commands may stand in a row at its start."""
    found = re.match(r"(?s)\s*((?:/\S+\s*)+)(.*)", incoming.text("prompt"))
    if not found:
        return []
    first, *others = found[1].split()
    events = calls(incoming, first, " ".join([*others, found[2]]).strip())  # the others may be paths
    for name in others:
        events += calls(incoming, name, found[2])
    return events


def calls(incoming: Incoming, name: str, arguments: str) -> list[Event]:
    """A pre-tool event for each shell line of the skill, and for each file that it pulls in."""
    cwd = incoming.text("cwd") or incoming.project_dir
    events = []
    for file, root in _definitions(name.strip().removeprefix("/"), cwd, incoming.project_dir):
        text = _read(file)
        shell = "powershell" if _setting(text, "shell") == "powershell" else "posix"
        folders = {"SKILL_DIR": os.path.dirname(file), "PLUGIN_ROOT": root, "PROJECT_DIR": incoming.project_dir}
        for variable, folder in folders.items():
            text = text.replace(f"${{CLAUDE_{variable}}}", folder)
        text = _with_arguments(text, arguments)
        for block, inline in re.findall(_SHELL_LINE, text):
            line = {"command": (block or inline).strip()}
            events.append(incoming.event("pre-tool", tool_name="Bash", tool_input=line, shell_language=shell))
        for path in mentions.files(text, cwd):
            events.append(incoming.event("pre-tool", tool_name="Read", tool_input={"file_path": path}))
    return events


def _definitions(name: str, cwd: str, project_dir: str) -> list[tuple[str, str]]:
    """The files that define the name, each with the folder that holds its skills/ or commands/.

    Where there are several, all are judged, since settings that Hookline cannot see may decide which one is used.
    """
    config_dir = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    folders = dict.fromkeys([*settings_file.upwards(cwd), project_dir])
    roots = [config_dir, *(os.path.join(folder, ".claude") for folder in folders)]
    found = [(file, root) for root in roots for file in _files_in(root, name)]
    prefix, _, short_name = name.partition(":")
    if short_name:  # a skill of a subfolder, such as apps/web:deploy
        root = os.path.join(project_dir, prefix, ".claude")
        found += [(file, root) for file in _files_in(root, short_name)]
    for plugin, root in _plugins(config_dir):
        if short_name and plugin == prefix:
            found += [(file, root) for file in _files_in(root, short_name)]
        elif not found:  # the plugin's name can be left out
            found += [(file, root) for file in _files_in(root, name)]
    return list(dict.fromkeys(found or _further_down(project_dir, name)))


def _further_down(project_dir: str, name: str) -> Iterator[tuple[str, str]]:
    """Claude also loads the skills of a subfolder that it works in, and of a plugin that `--plugin-dir` names."""
    plugin, _, short_name = name.rpartition(":")
    for file in file_search.files_under(project_dir):
        for ending in os.path.join("skills", short_name, "SKILL.md"), os.path.join("commands", f"{short_name}.md"):
            root = file.removesuffix(os.sep + ending)
            if root != file and (plugin or os.path.basename(root) == ".claude"):
                yield file, root


def _files_in(root: str, name: str) -> Iterator[str]:
    command = os.path.join(root, "commands", *name.split(":"))
    yield from filter(os.path.isfile, (f"{command}.md", os.path.join(command, "SKILL.md")))
    for file in glob.glob(os.path.join(glob.escape(root), "skills", "*", "SKILL.md")):
        if name in (os.path.basename(os.path.dirname(file)), _setting(_read(file), "name")):
            yield file


def _plugins(config_dir: str) -> Iterator[tuple[str, str]]:
    """The name and folder of each installed plugin."""
    installed = dig(settings_file.read(os.path.join(config_dir, "plugins", "installed_plugins.json")), "plugins")
    for plugin_id, copies in (installed or {}).items():
        for copy in copies if isinstance(copies, list) else [copies]:
            folder = dig(copy, "installPath")
            if isinstance(folder, str):
                yield plugin_id.partition("@")[0], folder


def _read(file: str) -> str:
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as stream:
            return stream.read()
    except OSError:  # then Claude cannot load it either
        return ""


def _setting(text: str, key: str) -> str:
    """A value from the YAML at the top of the file."""
    if not text.lstrip().startswith("---"):
        return ""
    found = re.search(rf"(?m)^{key}:(.*)", text.split("---", 2)[1])
    if not found:
        return ""
    return found[1].strip().strip("\"'")


def _with_arguments(text: str, arguments: str) -> str:
    """Claude pastes the arguments in as they are, before it looks for shell lines."""
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()
    for name, word in zip(re.findall(r"[\w-]+", _setting(text, "arguments")), words, strict=False):
        text = word.join(re.split(rf"\${name}(?![\w\[])", text))

    def value(placeholder: re.Match[str]) -> str:
        index = placeholder[1] or placeholder[2]
        if index is None:
            return arguments
        if int(index) < len(words):
            return words[int(index)]
        return placeholder[0]

    return re.sub(_ARGUMENT, value, text)
