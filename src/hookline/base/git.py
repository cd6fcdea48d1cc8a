"""Find the work tree and the branch of a folder by reading .git. Starting git would cost more than a whole call."""

from __future__ import annotations

import os

# What HEAD names in a repository that keeps its refs in a reftable, which only git can read.
_REFTABLE_BRANCH = ".invalid"
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_SHALLOW_FILE"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)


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
    in_other_worktree = real_path(os.path.join(other_root, os.path.relpath(project_dir, project_root)))
    if os.path.isdir(in_other_worktree):
        return in_other_worktree
    return project_dir


def work_dirs(project_dir: str) -> list[str]:
    """The project's folder in each worktree of its repository, starting with `project_dir` itself."""
    root = top(project_dir)
    if not root:
        return [project_dir]
    dot_git = os.path.join(root, ".git")
    if os.path.isdir(dot_git) and not os.path.exists(os.path.join(dot_git, "worktrees")):
        return [project_dir]
    in_repository = os.path.relpath(project_dir, root)
    others = [os.path.normpath(os.path.join(worktree, in_repository)) for worktree in _worktrees(common_dir(root))]
    return list(dict.fromkeys([project_dir, *others]))


def _worktrees(common: str) -> list[str]:
    roots = []
    if os.path.basename(common) == ".git":  # a bare repository has no main worktree
        roots.append(os.path.dirname(common))
    records = os.path.join(common, "worktrees")
    try:
        names = os.listdir(records)
    except OSError:
        return roots
    for name in names:
        dot_git = _read_small_file(os.path.join(records, name, "gitdir"))
        if dot_git:
            roots.append(os.path.dirname(real_path(os.path.join(records, name, dot_git))))
    return roots


def real_path(path: str) -> str:
    """The path with its links followed, or as it is if a link cannot be read or the system refuses the name."""
    try:
        return os.path.realpath(path)
    except (OSError, ValueError, RecursionError):
        return path


def common_dir(root: str) -> str:
    """The .git folder that all worktrees of the repository share."""
    git_dir = _git_dir(root)
    return real_path(os.path.join(git_dir, _read_small_file(os.path.join(git_dir, "commondir"))))


def index_file(root: str) -> str:
    """The file that lists what git tracks in a work tree."""
    return os.path.join(_git_dir(root), "index")


def clean_environment() -> dict[str, str]:
    """The variables to start git with. Inside one of git's own hooks, some would point it at another repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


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
    except (OSError, ValueError):
        return ""
