"""The git state, for the overview."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor

from hookline import HooklineError, run
from hookline.packs.tasks.room import Section
from hookline.packs.tasks.workspace import Workspace

MOST_CHANGES = 10
PATIENCE = 5.0


def start(space: Workspace, pool: Executor) -> Callable[[], Section]:
    """Set git going, and return a function that waits for it.

    The tasks are left out: they have a section of their own, and a thousand folders take git longer than all the
    rest. `git status` cannot be kept from searching them for new files, so those come from `git ls-files`.
    """
    tasks = f"{space.name}/tasks"
    status = pool.submit(_git, space, "status", "--porcelain", "--branch", "-uno", "--", ":/", f":!{tasks}")
    others = ["--others", "--directory", "--no-empty-directory", "--exclude-standard", f"--exclude=**/{tasks}"]
    new = pool.submit(_git, space, "ls-files", *others, "--full-name", "--", ":/")

    def section() -> Section:
        try:
            branch, *changes = *status.result(), *(f"?? {name}" for name in new.result())
        except HooklineError as error:
            return Section("## Git", [f"No git state: {error}"], "run `git status`")
        head = f"Branch: {branch.removeprefix('## ')}; uncommitted paths outside {tasks}/: {len(changes):,}"
        return Section("## Git", [head, *changes[:MOST_CHANGES]], "run `git status`", len(changes[MOST_CHANGES:]))

    return section


def _git(space: Workspace, *arguments: str) -> list[str]:
    # With no optional locks, so that a commit in another window never fails because of this.
    done = run(
        ["git", "--no-optional-locks", "-c", "core.quotePath=false", *arguments], cwd=space.root, timeout=PATIENCE
    )
    if done.code:
        raise HooklineError(done.stderr.strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout.splitlines()
