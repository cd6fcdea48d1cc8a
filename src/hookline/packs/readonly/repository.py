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
        found = self._git("rev-parse", "--show-toplevel", "--git-common-dir", "--git-path", "hooks").splitlines()
        if len(found) != 3:
            raise NotApproved(f"{folder} is not in a git work tree")
        self.top, self.store, self.hooks = (os.path.realpath(os.path.join(folder, path)) for path in found)
        fields = self._git("config", "--list", "--show-scope", "-z").split("\0")[:-1]
        if not fields:
            raise NotApproved("git's settings could not be read")
        self.settings = [
            (scope, *entry.partition("\n")[::2]) for scope, entry in zip(fields[::2], fields[1::2], strict=True)
        ]

    def check_is_known(self, places: Places) -> None:
        if self.top != git_root(self.folder) or is_inside(places.home, self.top):
            raise NotApproved(f"the work tree of {self.folder} is the home folder, or is not where its .git is")
        if self.top == git_root(places.project) or any(is_inside(self.top, folder) for folder in places.others):
            return
        if not places.outside:
            raise NotApproved(f"{self.folder} is in another repository")
        places.inside(self.top)
        places.inside(self.store)  # a .git file can lead to any repository

    def check_holds(self, word: str, real: str) -> None:
        """Given a path that leaves the work tree, even to come back, `git diff` compares any two files or folders."""
        from_top = os.path.normpath(os.path.join(os.path.relpath(self.folder, self.top), word))
        leaves = from_top.split(os.sep)[0] == ".." or (os.path.isabs(word) and not is_inside(from_top, self.top))
        if leaves or not is_inside(real, self.top):
            raise NotApproved(f"{word} is outside the repository")

    def check_runs_nothing(self, reads_work_tree: bool) -> None:
        for scope, name, _ in self.settings:
            if scope in ("local", "worktree") and not _HARMLESS_SETTING.fullmatch(name):
                raise NotApproved(f"the setting {name} of the repository at {self.top} is not on the list")
        if os.path.exists(os.path.join(self.hooks, "post-index-change")):
            raise NotApproved("git would run the repository's post-index-change hook")
        for folder in self._submodules(reads_work_tree):
            Repository(folder, self.environment).check_runs_nothing(reads_work_tree)

    def check_remotes_have_no_password(self) -> None:
        if any(_PASSWORD_IN_URL.search(f"{name} {value}") for _, name, value in self.settings):
            raise NotApproved("the URL of a remote may hold a password")

    def _submodules(self, reads_work_tree: bool) -> set[str]:
        """`git status` and `git diff` start git in each one that is checked out, even if only the index has it."""
        paths = []
        file = os.path.join(self.top, ".gitmodules")
        if os.path.exists(file):
            entries = self._git("config", "--file", file, "-z", "--get-regexp", r"\.path$").split("\0")[:-1]
            paths += [entry.partition("\n")[2] for entry in entries]
        if reads_work_tree:
            index = run(["git", "ls-files", "--stage", "-z"], cwd=self.top, timeout=_TIMEOUT, env=self.environment)
            if index.code:
                raise NotApproved("git's index could not be read")
            paths += re.findall(r"(?:^|\0)160000 [^\t]*\t([^\0]*)", index.stdout)
        if any("\ufffd" in path for path in paths):
            raise NotApproved("the name of a submodule could not be read")
        folders = [os.path.realpath(os.path.join(self.top, path)) for path in paths]
        return {
            folder
            for folder in folders
            if folder != self.top and is_inside(folder, self.top) and os.path.exists(os.path.join(folder, ".git"))
        }

    def _git(self, *words: str) -> str:
        done = run(["git", *words], cwd=self.folder, timeout=_TIMEOUT, env=self.environment)
        return "" if done.code else done.stdout
