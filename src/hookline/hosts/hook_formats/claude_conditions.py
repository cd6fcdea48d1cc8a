"""The `if` of a Claude Code hook: one permission rule, such as `Bash(git push *)`, that a call must match."""

import os
import re

from hookline import shell
from hookline.base import paths
from hookline.base.globs import Globs
from hookline.hosts.hook_formats import claude
from hookline.model.event import Event

_RULE = r"(?s)([A-Z]\w*)(?:\((.*)\))?"
_ANYTHING = ("", "*")
_FILE_TOOLS = ("Read", "Write", "Edit")
# Claude Code looks at what these run. It does not for `uv run`, `npx` or `sh -c`.
_WRAPPERS = {
    *("builtin", "command", "doas", "env", "exec", "flock", "ionice", "nice"),
    *("noglob", "nohup", "setsid", "stdbuf", "sudo", "time", "timeout", "xargs"),
}
# Claude Code does not follow a function, or a program whose name is the output of another.
_NOT_FOLLOWED = r"""(?:^|[;&|\n])[ \t]*(?:(?:function\s+[\w-]+|[\w-]+\s*\(\))\s*[{(]|"?\$\()"""


def is_supported(rule: str) -> bool:
    parts = re.fullmatch(_RULE, rule)
    if not parts:
        return False
    tool, pattern = parts.groups("")
    return pattern in _ANYTHING or tool == "Bash" or tool in _FILE_TOOLS


def holds(rule: str, event: Event) -> bool:
    tool, _, rest = rule.partition("(")
    pattern = rest.removesuffix(")")
    if tool not in claude.subjects(event):
        return False
    if pattern in _ANYTHING:
        return True
    if tool == "Bash":
        return _line_matches(pattern, event)
    return any(_path_matches(pattern, path, event) for path in event.paths)


def _line_matches(pattern: str, event: Event) -> bool:
    """Claude Code runs the hook whenever it cannot tell."""
    reading = event.reading
    if reading is None or reading.error or re.search(_NOT_FOLLOWED, event.command):
        return True
    if pattern.endswith(":*"):
        pattern = pattern.removesuffix(":*") + " *"
    names_only_a_program = re.fullmatch(r"[^\s*]+ ?\*", pattern)
    for command in filter(_is_seen, reading.commands):
        deciding_words = command.argv[:1] if names_only_a_program else command.argv
        if not command.via and any(isinstance(word, shell.Unknown) for word in deciding_words):
            return True
        if _command_matches(pattern, command):
            return True
    return False


def _is_seen(command: shell.Command) -> bool:
    return all(not isinstance(step, shell.Inside) and os.path.basename(step[0]) in _WRAPPERS for step in command.via)


def _command_matches(pattern: str, command: shell.Command) -> bool:
    """The command's words have lost their quotes and have been expanded, so the pattern is also tried that way."""
    expanded = re.sub(r"(?<!\S)~|\$HOME\b", lambda _: paths.home(), re.sub("['\"]", "", pattern))
    plain = " ".join(command.argv)
    with_variables = "".join(f"{name}={value} " for name, value in command.env) + plain
    return any(_wildcards_match(each, text) for each in (pattern, expanded) for text in (plain, with_variables))


def _wildcards_match(pattern: str, text: str) -> bool:
    """`git *` also matches a bare `git`."""
    if pattern == f"{text} *":
        return True
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text, re.DOTALL) is not None


def _path_matches(pattern: str, path: str, event: Event) -> bool:
    """As in .gitignore, but in any letter case. `//` starts an absolute path, and `/` one in the project."""
    if _wildcards_match(pattern, path):
        return True
    folder, glob = event.cwd, pattern.removeprefix("./")
    for start, start_folder in ("//", os.sep), ("/", event.work_dir), ("~/", paths.home()):
        if pattern.startswith(start):
            folder, glob = start_folder, "./" + pattern.removeprefix(start)
            break
    return Globs([glob.lower()]).match(path.lower(), folder.lower())
