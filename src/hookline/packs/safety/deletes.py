"""Recursive deletes of the project, the home folder or the system."""

from __future__ import annotations

import os
from collections.abc import Iterator

from hookline import Event, Verdict, deny, hook
from hookline.shell import Command, Unknown, arguments

# Every folder at the top is the system's. In these, so are the folders one level down.
SYSTEM = {"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/sbin", "/usr", "/usr/local", "/var"}
SYSTEM |= {"/Applications", "/Library", "/System", "/Users", "/private", "/private/etc", "/private/var"}
TOP = {"/media", "/mnt", "/opt", "/proc", "/root", "/run", "/srv", "/sys", "/tmp", "/Volumes", *SYSTEM}
EVERYTHING = ("*", ".*", "**", ".[!.]*", ".??*")


def declare() -> None:
    @hook(
        "pre-tool",
        name="recursive-delete",
        command=["rm -r|-R|--recursive", "find -delete"],
        matches=["rm -rf .", "rm -rf ~", 'rm -r "$HOME"/*', "sudo rm -rf /usr/lib", "rm -rf .git", "find . -delete"],
        ignores=["rm -rf build", 'rm -rf "$tmp"', "rm -rf ~/.cache/pip", "find . -name '*.pyc' -delete"],
        pure=True,
    )
    def guard(event: Event) -> Verdict | None:
        for command in event.matched_commands:
            for path in _targets(command):
                if what := _what(path, event):
                    return deny(f"This would delete {what} ({path}). Name the files or subfolders that should go.")
        return None


def _targets(command: Command) -> Iterator[str]:
    given = arguments(command)
    operands = given.operands
    if command.program == "find":
        if any(flag not in ("-delete", "-mindepth", "-depth", "-print", "-type") for flag, _ in given.flags):
            return
        operands = tuple(word for word in operands if word not in ("f", "d") and not word.isdigit()) or (".",)
    for word in operands:
        if word and not isinstance(word, Unknown) and (command.cwd or word.startswith("/")):
            folder, name = os.path.split(os.path.join(command.cwd or "/", word))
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
    return "a system folder" if not inside and (path in ("/", *TOP) or os.path.dirname(path) in SYSTEM) else None
