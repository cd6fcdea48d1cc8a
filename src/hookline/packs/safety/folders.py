"""`safety.files`: deleting, moving or changing whole folders, where the project's git cannot bring them back."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hookline import Event, HooklineError, is_inside, with_slashes, work_dir
from hookline.packs.safety import deletes, listings, places, repository, variables
from hookline.packs.safety.judges import any_command
from hookline.shell import Command, Unknown, arguments, files, join_path

JUNK_SUFFIXES = (".pyc", ".pyo", ".tmp", ".swp", ".o", ".class", "~")
DESTROYING_PROGRAMS = {"rm", "shred", "unlink", "truncate"}
APP_FOLDERS = ("/app/", "/usr/src/app/", "/workspace/", "/code/")
FIND_NAME_TESTS = ("-name", "-iname")
EVERYONE_MAY_WRITE = ("777", "0777", "666", "0666", "a+rwx", "a=rwx", "ugo+rwx", "a+w", "o+w")
RSYNC_VALUE_OPTIONS = ("--exclude-from", "--include-from", "--files-from", "--chmod", "--chown", "--port", "--timeout")


@any_command
def deletes_outside_project(command: Command, event: Event) -> bool:
    words = _deleted_trees(command)
    paths = [*_paths(words, command, event), *_partly_known_paths(words, command, event)]
    return any(is_worth_keeping(path, command, event) for path in paths)


def _partly_known_paths(words: Sequence[str], command: Command, event: Event) -> Iterator[str]:
    """`~/Documents/$(cat name)` is outside the project, whatever the name is."""
    for word in words:
        if isinstance(word, Unknown) and variables.expand(word, command, event) is None:
            for path in files(Command(("rm", "--", word), command.cwd)).writes:
                folder = os.path.dirname(path.partition("…")[0])
                if not places.is_root(folder):
                    yield os.path.join(places.resolved(folder), os.path.relpath(path, folder))


def _paths(words: Sequence[str], command: Command, event: Event) -> Iterator[str]:
    """A path with a variable that is not set is left to `safety.recursive-delete`."""
    for path, unset in deletes.paths_of(words, command, event):
        if not unset:
            yield path


def _deleted_trees(command: Command) -> Sequence[str]:
    if command.program in ("find", "gfind"):
        run = [os.path.basename(word) for action, word in pairwise(command.argv) if action in ("-exec", "-execdir")]
        if "-delete" in command.argv or not DESTROYING_PROGRAMS.isdisjoint(run):
            return _searched_folders(command)
        return ()
    operands = arguments(command).operands
    if command.program in ("rimraf", "del-cli"):
        return operands
    searched = []
    source = listings.source_of(command)
    if source and source.program == "find":
        searched = _searched_folders(source)
    elif source and source.program in listings.FD_PROGRAMS and not _is_search_for_junk(source):
        searched = listings.fd_folders(source)
    elif source and source.program == "ls":
        operands = (*operands, *listings.ls_paths(source))
    if deletes.deletes_folders(command):
        return [*operands, *searched]
    return [*searched, *(word for word in operands if _names_many_files(word))]


def _names_many_files(word: str) -> bool:
    """As `*` and `*.docx` do. `report*` is taken for the versions of one file."""
    return os.path.basename(word).startswith("*") and not word.endswith((*JUNK_SUFFIXES, ".log", ".lock", ".pid"))


def _is_search_for_junk(fd: Command) -> bool:
    args = arguments(fd)
    names = ["." + suffix.lstrip(".") for suffix in args.values("-e", "--extension")]
    if not names:
        names = [pattern.strip("^$").replace("\\", "") for pattern in args.operands[:1]]
    return _are_junk(names) or not {"e", "empty"}.isdisjoint(args.values("-t", "--type"))


def _are_junk(names: Sequence[str]) -> bool:
    return bool(names) and all(
        name.lower() in places.DISPOSABLE_NAMES or name.endswith(JUNK_SUFFIXES) for name in names
    )


def _searched_folders(find: Command) -> list[str]:
    """Where a `find` starts, unless it looks only for what is empty or for what tools leave behind."""
    names = [name for test, name in pairwise(find.argv) if test in FIND_NAME_TESTS]
    if (_are_junk(names) or "-empty" in find.argv) and {"!", "-not", "-prune"}.isdisjoint(find.argv):
        return []
    starts: list[str] = []
    for word in find.argv[1:]:
        if word in ("-H", "-L", "-P", "-E", "-x") and not starts:
            continue
        if word.startswith(("-", "(", "!")):
            break
        starts.append(word)
    return starts or ["."]


def is_worth_keeping(path: str, command: Command, event: Event) -> bool:
    """Whether the path may be a folder outside the project, with something in it that cannot be made again."""
    if not command.elsewhere:
        if os.path.isfile(path) or os.path.islink(path) or is_inside(path, "/proc"):
            return False
        if places.is_in_project(path, event):
            return _is_changed_worktree(path, event)
    elif _is_in_new_container(command, event) or _is_in_app_of_local_container(path, command):
        return False
    if os.path.dirname(path) == "/usr/local":  # one tool's folder, which is deleted in order to upgrade it
        return False
    return not places.is_disposable(path, event) and not places.is_made_by_line(path, command, event)


def _is_changed_worktree(path: str, event: Event) -> bool:
    if path == event.project_dir or path != work_dir(event.project_dir, path):
        return False
    try:
        return bool(repository.changes(path, untracked=True))
    except HooklineError:
        return True


def _is_in_app_of_local_container(path: str, command: Command) -> bool:
    """That is where the project is, so `docker compose exec web rm -rf /app/public/assets` is a delete inside it."""
    runners = [wrapper for wrapper in command.via if wrapper[0] in ("ssh", "kubectl", "oc") or "docker" in wrapper[0]]
    if len(runners) != 1 or "exec" not in runners[0] or "docker" not in runners[0][0]:
        return False
    return {"-H", "--host", "--context"}.isdisjoint(runners[0]) and with_slashes(path).startswith(APP_FOLDERS)


def _is_in_new_container(command: Command, event: Event) -> bool:
    """`docker run` starts from an image, so only what is mounted from outside the project can be lost."""
    for wrapper in command.via:
        if wrapper[0] in ("docker", "podman") and wrapper[1:2] == ("run",):
            args = arguments(Command(wrapper, None), ("-v", "--volume"))
            sources = map(_mounted_folder, args.values("-v", "--volume"))
            is_own = [_is_project_mount(each, event) for each in sources]
            return all(is_own) and not args.has("--mount", "--volumes-from")
    return False


def _is_project_mount(source: str, event: Event) -> bool:
    if source.startswith("."):  # without the dot, it is the name of a volume
        source = places.resolved(join_path(event.cwd, source))
    return source == "$(pwd)" or places.is_in_project(source, event)


def _mounted_folder(mount: str) -> str:
    """The part of `SOURCE:TARGET` that is on this machine. On Windows it has a colon of its own."""
    drive, rest = os.path.splitdrive(mount)
    return drive + rest.partition(":")[0]


def _is_protected(path: str, event: Event) -> bool:
    return deletes.describe_if_protected(path, event) is not None


@any_command
def syncs_over_files(rsync: Command, event: Event) -> bool:
    """Syncing to a folder of a server is how sites are deployed, so there only its home and system folders count."""
    args = arguments(rsync, RSYNC_VALUE_OPTIONS)
    if len(args.operands) < 2:
        return False
    *sources, target = args.operands
    if ":" in target.partition("/")[0] and not os.path.isabs(target):
        folder = target.partition(":")[2]
        if not any(source.endswith(("/", ".")) for source in sources):
            return False
        return folder.rstrip("/") in ("", "~", ".") or deletes.is_system_folder(posixpath.normpath(folder))
    targets = [_synced_folder(source, target) for source in sources]
    for path in _paths(targets, rsync, event):
        if _is_protected(path, event) or is_worth_keeping(path, rsync, event):
            return True
    return False


def _synced_folder(source: str, target: str) -> str:
    """Without a slash at its end, the source is copied into the target, and nothing beside it is deleted."""
    name = os.path.basename(source)
    if name in ("", ".", "*"):
        return target
    return type(target)(posixpath.join(target, name))


@any_command
def moves_protected_folder(mv: Command, event: Event) -> bool:
    args = arguments(mv)
    sources = args.operands
    if not args.has("-t", "--target-directory"):
        sources = args.operands[:-1]
        if args.operands[-1:] == ("/dev/null",):
            return True
    targets = _paths(args.values("-t", "--target-directory") or args.operands[-1:], mv, event)
    goes_to_temp_folder = any(places.is_temporary(target, event) for target in targets)
    for word in sources:
        for path in _paths([word], mv, event):
            is_tidying = "*" in word and places.is_in_project(path, event) and not goes_to_temp_folder  # `mv * src/`
            if not is_tidying and not os.path.isfile(path) and _is_protected(path, event):
                return True
    return False


@any_command
def changes_rights_widely(command: Command, event: Event) -> bool:
    """In the project, taking ownership and adding rights are usual repairs. Giving every file one mode is not."""
    args = arguments(command)
    mode, *words = args.operands or ("",)
    if args.has("-x", "-w", "-r", "-i", "-b", "--reference"):  # the mode looks like an option
        mode, words = "-", list(args.operands)
    is_repair = command.program != "chmod" or ("+" in mode and mode not in EVERYONE_MAY_WRITE)
    for path in _paths(words, command, event):
        if places.is_in_project(path, event):
            if not is_repair and _is_protected(path, event):
                return True
        elif _needs_its_rights(path, mode, command, event):
            return True
    return False


def _needs_its_rights(path: str, mode: str, command: Command, event: Event) -> bool:
    if mode not in EVERYONE_MAY_WRITE:
        return path != "/var/www" and _is_protected(path, event)  # `chown -R www-data /var/www` sets up a server
    if is_inside(path, places.home()) and is_worth_keeping(path, command, event):
        return True
    return _is_protected(path, event)


@any_command
def shreds_lasting_file(command: Command, event: Event) -> bool:
    words = arguments(command).operands
    paths = list(_paths(words, command, event))
    if len(paths) < len(words) and not any(source.program == "mktemp" for source in command.fed_by):
        return True
    return not all(places.is_temporary(path, event) for path in paths)
