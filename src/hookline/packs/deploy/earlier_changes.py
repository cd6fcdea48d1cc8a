"""Deny a shell line that changes the deployed folder and then pushes it.

The checks run before the line does, so they would see the folder as it was before the change.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from itertools import takewhile

from hookline import Event, Verdict, deny, git_root, is_inside, relative_path, with_slashes
from hookline.packs.deploy.record import Site
from hookline.shell import Arguments, Command, arguments, checkout, files, join_path, workdir

GIT_COMMANDS_THAT_CHANGE_FILES = ("pull", "merge", "rebase", "apply", "cherry-pick", "revert", "am")
HARMLESS_STASH_COMMANDS = ("list", "show", "drop", "clear")
# The words that start a formatter, and the flags that make it write. With no flags listed, it writes by default.
FORMATTERS = {
    ("ruff", "format"): (),
    ("ruff", "check"): ("--fix", "--fix-only"),
    ("black",): (),
    ("isort",): (),
    ("prettier",): ("--write", "-w"),
    ("eslint",): ("--fix",),
}
FORMATTER_READ_ONLY_FLAGS = ("--check", "--check-only", "--diff", "--help", "--version")


def deny_change_before_push(
    event: Event, push: Command, site: Site, also_changes: Callable[[Command], bool] = lambda command: False
) -> Verdict | None:
    """`also_changes` recognises further commands that change the folder, such as the deploy tool's own pull."""
    earlier, _ = event.around(push)
    for command in earlier:
        if also_changes(command) or _changes_work_tree(command, site) or _writes_to_site(command, site):
            shown = " ".join(command.argv[:3]) or "a redirection"
            return deny(f"This line changes {site.name} (`{shown}`) before it pushes. Push in a separate command.")
    return None


def _changes_work_tree(command: Command, site: Site) -> bool:
    """Whether the command may change files that it does not name, as `git pull` does."""
    args = arguments(command)
    if command.program == "git":
        return _git_changes_files(command, args) and _is_in_site_repository(_git_folder(command, args), site)
    if command.program == "gh":
        return args.operands[:2] == ("pr", "checkout") and _is_in_site_repository(command.cwd, site)
    if command.program == "hookline":
        return args.operands[:2] == ("deploy", "sync")
    return command.program == "patch"


def _git_changes_files(git: Command, args: Arguments) -> bool:
    if not args.operands:
        return False
    subcommand, *operands = args.operands
    change = checkout(git)
    if change and change.action != "restore":
        # `git switch --orphan` removes every tracked file.
        only_creates_branch = change.new_branch and not change.operands and not args.has("--orphan")
        return change.forced or not only_creates_branch
    if change and args.has("--pathspec-from-file"):
        return not change.index_only
    if subcommand == "stash":
        return not operands or operands[0] not in HARMLESS_STASH_COMMANDS
    if subcommand == "reset":
        return args.has("--hard", "--merge", "--keep")
    return subcommand in GIT_COMMANDS_THAT_CHANGE_FILES


def _git_folder(git: Command, args: Arguments) -> str | None:
    """The folder that git works in, or None if that is not known."""
    if args.has("--work-tree") or not git.cwd:
        return None
    return workdir(git)


def _is_in_site_repository(folder: str | None, site: Site) -> bool:
    if folder is None:  # an unknown folder may be in it
        return True
    folder = os.path.realpath(folder)
    return _overlaps_site(git_root(folder) or folder, site)


def _writes_to_site(command: Command, site: Site) -> bool:
    paths = [*files(command).writes, *_bulk_changed_paths(command)]
    return any(_overlaps_site(path, site) for path in paths)


def _bulk_changed_paths(command: Command) -> list[str]:
    """The paths under which a formatter or a cleaning command may change any file."""
    if command.cwd is None:
        return []
    args = arguments(command)
    if command.program == "find" and "-delete" in command.argv:
        start_points = takewhile(lambda word: not word.startswith(("-", "(", "!")), command.argv[1:])
        return _paths_or_whole_folder(command.cwd, list(start_points))
    words = (command.program, *args.operands)
    if words[:2] == ("git", "clean") and not args.has("-n", "--dry-run"):
        return _paths_or_whole_folder(workdir(command), words[2:])
    if args.has(*FORMATTER_READ_ONLY_FLAGS):
        return []
    for start, write_flags in FORMATTERS.items():
        writes = not write_flags or args.has(*write_flags)
        if writes and words[: len(start)] == start:
            return _paths_or_whole_folder(command.cwd, words[len(start) :])
    return []


def _paths_or_whole_folder(folder: str | None, paths: Sequence[str]) -> list[str]:
    if folder is None:
        return []
    if not paths:
        return [folder]
    return [join_path(folder, path) for path in paths]


def _overlaps_site(path: str, site: Site) -> bool:
    """Whether the path is a deployed file, the deployed folder, or a folder above it other than the root."""
    path = os.path.realpath(path)
    if is_inside(site.folder, path):
        return path != os.path.dirname(path)
    return is_inside(path, site.folder) and site.is_deployed(with_slashes(relative_path(path, site.folder)))
