"""Save before a git command that can lose a staged version or a stash entry. No file on disk has that work."""

import re
from collections.abc import Mapping
from typing import Any

from hookline import Checkpoints, Event, HooklineError, Save, Verdict, git_root, is_inside, warn, warn_once, work_dir
from hookline.packs.undo.saving import limits_from
from hookline.shell import Arguments, arguments, workdir


def before_git_forgets(event: Event, options: Mapping[str, Any]) -> list[Verdict]:
    store = Checkpoints(event.project_dir, limits_from(options))
    saves: list[Save] = []
    try:
        for command in event.matched_commands:
            folder = workdir(command) or event.cwd
            root = _root_for(folder, event.project_dir)
            if not root or command.elsewhere:
                continue
            given = arguments(command)
            if given.operands[:2] in (("stash", "drop"), ("stash", "clear")):
                # Each drop gives the older entries new numbers.
                number = _dropped_entry(given) if len(event.matched_commands) == 1 else None
                saves += store.save_stash(root, event.command, number)
            elif _may_unstage(given):
                saves.append(store.save_staged(root, event.command))
    except (OSError, HooklineError) as error:
        return [warn(f"Hookline: `hookline undo` has no copy of what is staged or stashed: {str(error).rstrip('.')}.")]
    return [warn_once(event, f"Hookline: {save.problem}") for save in saves if save.problem]


def _root_for(folder: str, project_dir: str) -> str | None:
    """The part of the project that belongs to the repository at `folder`, which may be a submodule."""
    top = git_root(folder)
    root = work_dir(project_dir, folder)
    if top and is_inside(top, root):
        return top
    if top and git_root(root) == top:
        return root
    return None


def _dropped_entry(given: Arguments) -> int | None:
    """Its number. None stands for all entries, also where the line does not give a number."""
    _, action, *names = given.operands
    if action == "clear":
        return None
    if not names:
        return 0
    number = re.fullmatch(r"(?:stash@\{)?([0-9]{1,9})\}?", names[0])
    return int(number[1]) if number else None


def _may_unstage(given: Arguments) -> bool:
    subcommand, *operands = given.operands or ("",)
    if subcommand in ("add", "stage", "update-index", "commit"):  # they put the file on disk in its place
        return True
    if subcommand == "reset":
        return not given.has("--soft")
    if subcommand == "restore":
        return given.has("-S", "--staged")
    if subcommand == "stash":
        return operands[:1] not in (["list"], ["show"], ["pop"], ["apply"])
    names_files = len(operands) > 1 and not given.has("-b", "-B", "-c", "-C")  # as in `git checkout HEAD file`
    return names_files or given.has("-f", "--force", "--discard-changes")
