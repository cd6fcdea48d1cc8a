"""Whether git only reads in a folder. A repository's settings can make even `git status` run a program.

The user's own settings, in their home folder, are trusted. Those of a repository can be written from the project.
"""

import os
import re
from collections.abc import Mapping

from hookline import git_root, is_inside, run
from hookline.packs.readonly.places import Places
from hookline.packs.readonly.refusal import NotApproved

_TIMEOUT = 5
_HARMLESS_SETTING = re.compile(
    r"""core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf
        |eol|safecrlf|worktree|hookspath|sparsecheckout\w*|untrackedcache|longpaths|quotepath|editor|sshcommand)
    |extensions\.(worktreeconfig|objectformat|refstorage|relativeworktrees)
    |remote\..+\.(url|pushurl|fetch|push|prune|tagopt|gh-resolved)
    |submodule\.(.+\.)?(url|active|branch)
    |diff\.(algorithm|renames|colormoved)
    |gpg\.format
    |lfs\.(repositoryformatversion|url|.+\.access|.+\.locksverify)
    |(user|branch|alias|color|commit|tag|pull|push|fetch|rebase|rerere|init|gc|maintenance|gui|credential|http
        |advice|index|pack|feature|include|includeif)\..+""",
    re.VERBOSE,
)
_PASSWORD_IN_URL = re.compile(r"https?://[^/]*@")


class Repository:
    def __init__(self, folder: str, environment: Mapping[str, str]) -> None:
        self.folder, self.environment = folder, environment
        # This fails in a bare repository, which can lie among the project's files as an ordinary folder.
        found = self._git("rev-parse", "--show-toplevel", "--git-path", "hooks").splitlines()
        if len(found) != 2:
            raise NotApproved(f"{folder} is not in a git work tree")
        self.top, self.hooks = (os.path.realpath(os.path.join(folder, path)) for path in found)
        fields = self._git("config", "--list", "--show-scope", "-z").split("\0")[:-1]
        if not fields:
            raise NotApproved("git's settings could not be read")
        self.settings = [
            (scope, *entry.partition("\n")[::2]) for scope, entry in zip(fields[::2], fields[1::2], strict=True)
        ]

    def check_is_known(self, places: Places) -> None:
        is_listed = any(is_inside(self.top, folder) for folder in places.others)
        if self.top != git_root(self.folder) or not (is_listed or self.top == git_root(places.project)):
            raise NotApproved(f"{self.folder} is in another repository, which has its own settings")

    def check_runs_nothing(self) -> None:
        for scope, name, _ in self.settings:
            if scope in ("local", "worktree") and not _HARMLESS_SETTING.fullmatch(name):
                raise NotApproved(f"the setting {name} of the repository at {self.top} is not on the list")
        if os.path.exists(os.path.join(self.hooks, "post-index-change")):
            raise NotApproved("git would run the repository's post-index-change hook")
        for folder in self._submodules():
            Repository(folder, self.environment).check_runs_nothing()

    def check_remotes_have_no_password(self) -> None:
        if any(_PASSWORD_IN_URL.search(f"{name} {value}") for _, name, value in self.settings):
            raise NotApproved("the URL of a remote may hold a password")

    def _submodules(self) -> list[str]:
        """`git status` and `git diff` start git in each one that is checked out."""
        file = os.path.join(self.top, ".gitmodules")
        if not os.path.exists(file):
            return []
        entries = self._git("config", "--file", file, "-z", "--get-regexp", r"\.path$").split("\0")[:-1]
        folders = [os.path.realpath(os.path.join(self.top, entry.partition("\n")[2])) for entry in entries]
        return [
            folder
            for folder in folders
            if folder != self.top and is_inside(folder, self.top) and os.path.exists(os.path.join(folder, ".git"))
        ]

    def _git(self, *words: str) -> str:
        done = run(["git", *words], cwd=self.folder, timeout=_TIMEOUT, env=self.environment)
        return "" if done.code else done.stdout
