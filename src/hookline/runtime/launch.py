"""`hookline launch`: the launcher for Windows. It does what run.sh and no_launcher.sh do, and answers one-shot.

Its exit status is 0 with a reply, 3 with a denial, and anything else if the hooks could not run.
"""

from __future__ import annotations

import os
import sys

from hookline.base import git, paths
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import NoReturn
from hookline.runtime import PYTHON_FLAGS, engines, spawned_call

_HANDED_OVER = "HOOKLINE_HANDED_OVER"
_SET_UP_BY_INIT = ("config.toml", "installed.json", "hooks")


def main(host: str, native: str, entry: str, start_variable: str = "") -> NoReturn:
    try:
        project_dir = _find_project(os.environ.get(start_variable) or os.curdir, entry)
    except HooklineError as error:
        os.write(2, f"Hookline: {error}\n".encode(errors="replace"))
        sys.exit(1)
    if project_dir is None:
        from hookline import hosts

        os.write(1, hosts.load(host).silence.encode())
        sys.exit(0)

    python = engines.python_of(project_dir)
    if python is None:
        engines.use_in(project_dir)
    elif not os.environ.pop(_HANDED_OVER, "") and not os.path.samefile(python, sys.executable):
        import subprocess

        argv = [python, *PYTHON_FLAGS, "-m", "hookline", "launch", host, native, entry, start_variable]
        sys.exit(subprocess.call(argv, stdin=0, stdout=1, stderr=2, env={**os.environ, _HANDED_OVER: "1"}))
    os.chdir(project_dir)
    spawned_call.main(host, native, entry, denies_by_status=True)


def _find_project(start: str, entry: str) -> str | None:
    """The folder whose hooks apply, or None if there are none. Raises HooklineError if they have been lost."""
    if not os.path.isdir(start):
        raise HooklineError(f"the folder {start} is gone, and its hooks with it. Start a new session in the project.")
    start = os.path.realpath(start)
    repository = git.top(start)
    folders = [start]
    while folders[-1] not in (repository, os.path.dirname(folders[-1])):
        folders.append(os.path.dirname(folders[-1]))
    if repository and os.path.isfile(os.path.join(repository, ".git")):
        # A worktree that has no hooks of its own gets those of the main checkout.
        folders.append(os.path.dirname(git.common_dir(repository)))
    with_hooks = [folder for folder in folders if os.path.lexists(os.path.join(folder, ".hookline"))]

    if entry == "user":
        if not os.path.exists(paths.user()):
            return None
        return with_hooks[0] if with_hooks else repository or start
    if any(os.path.isfile(os.path.join(folder, ".hookline", "run")) for folder in with_hooks):
        return with_hooks[0]
    for folder in with_hooks:
        _check_not_damaged(os.path.join(folder, ".hookline"))
    if repository:
        _check_not_in_git(folders)
    return None


def _check_not_damaged(folder: str) -> None:
    if not os.path.isdir(folder):  # git makes a link into a file where links are switched off
        raise HooklineError(f"{folder} must be a folder, or a link to one. Restore it, or remove it.")
    # Other files, such as __pycache__, are ignored by git and stay behind on a branch that never had hooks.
    if any(os.path.lexists(os.path.join(folder, name)) for name in _SET_UP_BY_INIT):
        raise HooklineError(f"{os.path.join(folder, 'run')} is missing or damaged. Run: hookline init")


def _check_not_in_git(folders: list[str]) -> None:
    from hookline.base import safe_git

    for folder in folders:
        try:
            listed = safe_git.run(folder, "ls-files", ".hookline/run", timeout=20)
        except HooklineError:  # there is no git
            return
        if listed.stdout:
            lost = os.path.join(folder, ".hookline")
            raise HooklineError(f"{lost} is in git, but not in this checkout. Run: git restore .hookline")
