"""Find the work tree and the branch of a folder by reading .git. Starting git would cost more than a whole call."""

from __future__ import annotations

import os

# What HEAD names in a repository that keeps its refs in a reftable, which only git can read.
_REFTABLE_BRANCH = ".invalid"


def top(folder: str) -> str | None:
    """The root of the work tree that holds `folder`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def branch(folder: str) -> str:
    """The branch that is checked out at `folder`. It is empty outside git and on a detached HEAD."""
    root = top(folder)
    if not root:
        return ""
    head = _read_small_file(os.path.join(_git_dir(root), "HEAD"))
    if not head.startswith("ref: "):
        return ""
    name = head.removeprefix("ref: refs/heads/")
    if name == _REFTABLE_BRANCH:
        import subprocess  # slow to import, and rarely needed

        return subprocess.check_output(["git", "branch", "--show-current"], cwd=folder, text=True).strip()
    return name


def work_dir(project_dir: str, folder: str) -> str:
    """The project's folder in the worktree that holds `folder`.

    That is `project_dir` itself, unless `folder` is in another worktree of the same repository.
    """
    if folder == project_dir:
        return project_dir
    project_root = top(project_dir)
    other_root = top(folder)
    if not project_root or not other_root or project_root == other_root:
        return project_dir
    if common_dir(project_root) != common_dir(other_root):
        return project_dir
    in_other_worktree = os.path.realpath(os.path.join(other_root, os.path.relpath(project_dir, project_root)))
    if os.path.isdir(in_other_worktree):
        return in_other_worktree
    return project_dir


def common_dir(root: str) -> str:
    """The .git folder that all worktrees of the repository share."""
    git_dir = _git_dir(root)
    return os.path.realpath(os.path.join(git_dir, _read_small_file(os.path.join(git_dir, "commondir"))))


def is_changing_files(folder: str) -> bool:
    """Whether git may be writing to the work tree that holds `folder`. It locks the index for that time."""
    root = top(folder)
    return root is not None and os.path.exists(os.path.join(_git_dir(root), "index.lock"))


def _git_dir(root: str) -> str:
    """The work tree's own git folder. In a linked worktree or a submodule, .git is a file that names it."""
    linked = _read_small_file(os.path.join(root, ".git")).removeprefix("gitdir: ")
    return os.path.join(root, linked or ".git")


def _read_small_file(path: str) -> str:
    """The text without the whitespace around it. It is empty for a folder, or a file that cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read(4096)).strip()
    except OSError:
        return ""
