"""Commands that lose git work."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hookline import Event, Verdict, deny, hook
from hookline.shell import Arguments, Command, arguments, workdir


class Rule(NamedTuple):
    name: str
    command: str
    loses_work: Callable[[Arguments, Command], object]
    reason: str
    matches: Sequence[str]
    ignores: Sequence[str]


def _forces(given: Arguments, command: Command) -> bool:
    forced = given.has("-f", "--force", "--mirror") or any(word.startswith("+") for word in given.operands[2:])
    return forced and not given.has("-n", "--dry-run")


def _discards(given: Arguments, command: Command) -> bool:
    action, *operands = given.operands
    if given.has("--ours", "--theirs", "-p", "--patch"):  # settling a conflict, or choosing hunk by hunk
        return False
    if action == "restore":
        return bool(operands) and (given.has("-W", "--worktree") or not given.has("-S", "--staged"))
    if given.has("-f", "--force", "--discard-changes"):
        return True
    if action != "checkout" or given.has("-b", "-B", "--orphan", "--detach"):
        return False
    if "--" in command.argv[:-1] or len(operands) > 1:
        return True
    # A lone operand is a branch, unless it can only be a path. A folder and a branch often share a name.
    return any(
        word in (".", "*", ":/") or word.endswith("/") or os.path.isfile(os.path.join(workdir(command) or "/", word))
        for word in operands
    )


RULES = (
    Rule(
        "force-push",
        "git push",
        _forces,
        "A force push can erase other people's commits. Use `git push --force-with-lease`.",
        ["git push -f", "git -C app push origin main --force", "git push origin +main"],
        ["git push --force-with-lease", 'git push origin "$BRANCH"', "git commit -m 'never git push -f'"],
    ),
    Rule(
        "hard-reset",
        "git reset --hard",
        lambda given, command: True,
        "`git reset --hard` erases uncommitted changes. Use `git reset --keep`, after `git stash` if there are any.",
        ["git fetch && git reset --hard origin/main"],
        ["git reset --soft HEAD~1", "git reset --keep origin/main"],
    ),
    Rule(
        "clean",
        "git clean -f|--force",
        lambda given, command: not given.has("-n", "--dry-run"),
        "`git clean` deletes files that git cannot bring back. List them with -n and remove them by name, "
        "or use `git stash -u`.",
        ["git clean -fdx"],
        ["git clean -nd", "git clean -fdn"],
    ),
    Rule(
        "discard",
        "git checkout|restore|switch",
        _discards,
        "This discards uncommitted changes for good. Set them aside with `git stash push -- PATH` instead.",
        ["git checkout -- .", "git checkout .", "git restore src/app.py", "git switch --discard-changes main"],
        ["git checkout main", "git checkout -b fix origin/main", "git restore --staged .", "git checkout --ours a"],
    ),
    Rule(
        "drop-stash",
        "git stash drop|clear",
        lambda given, command: True,
        "A stash may be the only copy of somebody's work. Leave it, or apply it with `git stash pop`.",
        ["git stash drop", "git stash clear"],
        ["git stash pop", "git stash push -m drop"],
    ),
)


def declare() -> None:
    for rule in RULES:

        @hook("pre-tool", name=rule.name, command=rule.command, matches=rule.matches, ignores=rule.ignores, pure=True)
        def guard(event: Event, rule: Rule = rule) -> Verdict | None:
            found = [(arguments(command), command) for command in event.matched_commands]
            losing = (
                rule.loses_work(given, each)
                for given, each in found
                if given.operands and not given.has("-h", "--help")
            )
            # With no command, what matched is a part of the line that could not be read.
            unread = not found and all(word.split("|")[0] in event.command for word in rule.command.split())
            return deny(rule.reason) if unread or any(losing) else None
