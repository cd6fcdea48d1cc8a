"""The places outside the project that may be read: other repositories, temporary folders and package caches."""

import os
import re
from collections.abc import Mapping

from hookline import git_root, is_inside

# Folders of the home that stay closed, like the hidden ones, even if they hold a repository.
_PERSONAL = re.compile(
    r"""(?ix)desktop|documents|downloads|pictures|photos|music|movies|videos|mail|maildir|notes|dotfiles|library|appdata
    |snap|(dropbox|onedrive|icloud|nextcloud|google[ ]drive).*"""
)
_CACHES_IN_HOME = ("go/pkg/mod", ".cargo/registry/src", ".m2/repository")
_PROGRAM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")
_INSTALLED_PACKAGES = re.compile(r"/lib/(python[\d.]+/(site|dist)-packages|node_modules)(/|$)")


class Outside:
    def __init__(self, project: str, home: str, environment: Mapping[str, str]) -> None:
        self.home = home
        caches = [environment.get("GOMODCACHE", ""), *(os.path.join(home, cache) for cache in _CACHES_IN_HOME)]
        self.caches = _real_folders(caches)
        temporary = [environment.get("TMPDIR", "")]
        if os.sep == "/":  # Git Bash has a /tmp of its own, which is not C:\tmp
            temporary += ["/tmp", "/var/tmp"]
        self.temporary = _real_folders(temporary)
        # Where people keep their repositories. Elsewhere, one may hold system files, as /etc does with etckeeper.
        self.workspaces = [home, *self.temporary]
        if not is_inside(home, os.path.dirname(project)):
            self.workspaces += _real_folders([os.path.dirname(project)])

    def is_readable(self, real: str) -> bool:
        if is_inside(self.home, real):
            return False
        if self._is_package(real):
            return True
        if not os.path.lexists(real):  # it holds nothing to show
            return self._is_in_workspace(real) and not self.is_personal(real)
        top = git_root(real)
        if top and not is_inside(self.home, top) and self._is_in_workspace(top):
            return not self.is_personal(top)
        return not is_inside(real, self.home) and any(is_inside(real, folder) for folder in self.temporary)

    def may_be_listed(self, path: str) -> bool:
        """Whether the names in a folder may be shown, even if its files may not be read."""
        if is_inside(self.home, path):
            return False
        if is_inside(path, self.home):
            return not self.is_personal(path)
        return os.sep == "/" and any(is_inside(path, folder) for folder in _PROGRAM_FOLDERS)

    def is_personal(self, path: str) -> bool:
        if not is_inside(path, self.home) or self._is_package(path):
            return False
        first = os.path.relpath(path, self.home).split(os.sep)[0]
        return first.startswith(".") or bool(_PERSONAL.fullmatch(first))

    def _is_in_workspace(self, path: str) -> bool:
        return any(is_inside(path, folder) and path != folder for folder in self.workspaces)

    def _is_package(self, path: str) -> bool:
        if _INSTALLED_PACKAGES.search(path.replace(os.sep, "/")):
            return True
        # Go keeps clones in cache/vcs, and their URLs can hold a password.
        return any(
            is_inside(path, cache) and not is_inside(path, os.path.join(cache, "cache")) for cache in self.caches
        )


def _real_folders(paths: list[str]) -> list[str]:
    """Without those that are not set, and without the root folder."""
    folders = [os.path.realpath(path) for path in paths if os.path.isabs(path)]
    return [folder for folder in folders if folder != os.path.dirname(folder)]
