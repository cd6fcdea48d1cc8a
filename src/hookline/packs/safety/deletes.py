"""Recursive deletes of the project, the home folder or the system."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookline import Event, Verdict, deny, hook
from hookline.shell import Command, Unknown, arguments, emptied

# Every folder at the top is the system's. In these, so are the folders one level down.
SYSTEM = {"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/sbin", "/usr", "/var"}
SYSTEM |= {"/Applications", "/Library", "/System", "/Users", "/private", "/private/etc", "/private/var"}
TOP = {"/media", "/mnt", "/opt", "/proc", "/root", "/run", "/srv", "/sys", "/tmp", "/usr/local", "/Volumes", *SYSTEM}
# The rest of /usr/local is single tools, which are upgraded by deleting them, as Go's instructions say.
LOCAL = {f"/usr/local/{name}" for name in ("bin", "etc", "include", "lib", "libexec", "sbin", "share", "src", "var")}
LOCAL |= {"/usr/local/opt", "/usr/local/Cellar", "/usr/local/Homebrew"}
EVERYTHING = ("*", ".*", "**", ".[!.]*", ".??*")


def declare() -> None:
    @hook(
        "pre-tool",
        name="recursive-delete",
        command=["rm -r|-R|--recursive", "find -delete|-exec|-execdir"],
        matches=["rm -rf .", "rm -rf ~", 'rm -r "$HOME"/*', "sudo rm -rf /usr/lib", "rm -rf .git", "find . -delete"],
        ignores=["rm -rf build", 'rm -rf "$tmp"', "rm -rf ~/.cache/pip", "find . -name '*.pyc' -delete"],
        pure=True,
    )
    def guard(event: Event) -> Verdict | None:
        for command in event.matched_commands:
            for path in _targets(command, _folder(command, event)):
                if what := _what(path, event):
                    return deny(f"This would delete {what} ({path}). Name the files or subfolders that should go.")
        return None


def _folder(command: Command, event: Event) -> str | None:
    """Where it runs. After `cd nowhere;` that is where the shell was before."""
    if not command.cwd or os.path.isdir(command.cwd):
        return command.cwd
    name = os.path.basename(command.cwd)
    earlier, _ = event.around(command)
    moves = [each for each in earlier if each.program == "cd"]
    # An earlier command may make the folder, and with `set -e` the shell stops.
    handled = any(
        name in " ".join(each.argv) or (each.program == "set" and arguments(each).has("-e"))
        for each in earlier
        if each.program != "cd"
    )
    goes_on = any(
        end in ";\n" and name in words for words, end in re.findall(r"\bcd\s([^;&|\n]*+)([;&|\n]?)", event.command)
    )
    return moves[-1].cwd if moves and goes_on and not handled else command.cwd


def _operands(rm: Command) -> list[str]:
    """All that a plain `ls` lists, as in `rm -r $(ls)` or `ls | xargs rm -r`, is the same as `*`."""
    plain = len(rm.fed_by) == 1 and rm.fed_by[0].cwd == rm.cwd
    listed = plain and re.fullmatch(r"ls( -[1aA]+)*", " ".join(rm.fed_by[0].argv))
    whole = ("…", "{}", f"$({listed[0]})", f"`{listed[0]}`") if listed else ()
    return ["*" if word in whole else word for word in arguments(rm).operands]


def _targets(command: Command, cwd: str | None) -> Iterator[str]:
    for word in emptied(command) if command.program == "find" else _operands(command):
        if word and not isinstance(word, Unknown) and (cwd or word.startswith("/")):
            folder, name = os.path.split(os.path.join(cwd or "/", word))
            # A link is itself removed, unless a slash or a wildcard goes through it.
            path = os.path.join(os.path.realpath(folder), "" if name in EVERYTHING else name)
            yield os.path.normpath(path).replace("//", "/")


def _what(path: str, event: Event) -> str | None:
    projects = (event.project_dir, event.work_dir)
    holds = path.rstrip("/") + "/"
    if f"{os.path.realpath(os.path.expanduser('~'))}/".startswith(holds) and path != "/":
        return "the home folder"
    if any(f"{project}/".startswith(holds) for project in projects) and path not in ("/", *TOP):
        return "the whole project"
    if any(path == f"{project}/.git" for project in projects):
        return "the project's history"
    inside = any(path.startswith(f"{project}/") for project in projects)
    system = path in ("/", *TOP, *LOCAL) or os.path.dirname(path) in SYSTEM
    return "a system folder" if system and not inside else None
