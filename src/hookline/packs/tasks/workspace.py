"""Find the folder that holds the workflow, the tasks and the specs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hookline import Event, HooklineError, run

TRELLIS, OURS = ".trellis", ".workflow"
MISSING = f"this project has no {TRELLIS}/ or {OURS}/. Run `hookline init --pack tasks`."


class Workspace(NamedTuple):
    root: str  # what the paths in manifests are relative to
    name: str
    started_in: str = ""  # its twin in the checkout where the agent was started, if that is another

    @property
    def folder(self) -> str:
        return f"{self.root}/{self.name}"

    def holds(self, real: str) -> bool:
        """Whether a resolved path is in the project. Teams share tasks by a link, so where those are kept counts."""
        if f"{real}/".startswith(f"{self.root}/"):
            return True
        linked = self.folder, f"{self.folder}/tasks"
        return f"{real}/".startswith(tuple(f"{os.path.realpath(folder)}/" for folder in linked))

    def near(self) -> list[Workspace]:
        return [self, Workspace(self.started_in, self.name)] if self.started_in else [self]

    def everywhere(self) -> list[Workspace]:
        """Its twins in all the worktrees of the repository, the main one first. This costs a run of git."""
        with suppress(HooklineError):
            listed = run(["git", "worktree", "list", "--porcelain"], cwd=self.root, timeout=10).stdout.split("\n")
            tops = [os.path.realpath(line.partition(" ")[2]) for line in listed if line.startswith("worktree ")]
            if own := max((top for top in tops if f"{self.root}/".startswith(f"{top}/")), key=len, default=""):
                twins = (Workspace(top + self.root.removeprefix(own), self.name) for top in tops)
                return [twin for twin in twins if os.path.isdir(twin.folder)]
        return [self]


def find(project_dir: str, cwd: str) -> Workspace | None:
    for root in _roots(project_dir, cwd):
        for name in TRELLIS, OURS:
            # Other tools have a .workflow/ too.
            if os.path.exists(f"{root}/{name}/workflow.md") or os.path.isdir(f"{root}/{name}/tasks"):
                return Workspace(root, name)
    return Workspace(project_dir, TRELLIS) if os.path.isdir(f"{project_dir}/{TRELLIS}") else None


def _roots(project_dir: str, cwd: str) -> Iterator[str]:
    """The project's own comes first, so that a clone inside it never takes over."""
    yield project_dir
    while cwd.startswith(f"{project_dir}/"):
        yield cwd
        cwd = os.path.dirname(cwd)
    from glob import glob

    nested = [name for depth in ("*", "*/*") for name in glob(f"{depth}/{TRELLIS}", root_dir=project_dir)]
    roots = [f"{project_dir}/{os.path.dirname(name)}" for name in nested if not name.startswith("node_modules/")]
    if len(own := [root for root in roots if not os.path.exists(f"{root}/.git")]) == 1:
        yield own[0]


def require(found: Workspace | None) -> Workspace:
    if found is None:
        raise HooklineError(MISSING)
    return found


def of(event: Event) -> Workspace | None:
    if event.work_dir != event.project_dir and (found := find(event.work_dir, event.cwd)):
        return found._replace(started_in=event.project_dir + found.root.removeprefix(event.work_dir))
    return find(event.project_dir, event.cwd)
