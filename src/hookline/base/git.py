"""Which checkout and branch a folder is in, read from .git: starting git would cost more than a whole call."""

from __future__ import annotations

import os


def top(folder: str) -> str | None:
    """The root of the work tree that holds `folder`."""
    while not os.path.exists(f"{folder}/.git"):
        folder, tail = os.path.split(folder)
        if not tail:
            return None
    return folder


def branch(folder: str) -> str:
    """The branch checked out at `folder`; empty outside git and on a detached head."""
    root = top(folder)
    head = _line(f"{_git_dir(root)}/HEAD") if root else ""
    name = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""
    if name == ".invalid":  # the repository keeps its refs in a reftable, which only git can read
        import subprocess

        return subprocess.check_output(["git", "branch", "--show-current"], cwd=folder, text=True).strip()
    return name


def work_dir(project_dir: str, folder: str) -> str:
    """Where the project lies in the worktree that holds `folder`, if that is another worktree of its repository."""
    if folder == project_dir:
        return project_dir
    here, there = top(project_dir), top(folder)
    if not here or not there or here == there or common_dir(here) != common_dir(there):
        return project_dir
    twin = os.path.realpath(there + project_dir.removeprefix(here))
    return twin if os.path.isdir(twin) else project_dir


def common_dir(root: str) -> str:
    """The .git folder that all worktrees of the repository share."""
    own = _git_dir(root)
    return os.path.realpath(os.path.join(own, _line(f"{own}/commondir")))


def _git_dir(root: str) -> str:
    link = _line(f"{root}/.git")
    return os.path.join(root, link.removeprefix("gitdir: ") or ".git")


def _line(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read(4096)).strip()
    except OSError:
        return ""
