"""Declares the hooks for git and files. Every hook call loads this file."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hookline import hook, lazy

_guard = partial(hook, "pre-tool", pure=True)
_PACK = "hookline.packs.safety"


def declare() -> None:
    _declare_deletes()  # first, so that no other hook searches a folder that must not be deleted anyway
    _declare_git()


def _declare_git() -> None:
    _git_guard(
        "force-push",
        command="git push",
        matches=["git push -f", "git -C app push origin main --force", "git push origin +main"],
        ignores=["git push --force-with-lease", 'git push origin "$BRANCH"', "git commit -m 'never git push -f'"],
    )
    _git_guard(
        "hard-reset",
        command="git reset --hard",
        matches=["git fetch && git reset --hard origin/main"],
        ignores=["git reset --soft HEAD~1", "git reset --keep origin/main"],
    )
    _git_guard(
        "clean",
        command="git clean -f|--force",
        matches=["git clean -fdx"],
        ignores=["git clean -nd", "git clean -fdn"],
    )
    _git_guard(
        "discard",
        command="git checkout|restore|switch",
        matches=["git checkout -- .", "git checkout .", "git restore src/app.py", "git switch --discard-changes main"],
        ignores=[
            "git checkout main",
            "git checkout -b fix origin/main",
            "git restore --staged .",
            "git checkout --ours a",
        ],
    )
    _git_guard(
        "drop-stash",
        command="git stash drop|clear",
        matches=["git stash drop", "git stash clear"],
        ignores=["git stash pop", "git stash push -m drop"],
    )


def _git_guard(name: str, command: str, matches: Sequence[str], ignores: Sequence[str]) -> None:
    """`name` is also the key of the hook's test and message in `git.RULES`."""
    check = partial(lazy(f"{_PACK}.git", "check"), name=name, pattern=command)
    _guard(name=name, command=command, matches=matches, ignores=ignores)(check)


def _declare_deletes() -> None:
    _guard(
        name="recursive-delete",
        command=["rm|grm -r|-R|--recursive", "find|gfind -delete|-exec|-execdir", "rsync --delete"],
        matches=["rm -rf .", "rm -rf ~", 'rm -r "$HOME"/*', "sudo rm -rf /usr/lib", "rm -rf .git", "find . -delete"],
        ignores=["rm -rf build", 'rm -rf "$tmp"', "rm -rf ~/.cache/pip", "find . -name '*.pyc' -delete"],
    )(lazy(f"{_PACK}.deletes", "check"))
