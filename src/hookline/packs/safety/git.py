"""The safety hooks for git commands that lose work."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from hookline import Event, HooklineError, Verdict, ask, deny, lazy
from hookline.shell import Arguments, Checkout, Command, Unknown, arguments, checkout, join_path, workdir

FORCING_SETTING = r"(?i)remote\..+\.(push=\+|mirror(=(true|yes|on|1))?$)"

# Most git commands are judged without a look at the repository.
_is_throwaway = lazy("hookline.packs.safety.repository", "is_throwaway")
_git = lazy("hookline.packs.safety.repository", "git")


def force_push(event: Event) -> Verdict | None:
    reason = "A force push can erase other people's commits. Use `git push --force-with-lease`."
    return _check(event, ("push", "send-pack"), _is_force_push, reason)


def hard_reset(event: Event) -> Verdict | None:
    reason = "`git reset --hard` erases uncommitted changes. Save them with `git stash`, then use `git reset --keep`."
    return _check(event, ("reset",), _always, reason)


def clean(event: Event) -> Verdict | None:
    reason = (
        "`git clean` deletes files that git cannot restore. List them with -n and remove them by name, "
        "or use `git stash -u`."
    )
    return _check(event, ("clean",), _is_not_dry_run, reason)


def discard(event: Event) -> Verdict | None:
    reason = "This permanently discards uncommitted changes. Save them with `git stash push -- PATH` instead."
    return _check(event, ("checkout", "restore", "switch"), _discards_changes, reason)


def drop_stash(event: Event) -> Verdict | None:
    reason = "A stash may be the only copy of somebody's work. Keep it, or apply it with `git stash pop`."
    return _check(event, ("stash",), _always, reason)


def _check(
    event: Event, subcommands: tuple[str, ...], loses_work: Callable[[Command, Arguments], bool], reason: str
) -> Verdict | None:
    for matched in event.matched_commands:
        command = _with_subcommand_first(matched, subcommands)
        args = arguments(command)
        if not args.operands or args.has("-h", "--help") or not loses_work(command, args):
            continue
        if _is_throwaway(matched, event):
            continue
        if command.guessed:  # the sure commands come first, so none of them loses work
            return ask(f"This line may run `{' '.join(command.argv)}`. {reason}")
        return deny(reason)
    return None


def _with_subcommand_first(command: Command, subcommands: tuple[str, ...]) -> Command:
    """In `git --new-option x checkout .`, the match rests on `x` being the option's value, so `x` is left out."""
    operands = arguments(command).operands
    for position, operand in enumerate(operands):
        if operand in subcommands:
            values = operands[:position]
            return command._replace(argv=tuple(word for word in command.argv if word not in values))
    return command


def _always(command: Command, args: Arguments) -> bool:
    return True


def _is_not_dry_run(command: Command, args: Arguments) -> bool:
    return not args.has("-n", "--dry-run")


def _is_force_push(command: Command, args: Arguments) -> bool:
    refspecs = args.operands[2:]  # after `push` and the remote
    forced = args.has("-f", "--force", "--mirror") or any(refspec.startswith("+") for refspec in refspecs)
    forced |= any(re.match(FORCING_SETTING, setting) for setting in args.values("-c"))
    return forced and _is_not_dry_run(command, args)


def _discards_changes(command: Command, args: Arguments) -> bool:
    """Whether a `git checkout`, `git restore` or `git switch` overwrites uncommitted changes."""
    as_git = command._replace(argv=("git", *command.argv[1:]))  # the program may be a variable: `$GIT restore .`
    effect = checkout(as_git)
    if effect is None or effect.action != args.operands[0]:
        return _flags_show_discard(args)
    if effect.resolves_conflict or effect.interactive:
        return False
    if effect.action == "restore":
        return bool(effect.paths) and not effect.index_only
    if effect.forced:
        return True
    if effect.action == "switch" or args.has("-b", "-B", "--orphan", "--detach"):
        return False
    if effect.restores:
        return not _only_adds_files(effect, workdir(command))
    return any(_is_path_and_not_branch(operand, command) for operand in effect.operands)


def _flags_show_discard(args: Arguments) -> bool:
    """When the subcommand is not known, as in `git $ACTION -f`, only the flags can show that it discards changes."""
    return args.has("-f", "--force", "--discard-changes") and not args.has("--ours", "--theirs", "-p", "--patch")


def _only_adds_files(effect: Checkout, folder: str | None) -> bool:
    """Whether it takes only files that do not exist here from a commit, as in `git checkout main -- new.md`."""
    if not folder or not effect.from_revision:
        return False
    return all(_is_missing_file(path, folder) for path in effect.paths)


def _is_path_and_not_branch(word: str, command: Command) -> bool:
    """`git checkout WORD` may mean either. A folder and a branch often have the same name, so git is asked then."""
    if isinstance(word, Unknown) and any(_lists_files(source) for source in command.fed_by):
        return True
    if word in (".", "*", ":/") or word.endswith("/"):
        return True
    folder = workdir(command)
    if os.path.isfile(join_path(folder or "/", word)):
        return True
    if not folder or isinstance(word, Unknown) or _is_missing_file(word, folder):
        return False
    return _is_path_with_changes(word, folder)


def _lists_files(command: Command) -> bool:
    return command.program == "git" and ("--name-only" in command.argv or "ls-files" in command.argv)


def _is_missing_file(word: str, folder: str) -> bool:
    """Whether the word is a literal path, with no wildcard or pathspec magic, and nothing exists there."""
    if isinstance(word, Unknown) or word.startswith(":") or not set(word).isdisjoint("*?["):
        return False
    return not os.path.lexists(join_path(folder, word))


def _is_path_with_changes(word: str, folder: str) -> bool:
    """Whether the word names no commit, and covers tracked files that have unstaged changes."""
    try:
        if _git(folder, "rev-parse", "--verify", "--quiet", f"{word}^{{commit}}").code != 1:
            return False
        return bool(_git(folder, "diff", "--quiet", "--no-ext-diff", "--no-textconv", "--", word).code == 1)
    except HooklineError:  # git gave no answer, so assume that there are changes
        return True
