"""`safety.recursive-delete`: deleting the project, the home folder or a system folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from hookline import Event, Verdict, deny, is_inside
from hookline.shell import Command, Unknown, arguments, emptied

# These are protected, and so is each folder directly inside them.
SYSTEM_PARENTS = {"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/sbin", "/usr", "/var"}
SYSTEM_PARENTS |= {"/Applications", "/Library", "/System", "/Users", "/private", "/private/etc", "/private/var"}
SYSTEM_ROOTS = {"/", "/media", "/mnt", "/opt", "/proc", "/root", "/run", "/srv", "/sys", "/tmp", "/usr/local"}
SYSTEM_ROOTS |= {"/Volumes", *SYSTEM_PARENTS}
# Any other folder in /usr/local belongs to one tool. Deleting it is a normal way to upgrade, as Go's instructions say.
USR_LOCAL_SHARED = {"bin", "etc", "include", "lib", "libexec", "sbin", "share", "src", "var"}
USR_LOCAL_SHARED |= {"opt", "Cellar", "Homebrew"}
GLOBS_FOR_EVERYTHING = ("*", ".*", "**", ".[!.]*", ".??*")


def check(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        for path in _deleted_paths(command, _real_cwd(command, event)):
            description = _describe_if_protected(path, event)
            if description:
                return deny(f"This would delete {description} ({path}). Name the files or subfolders to delete.")
    return None


def _real_cwd(command: Command, event: Event) -> str | None:
    """Where the command runs. In `cd missing; rm -rf *` the `cd` fails, so `rm` runs where the shell was before."""
    if not command.cwd or os.path.isdir(command.cwd):
        return command.cwd
    missing_name = os.path.basename(command.cwd)
    earlier, _ = event.around(command)
    cd_commands = [each for each in earlier if each.program == "cd"]
    if not cd_commands or _prevents_failed_cd(earlier, missing_name):
        return command.cwd
    if _continues_after_failed_cd(event.command, missing_name):
        return cd_commands[-1].cwd
    return command.cwd


def _prevents_failed_cd(earlier: Sequence[Command], folder_name: str) -> bool:
    """Whether an earlier command may create the folder, or is a `set -e`, which stops the shell when `cd` fails."""
    for command in earlier:
        if command.program == "cd":
            continue
        if folder_name in " ".join(command.argv):
            return True
        if command.program == "set" and arguments(command).has("-e"):
            return True
    return False


def _continues_after_failed_cd(line: str, folder_name: str) -> bool:
    """Whether the `cd` to this folder is followed by `;` or a line end, and not by `&&` or `||`."""
    for destination, separator in re.findall(r"\bcd\s([^;&|\n]*+)([;&|\n]?)", line):
        if folder_name in destination and separator in (";", "\n", ""):
            return True
    return False


def _deleted_paths(command: Command, cwd: str | None) -> Iterator[str]:
    """The absolute paths that the command deletes or empties. Those that are not known are left out."""
    for word in _deleted_words(command):
        if not word or isinstance(word, Unknown):
            continue
        if not cwd and not os.path.isabs(word):
            continue
        folder, name = os.path.split(os.path.join(cwd or "/", word))
        # The last part is not resolved: `rm` removes a link itself, unless a slash or a wildcard follows it.
        path = os.path.realpath(folder)
        if name not in GLOBS_FOR_EVERYTHING:
            path = os.path.join(path, name)
        yield os.path.normpath(path).replace("//", "/")


def _deleted_words(command: Command) -> Sequence[str]:
    if command.program == "find":
        return emptied(command)
    whole_listing = _words_for_whole_listing(command)
    words = []
    for word in arguments(command).operands:
        if word in whole_listing:
            words.append("*")
        else:
            words.append(word)
    return words


def _words_for_whole_listing(rm: Command) -> tuple[str, ...]:
    """The operands that stand for all that a plain `ls` prints, as in `rm -r $(ls)` or `ls | xargs rm -r`."""
    if len(rm.fed_by) != 1 or rm.fed_by[0].cwd != rm.cwd:
        return ()
    source = " ".join(rm.fed_by[0].argv)
    if not re.fullmatch(r"ls( -[1aA]+)*", source):
        return ()
    return "…", "{}", f"$({source})", f"`{source}`"  # the shell reader writes `…` for the words that xargs adds


def _describe_if_protected(path: str, event: Event) -> str | None:
    projects = (event.project_dir, event.work_dir)
    home = os.path.realpath(os.path.expanduser("~"))
    if path != "/" and is_inside(home, path):
        return "the home folder"
    if path not in SYSTEM_ROOTS and any(is_inside(project, path) for project in projects):
        return "the whole project"
    if any(path == os.path.join(project, ".git") for project in projects):
        return "the project's history"
    if _is_system_folder(path) and not any(_belongs_to_project(path, project) for project in projects):
        return "a system folder"
    return None


def _is_system_folder(path: str) -> bool:
    parent, name = os.path.split(path)
    if path in SYSTEM_ROOTS or parent in SYSTEM_PARENTS:
        return True
    return parent == "/usr/local" and name in USR_LOCAL_SHARED


def _belongs_to_project(path: str, project: str) -> bool:
    """A project may be in a system folder, such as /etc. A project at `/` does not own the whole system."""
    return project not in ("/", path) and is_inside(path, project)
