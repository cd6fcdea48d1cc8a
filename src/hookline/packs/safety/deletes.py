"""`safety.recursive-delete`: deleting the project, the home folder or a system folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookline import Event, Verdict, ask, deny, is_inside, with_slashes
from hookline.packs.safety import listings, places, variables
from hookline.packs.safety.variables import Expanded
from hookline.shell import Command, Unknown, absolute_path, arguments, emptied, files, join_path

# These are protected, and so is each folder directly inside them.
SYSTEM_PARENTS = {"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/sbin", "/usr", "/var"}
SYSTEM_PARENTS |= {"/Applications", "/Library", "/System", "/Users", "/private", "/private/etc", "/private/var"}
SYSTEM_ROOTS = {"/", "/media", "/mnt", "/opt", "/proc", "/root", "/run", "/srv", "/sys", "/tmp", "/usr/local"}
SYSTEM_ROOTS |= {"/Volumes", *SYSTEM_PARENTS}
SYSTEM_ROOTS |= {"/Windows", "/Windows/System32", "/Program Files", "/Program Files (x86)", "/ProgramData"}  # any drive
# Any other folder in /usr/local belongs to one tool. Deleting it is a normal way to upgrade, as Go's instructions say.
USR_LOCAL_SHARED = {"bin", "etc", "include", "lib", "libexec", "sbin", "share", "src", "var"}
USR_LOCAL_SHARED |= {"opt", "Cellar", "Homebrew"}
MAX_SYSTEM_DEPTH = 3  # as in /usr/local/bin
GLOBS_FOR_EVERYTHING = ("*", ".*", "**", ".[!.]*", ".??*", "?*")


def check(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        for path, unset in paths_of(_deleted_words(command), command, event):
            description = describe_if_protected(path, event) or _describe_if_mounted(path, command, event)
            if not description or not (unset or deletes_folders(command)):
                continue
            if not unset:
                return deny(f"This would delete {description} ({path}). Name the files or subfolders to delete.")
            name = unset[0]
            advice = f"Write ${{{name}:?}}, which stops the shell if the variable is empty."
            if variables.may_be_loaded(command, event):
                return ask(f"If ${name} is not set, this deletes {description} ({path}). {advice}")
            return deny(f"${name} is not set, so this would delete {description} ({path}). {advice}")
    return None


def _describe_if_mounted(path: str, command: Command, event: Event) -> str | None:
    """In `docker run -v "$PWD":/app IMAGE rm -rf /app`, the container's folder is the project."""
    for wrapper in command.via:
        if wrapper[0] not in ("docker", "podman"):
            continue
        for mount in arguments(Command(wrapper, None), ("-v", "--volume")).values("-v", "--volume"):
            source, _, target = mount.removesuffix(":rw").rpartition(":")
            if target == with_slashes(path) and source.startswith((".", "/")):
                return describe_if_protected(places.resolved(join_path(event.cwd, source)), event)
    return None


def deletes_folders(command: Command) -> bool:
    """`rsync` and a plain `rm` take only some of what is in a folder, so they count only if a variable is not set."""
    if command.program not in ("rm", "grm"):
        return command.program != "rsync"
    if listings.emptied_by_fd(command):
        return True
    args = arguments(command)
    return args.has("-r", "-R", "--recursive") or any(isinstance(name, Unknown) for name, _ in args.flags)


def _folder_after_cd(command: Command, event: Event) -> Expanded | None:
    """Where a command runs after `cd $DIR`. With DIR unset, that goes home, and `cd "$DIR"` stays where it is."""
    if command.elsewhere:  # a `cd` on this machine says nothing about its folder
        return None
    earlier, _ = event.around(command)
    folder = None
    for cd in earlier:
        if cd.program not in ("cd", "pushd", "popd"):
            continue
        if cd.cwd:
            folder = Expanded(cd.cwd)
        word = next(iter(arguments(cd).operands), "-")
        target = variables.expand(word, cd, event)
        if folder is None or target is None or word == "-":
            folder = None
            continue
        path = absolute_path(target.text or ".", folder.text) or folder.text
        if not target.text and f'"{word}"' not in variables.all_text(event):
            path = os.path.expanduser("~")
        folder = Expanded(path, folder.unset + target.unset)
    return folder


def paths_of(words: Sequence[str], command: Command, event: Event) -> Iterator[Expanded]:
    """The absolute paths that words of the command name. `DIR/*` gives DIR. Those that are not known are left out."""
    cwd = places.real_cwd(command, event)
    folder = Expanded(cwd) if cwd else _folder_after_cd(command, event)
    for word in words:
        expanded = _in_home_of_user(word) or variables.expand(word, command, event)
        if expanded is None:
            continue
        path, unset = expanded
        if not path and command.program == "find" and f'"{word}"' not in variables.all_text(event):
            path = "."  # `find $DIR -delete` then has no folder, and starts in the current one
        if not absolute_path(path, None):
            if folder is None or not path:
                continue
            unset = folder.unset + unset
        yield Expanded(_resolved(join_path(folder.text if folder else "/", path)), unset)
        if not set(word).isdisjoint("*?["):
            matches = files(Command(("rm", "--", word), cwd)).writes
            yield from (Expanded(match) for match in matches if os.path.isdir(match))


def _in_home_of_user(word: str) -> Expanded | None:
    """For `~name`, which the shell reader leaves unknown."""
    if not isinstance(word, Unknown) or not re.fullmatch(r"~\w+(/[^$`…]*)?", word):
        return None
    return Expanded(re.sub("^~", "/home/", os.path.expanduser(word)))


def _resolved(path: str) -> str:
    """The last part is not resolved: `rm` removes a link itself, unless a slash or a wildcard follows it."""
    folder, name = os.path.split(re.sub(r"\*/+$", "*", with_slashes(path)))
    folder = places.resolved(folder)
    if name not in GLOBS_FOR_EVERYTHING:
        folder = os.path.join(folder, name)
    return absolute_path(folder, None) or folder


def _as_on_disk(path: str) -> str:
    """The path in the letter case that its folders list. Where case is ignored, .GIT is .git."""
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = _as_on_disk(folder)
    if os.path.lexists(path):
        with suppress(OSError):
            names = os.listdir(folder)
            if name not in names:
                name = next((each for each in names if each.lower() == name.lower()), name)
    return join_path(folder, name)


def _deleted_words(command: Command) -> Sequence[str]:
    if command.program in ("find", "gfind"):
        return emptied(command)
    if command.program == "rsync":  # with --delete, it removes from its target whatever the source lacks
        return arguments(command).operands[1:][-1:]
    if not deletes_folders(command):
        return [word for word in arguments(command).operands if os.path.basename(word) in GLOBS_FOR_EVERYTHING]
    whole_listing = _words_for_whole_listing(command)
    words = listings.emptied_by_fd(command)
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


def describe_if_protected(path: str, event: Event) -> str | None:
    projects = [event.project_dir, event.work_dir]
    home = places.home()
    if not _is_protected_in_some_case(path, [home, *projects]):  # this saves listing folders for most paths
        return None
    path, home, projects = _as_on_disk(path), _as_on_disk(home), list(map(_as_on_disk, projects))
    if not places.is_root(path) and is_inside(home, path):
        return "the home folder"
    if path not in SYSTEM_ROOTS and not places.is_root(path) and any(is_inside(project, path) for project in projects):
        return "the whole project"
    if any(path == os.path.join(project, ".git") for project in projects):
        return "the project's history"
    if is_system_folder(path) and not any(_belongs_to_project(path, project) for project in projects):
        return "a system folder"
    return None


def _is_protected_in_some_case(path: str, folders: Sequence[str]) -> bool:
    if places.drive_of(path) and is_system_folder(path):
        return True
    path = with_slashes(path).lower()
    if path.endswith("/.git") or path.count("/") <= MAX_SYSTEM_DEPTH:
        return True
    return any(is_inside(folder.lower(), path) for folder in folders)


def is_system_folder(path: str) -> bool:
    if places.drive_of(path):
        from hookline.packs.safety import windows_folders  # other systems do not need it

        return windows_folders.is_system_folder(path, places.home())
    parent, name = os.path.split(path)
    if path in SYSTEM_ROOTS or parent in SYSTEM_PARENTS:
        return True
    return parent == "/usr/local" and name in USR_LOCAL_SHARED


def _belongs_to_project(path: str, project: str) -> bool:
    """A project may be in a system folder, such as /etc. A project at `/` does not own the whole system."""
    return project != path and not places.is_root(project) and is_inside(path, project)
