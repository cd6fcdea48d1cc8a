"""Save before a command that can lose work in files which it does not name."""

import os
from collections.abc import Mapping
from typing import Any

from hookline import Event, Verdict, is_inside, work_dir
from hookline.packs.undo.saving import save
from hookline.shell import Arguments, Command, Unknown, arguments, checkout, files, join_path, workdir

# The git commands that discard work only with one of these options, or only with one of these subcommands.
_DISCARDING_OPTIONS = {
    "reset": ("--hard", "--merge"),
    "checkout-index": ("-f", "--force"),
    "read-tree": ("-u",),
    **dict.fromkeys(("merge", "rebase", "am", "cherry-pick", "revert"), ("--abort", "--skip")),
}
_DISCARDING_SUBCOMMANDS = {"submodule": ("update", "deinit"), "worktree": ("remove",)}
_HARMLESS_STASH_SUBCOMMANDS = ("list", "show", "drop", "clear", "create", "store")


def before_discards(event: Event, options: Mapping[str, Any]) -> list[Verdict | None]:
    with_ignored_files: dict[str, bool] = {}  # for each work tree that is at risk
    for command in event.matched_commands:
        given = arguments(command)
        if command.elsewhere or not _may_discard(command, given):
            continue
        folder = workdir(command) or event.cwd
        removes_worktree = command.program == "git" and given.operands[:2] == ("worktree", "remove")
        if removes_worktree:
            folder = os.path.realpath(join_path(folder, given.operands[-1]))
        root = work_dir(event.project_dir, folder)
        if is_inside(folder, root) or is_inside(root, folder):
            takes_ignored = removes_worktree or (command.program == "git" and given.has("-x", "-X", "-a", "--all"))
            with_ignored_files[root] = with_ignored_files.get(root, False) or takes_ignored

    verdicts = []
    for root, with_ignored in with_ignored_files.items():
        verdicts.append(save(event, options, root, [root] if with_ignored else None))
    return verdicts


def _may_discard(command: Command, given: Arguments) -> bool:
    if command.program == "tar":
        return given.has("-x", "--extract") or "".join(command.argv[1:2]).startswith("x")  # as in `tar xf`
    if command.program == "unzip":
        return given.has("-o")
    if command.program == "patch":
        return not given.has("--dry-run")
    if any(isinstance(word, Unknown) for word in given.operands):
        return True
    if command.program != "git":
        return False
    subcommand, *operands = given.operands or ("",)
    if subcommand in _DISCARDING_OPTIONS:
        return given.has(*_DISCARDING_OPTIONS[subcommand])
    if subcommand in _DISCARDING_SUBCOMMANDS:
        return bool(operands) and operands[0] in _DISCARDING_SUBCOMMANDS[subcommand]
    if subcommand == "stash":
        return not operands or operands[0] not in _HARMLESS_STASH_SUBCOMMANDS
    if subcommand == "apply":
        return not given.has("--check", "--stat", "--numstat", "--cached") or given.has("--apply")
    if subcommand == "clean":
        return not given.has("-n", "--dry-run")
    named = files(command).writes
    if named:  # `undo.files` saves them, unless one is a pattern that only git expands
        return not all(map(os.path.lexists, named))
    change = checkout(command)
    if not change or change.index_only:
        return False
    if change.forced or change.restores or change.interactive or change.resolves_conflict:
        return True
    return change.action == "checkout" and any(_may_be_path(word, workdir(command)) for word in change.operands)


def _may_be_path(word: str, folder: str | None) -> bool:
    """`git checkout NAME` switches to a branch, or restores a file."""
    return not folder or word.startswith(":") or "*" in word or os.path.lexists(join_path(folder, word))
