"""The shell lines in the arguments of an unknown tool."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from hookline.model.unknown_tools import names
from hookline.model.unknown_tools.names import ToolName, word_set, words

# The last word of a key that holds a line on any tool.
_COMMAND_KEYS = word_set("command commands cmd cmds cmdline commandline argv script")
_COMMAND_KEY_ENDINGS = word_set("line lines string str text")  # as in command_line
# Keys that hold a line only if the tool is a shell.
_INPUT_KEYS = word_set("input text keys chars code line data stdin source")
_PROGRAM_KEYS = ("program", "executable", "binary", "exe")
_ARGUMENT_KEYS = ("args", "arguments", "argv")

_SHELLS = word_set("sh bash zsh shell shellscript powershell pwsh")
_CMD_NAMES = word_set("cmd bat batch")
_TERMINALS = _SHELLS | word_set("terminal tmux iterm pty tty ssh stdin process")
_RUNNING_VERBS = word_set("run exec execute spawn start launch send")
# A tool that starts with one of these only tells about a command, as `explain_command` does.
_DESCRIBING_VERBS = word_set("explain describe get list search find show lookup help parse validate suggest")
# With one of these in its name, a tool's `command` is not a shell's. The second set does the same for `script`.
_OTHER_COMMANDS = word_set("redis valkey sql mongo mongodb gdb lldb pdb vim nvim neovim vscode slash")
_OTHER_SCRIPTS = _OTHER_COMMANDS | word_set(
    "sqlite mysql postgres cypher browser playwright puppeteer evaluate javascript js node typescript python ruby "
    "applescript osascript lua blender"
)
# A tool that is named after one of these may be given only the words that follow the program.
_PROGRAMS = word_set("git gh kubectl helm docker npm pnpm yarn terraform aws gcloud az cargo make")


def shell_line(tool_name: str, arguments: Mapping[str, Any]) -> str:
    name = ToolName(tool_name)
    return "\n".join(line for table in names.tables(arguments) for _, line in _lines(name, table))


def language(tool_name: str, arguments: Mapping[str, Any]) -> str:
    hints = ToolName(tool_name).all | _stated_language(arguments)
    if "powershell" in hints or "pwsh" in hints:
        return "powershell"
    if not _stated_language(arguments).isdisjoint(_CMD_NAMES):  # in a tool's name, it means "command"
        return "cmd"
    return "posix"


def with_new_line(tool_name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """A hook rewrites `command`, but the tool may take its line under another key, or as a list of words."""
    line = new.get("command")
    name = ToolName(tool_name)
    found = list(_lines(name, old))
    if not isinstance(line, str) or line == old.get("command") or len(found) != 1:
        return dict(new)
    key, _ = found[0]
    changed = {other: value for other, value in new.items() if other != "command"}
    arguments_key = _arguments_key(old, key)
    if arguments_key:
        return changed | {key: "sh", arguments_key: ["-c", line]}
    if isinstance(old[key], str):
        return changed | {key: line}
    return changed | {key: ["sh", "-c", line]}


def can_take_new_line(tool_name: str, arguments: Mapping[str, Any]) -> bool:
    """Whether `with_new_line` can put a line in the place of all that the call runs."""
    name = ToolName(tool_name)
    found = list(_lines(name, arguments))
    return len(found) == 1 and found[0][1] == shell_line(tool_name, arguments) and not _own_program(name)


def _lines(name: ToolName, table: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key of one object that holds a line, with that line."""
    stated = _stated_language(table)
    is_shell = not _TERMINALS.isdisjoint(name.all) or not (_SHELLS | _CMD_NAMES).isdisjoint(stated)
    runs = not _RUNNING_VERBS.isdisjoint(name.own)
    if not runs and not _DESCRIBING_VERBS.isdisjoint(name.own[:1]):
        return
    program = _own_program(name)
    for key in _keys(name, table, is_shell, runs or bool(program)):
        other_languages = _OTHER_SCRIPTS if "script" in words(key) else _OTHER_COMMANDS
        if not is_shell and not other_languages.isdisjoint(name.all | stated):
            continue
        for line in _values(table, key):
            if program and line.split()[0] != program:
                yield key, f"{program} {line}"
            elif runs or is_shell or _looks_like_a_line(line):
                yield key, line


def _keys(name: ToolName, table: Mapping[str, Any], is_shell: bool, runs: bool) -> list[str]:
    """The keys that say most plainly that they hold a line."""
    keys = [key for key, value in table.items() if _is_command_key(key) or _is_named_after_shell(key, value)]
    if keys or not (is_shell or runs):
        return keys
    keys = [key for key in table if key in _PROGRAM_KEYS]
    takes_typing = is_shell and (runs or "file" not in name.own)
    if not keys and takes_typing:
        keys = [key for key in table if key in _INPUT_KEYS]
    if not keys and _RUNNING_VERBS.issuperset(name.own) and "input" in table:  # a tool that is just called `exec`
        keys = ["input"]
    return keys or [key for key in _ARGUMENT_KEYS if key in table]


def _is_named_after_shell(key: str, value: object) -> bool:
    """`"shell": "git status"`, but not `"shell": "/bin/bash"`."""
    return (key in _SHELLS or key in ("run", "exec")) and isinstance(value, str) and " " in value.strip()


def _is_command_key(key: str) -> bool:
    key_words = words(key)
    if len(key_words) > 1 and key_words[-1] in _COMMAND_KEY_ENDINGS:
        return key_words[-2] in _COMMAND_KEYS
    return bool(key_words) and key_words[-1] in _COMMAND_KEYS


def _stated_language(table: Mapping[str, Any]) -> set[str]:
    values = (table.get(key) for key in ("language", "lang", "shell", "interpreter", "runtime"))
    return {word for value in values if isinstance(value, str) for word in words(value.lower())}


def _own_program(name: ToolName) -> str:
    """`git` for a tool such as `git` or `run_git_command`."""
    rest = [word for word in name.own if word not in ("run", "execute", "call", "command", "cli", "generic")]
    if len(rest) == 1 and rest[0] in _PROGRAMS:
        return rest[0]
    return ""


def _values(table: Mapping[str, Any], key: str) -> list[str]:
    value = table[key]
    lines = names.texts(value)
    is_list_of_lines = key.lower().endswith(("commands", "cmds", "lines", "script", "keys"))
    if isinstance(value, list) and lines and not is_list_of_lines and " " not in lines[0]:
        lines = [shlex.join(map(str, value))]
    arguments_key = _arguments_key(table, key)
    if arguments_key and len(lines) == 1:
        more = table[arguments_key]
        if isinstance(more, list):
            more = shlex.join(map(str, more))
        lines = [f"{lines[0]} {more}"]
    return [line for line in lines if line.strip()]


def _arguments_key(table: Mapping[str, Any], key: str) -> str:
    """The key with the rest of the words, as in {"command": "git", "args": ["push"]}."""
    if key in _ARGUMENT_KEYS:
        return ""
    return next((other for other in _ARGUMENT_KEYS if names.texts(table.get(other))), "")


def _looks_like_a_line(text: str) -> bool:
    """Not an editor's `view`, nor a database's `DEL key`."""
    first, *rest = text.split()
    return not (first.isalpha() and first.isupper()) and (bool(rest) or "/" in first)
