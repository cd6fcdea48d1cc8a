"""Commands that lose git work."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hookline import Event, Verdict, deny, hook
from hookline.shell import Arguments, Command, Unknown, arguments, workdir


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
    folder = workdir(command)
    if "--" in command.argv[:-1] or len(operands) > 1:
        paths = command.argv[command.argv.index("--") + 1 :] if "--" in command.argv else operands[1:]
        from_revision = len(paths) < len(operands)
        return not (folder and from_revision and all(_is_absent(word, folder) for word in paths))
    if any(isinstance(word, Unknown) for word in operands) and any(map(_lists_files, command.fed_by)):
        return True
    # A lone operand is a branch, unless it can only be a path. A folder and a branch often share a name.
    return any(
        word in (".", "*", ":/")
        or word.endswith("/")
        or os.path.isfile(os.path.join(folder or "/", word))
        or (folder and not isinstance(word, Unknown) and not _is_absent(word, folder) and _has_changes(word, folder))
        for word in operands
    )


def _lists_files(command: Command) -> bool:
    return command.program == "git" and ("--name-only" in command.argv or "ls-files" in command.argv)


def _is_absent(word: str, folder: str) -> bool:
    """Whether it is the plain name of a file that is not there."""
    plain = not isinstance(word, Unknown) and not word.startswith(":") and set(word).isdisjoint("*?[")
    return plain and not os.path.lexists(os.path.join(folder, word))


def _has_changes(word: str, folder: str) -> bool:
    """Whether it names no commit, and covers tracked files with changes that are not staged."""
    import subprocess

    def status(*words: str) -> int:
        argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *words]
        return subprocess.run(argv, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).returncode

    try:
        is_path = status("rev-parse", "--verify", "--quiet", f"{word}^{{commit}}") == 1
        return is_path and status("diff", "--quiet", "--no-ext-diff", "--no-textconv", "--", word) == 1
    except OSError:  # With no git to ask, it may.
        return True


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
