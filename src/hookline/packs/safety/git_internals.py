"""`safety.git`: going around git, by skipping its hooks or by changing the files in `.git`."""

from __future__ import annotations

import os

from hookline import Event, is_inside, with_slashes
from hookline.packs.safety import places, repository
from hookline.packs.safety.judges import any_command
from hookline.shell import Command, arguments

# The variables with which husky, lefthook, pre-commit and overcommit are switched off, and the values that do it.
OFF_WHEN_FALSE = ("HUSKY", "LEFTHOOK")
OFF_WHEN_SET = ("SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS")
# What git cannot do without. Other tools keep their own files in `.git` too.
VITAL_ENTRIES = {"HEAD", "config", "index", "packed-refs", "shallow", "objects", "refs", "reftable", "logs", "hooks"}
VITAL_ENTRIES |= {"modules", "worktrees", "lfs"}


@any_command
def skips_hooks(command: Command, event: Event) -> bool:
    return _turns_hooks_off(command) and not repository.is_throwaway(command, event)


def _turns_hooks_off(command: Command) -> bool:
    args = arguments(command)
    if args.has("--dry-run") or (args.has("-n") and "push" in args.operands[:1]):
        return False
    if args.has("--no-verify") or (args.has("-n") and "commit" in args.operands[:1]):
        return True
    if any(setting.lower().startswith("core.hookspath=") for setting in args.values("-c", "--config-env")):
        return True
    for name, value in command.env:
        if name in OFF_WHEN_FALSE and value in ("0", "false"):
            return True
        if name in OFF_WHEN_SET and value not in ("", "0", "false"):
            return True
        if name.startswith("GIT_CONFIG_") and "core.hookspath" in value.lower():
            return True
    return False


@any_command
def points_hooks_nowhere(command: Command, event: Event) -> bool:
    """For `git config`. Unsetting the folder is left alone, since it brings back `.git/hooks`."""
    args = arguments(command)
    setting = "=".join(args.operands[-2:]).lower()
    if setting not in ("core.hookspath=", "core.hookspath=/dev/null", "core.hookspath=nul"):
        return False
    return args.has("--global", "--system") or not repository.is_throwaway(command, event)


def changes_vital_file(event: Event) -> bool:
    commands = event.matched_commands
    if commands and all(map(_keeps_contents, commands)):
        return False
    return any(_is_vital_file(path, event) for path in event.matched_paths)


def _keeps_contents(command: Command) -> bool:
    if command.program == "chmod":  # a hook that is no longer executable is skipped
        return not any(word.endswith(("-x", "644", "600", "000")) for word in command.argv)
    return command.program in ("mkdir", "chown", "chgrp") or "-empty" in command.argv


def _is_vital_file(path: str, event: Event) -> bool:
    """Whether the path is one that git needs, in a repository that is meant to last."""
    root, in_git, inside = f"{with_slashes(os.path.normcase(path))}/".partition("/.git/")
    root = path[: len(root)]
    dot_git = os.path.join(root, ".git")
    if not in_git or not os.path.isdir(dot_git) or repository.is_throwaway_folder(root, event):
        return False
    if dot_git in event.writes and not is_inside(event.project_dir, root):
        return False  # another repository is moved or removed as a whole, which the hooks for folders judge
    if not inside:
        return True
    if path.endswith((".lock", ".sample")) or places.is_disposable(root, event):
        return False
    return inside.partition("/")[0] in map(os.path.normcase, VITAL_ENTRIES)
