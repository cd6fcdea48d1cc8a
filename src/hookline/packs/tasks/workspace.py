"""Find the workspace: the `.trellis/` or `.workflow/` folder that holds the workflow, the tasks and the specs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from hookline import IS_WINDOWS, Event, HooklineError, is_inside, relative_path, run
from hookline.packs.tasks import files

TRELLIS_FOLDER = ".trellis"
HOOKLINE_FOLDER = ".workflow"
NOT_FOUND = (
    f"this project has no {TRELLIS_FOLDER}/ or {HOOKLINE_FOLDER}/ folder. Run `hookline init --pack tasks`, "
    "or remove [packs.tasks] from .hookline/config.toml."
)


class Workspace(NamedTuple):
    root: str  # the folder that contains the workspace; paths in manifests are relative to it
    name: str  # TRELLIS_FOLDER or HOOKLINE_FOLDER
    starting_root: str = ""  # if the agent has moved to another git worktree, the root in the one where it started

    def path(self, *parts: str) -> str:
        """The absolute path of the workspace folder, or of something in it."""
        return os.path.join(self.root, self.name, *parts)

    def resolve(self, path: str) -> str:
        """The real path of a file that is given relative to the root."""
        if IS_WINDOWS or os.path.isabs(path):  # on Windows, `islink` does not see a junction
            return os.path.realpath(os.path.join(self.root, path))
        real_path = self.root.rstrip("/")  # it has no links, and `realpath` would look at each of its parts again
        for name in path.split("/"):
            real_path += f"/{name}"
            if name in ("", ".", "..") or os.path.islink(real_path):
                return os.path.realpath(os.path.join(self.root, path))
        return real_path

    def contains(self, real_path: str) -> bool:
        """Whether a path is part of the project.

        Teams share the workspace or its tasks/ folder through a symbolic link, so the targets of those two count.
        """
        if is_inside(real_path, self.root):
            return True
        return any(is_inside(real_path, os.path.realpath(folder)) for folder in (self.path(), self.path("tasks")))

    def read_file(self, path: str, limit: int) -> files.TextFile:
        """Read a file that is given relative to the root. Raises FileError, also if it is not part of the project."""
        real_path = self.resolve(path)
        if not self.contains(real_path):
            raise files.FileError("points outside the project")
        return files.read(real_path, limit)

    def in_session_worktrees(self) -> list[Workspace]:
        """This workspace, and its copy in the worktree where the agent started. This does not run git."""
        if self.starting_root:
            return [self, Workspace(self.starting_root, self.name)]
        return [self]

    def in_all_worktrees(self) -> list[Workspace]:
        """The copies of this workspace in all the repository's worktrees, the main one first. This runs git."""
        worktrees = _list_worktrees(self.root)
        enclosing = [worktree for worktree in worktrees if is_inside(self.root, worktree)]
        if not enclosing:
            return [self]
        own_worktree = max(enclosing, key=len)
        copies = [Workspace(_same_path_in(worktree, self.root, own_worktree), self.name) for worktree in worktrees]
        return [copy for copy in copies if os.path.isdir(copy.path())]


def _list_worktrees(folder: str) -> list[str]:
    try:
        output = run(["git", "worktree", "list", "--porcelain"], cwd=folder, timeout=10).stdout
    except HooklineError:
        return []
    lines = [line for line in output.split("\n") if line.startswith("worktree ")]
    return [os.path.realpath(line.removeprefix("worktree ")) for line in lines]


def _same_path_in(other_worktree: str, path: str, worktree: str) -> str:
    """The path in `other_worktree` that corresponds to `path` in `worktree`."""
    if path == worktree:
        return other_worktree
    return os.path.join(other_worktree, relative_path(path, worktree))


def find_workspace(project_dir: str, cwd: str) -> Workspace | None:
    for root in _candidate_roots(project_dir, cwd):
        for name in (TRELLIS_FOLDER, HOOKLINE_FOLDER):
            candidate = Workspace(root, name)
            # The name alone proves nothing, because other tools also use a .workflow/ folder.
            if os.path.exists(candidate.path("workflow.md")) or os.path.isdir(candidate.path("tasks")):
                return candidate
    incomplete = Workspace(project_dir, TRELLIS_FOLDER)
    if os.path.isdir(incomplete.path()):
        return incomplete
    return None


def _candidate_roots(project_dir: str, cwd: str) -> Iterator[str]:
    """The project's root comes first, so that a repository cloned inside the project cannot replace its workspace."""
    yield project_dir
    folder = cwd
    while folder != project_dir and is_inside(folder, project_dir):
        yield folder
        folder = os.path.dirname(folder)
    nested = _nested_trellis_roots(project_dir)
    if len(nested) == 1:
        yield nested[0]


def _nested_trellis_roots(project_dir: str) -> list[str]:
    """The folders one or two levels down that have a .trellis/, apart from dependencies and other repositories."""
    from glob import glob  # most one-shot calls find the workspace before they get here

    roots = []
    for pattern in (f"*/{TRELLIS_FOLDER}", f"*/*/{TRELLIS_FOLDER}"):
        for match in glob(pattern, root_dir=project_dir):
            root = os.path.join(project_dir, os.path.dirname(match))
            is_dependency = is_inside(root, os.path.join(project_dir, "node_modules"))
            if not is_dependency and not os.path.exists(os.path.join(root, ".git")):
                roots.append(root)
    return roots


def workspace_for(event: Event) -> Workspace | None:
    """The workspace in the worktree where the agent is working, or else the project's."""
    if event.work_dir != event.project_dir:
        workspace = find_workspace(event.work_dir, event.cwd)
        if workspace:
            starting_root = _same_path_in(event.project_dir, workspace.root, event.work_dir)
            return workspace._replace(starting_root=starting_root)
    return find_workspace(event.project_dir, event.cwd)


def require_workspace(workspace: Workspace | None) -> Workspace:
    if workspace is None:
        raise HooklineError(NOT_FOUND)
    return workspace


def is_trellis_project(project_dir: str) -> bool:
    workspace = find_workspace(project_dir, project_dir)
    return workspace is not None and workspace.name == TRELLIS_FOLDER
