"""The overview's section on git: the branch and the uncommitted changes."""

from __future__ import annotations

import os
from concurrent.futures import Executor

from hookline import HooklineError, run
from hookline.packs.tasks.truncation import Section
from hookline.packs.tasks.workspace import Workspace

_MAX_LISTED_CHANGES = 10
_MAX_LISTED_COMMITS = 5
_TIMEOUT_SECONDS = 5.0


class GitStatus:
    """Starts git in the background when it is created. `section` waits for the result.

    The tasks/ folder is excluded. Tasks have their own section, and a thousand task folders take git longer than
    everything else. `git status` would still search that folder for untracked files, so `git ls-files` lists those.
    """

    def __init__(self, workspace: Workspace, pool: Executor, package_path: str = "") -> None:
        """With `package_path`, it is about the repository in that folder."""
        self._title = f"## Git {package_path}".rstrip()
        self._root = os.path.join(workspace.root, package_path)
        self._tasks_folder = f"{workspace.name}/tasks"
        self._status = pool.submit(_branch_and_changes, self._root, self._tasks_folder)
        self._untracked = pool.submit(_untracked_paths, self._root, self._tasks_folder)

    def recent_commits(self) -> Section:
        try:
            commits = _run_git(self._root, "log", "--oneline", "--no-show-signature", f"-{_MAX_LISTED_COMMITS}")
        except HooklineError:  # there is no commit yet, or `section` gives the cause
            commits = []
        return Section(f"{self._title}: recent commits", commits, "run `git log`")

    def section(self) -> Section:
        try:
            branch_line, *changes = self._status.result()
            changes += [f"?? {path}" for path in self._untracked.result()]
        except HooklineError as error:
            return Section(self._title, [f"No git state: {error}"], "run `git status`")
        branch = branch_line.removeprefix("## ")
        summary = f"Branch: {branch}; uncommitted paths outside {self._tasks_folder}/: {len(changes):,}"
        listed = changes[:_MAX_LISTED_CHANGES]
        return Section(self._title, [summary, *listed], "run `git status`", already_omitted=len(changes) - len(listed))


def _branch_and_changes(root: str, excluded_folder: str) -> list[str]:
    return _run_git(root, "status", "--porcelain", "--branch", "-uno", "--", ":/", f":!{excluded_folder}")


def _untracked_paths(root: str, excluded_folder: str) -> list[str]:
    options = ["--others", "--directory", "--no-empty-directory", "--exclude-standard", "--full-name"]
    return _run_git(root, "ls-files", *options, f"--exclude=**/{excluded_folder}", "--", ":/")


def _run_git(root: str, *arguments: str) -> list[str]:
    # Without --no-optional-locks, this could make a commit in another window fail.
    command = ["git", "--no-optional-locks", "-c", "core.quotePath=false", *arguments]
    result = run(command, cwd=root, timeout=_TIMEOUT_SECONDS)
    if result.code != 0:
        first_line = result.stderr.strip().partition("\n")[0]
        raise HooklineError(first_line.removeprefix("fatal: "))
    return result.stdout.splitlines()
