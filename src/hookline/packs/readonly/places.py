"""The files that an approved line may read: those in the project that are not named like a secret."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from hookline import Globs, is_inside
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.syntax import Wildcard
from hookline.packs.safety import SECRET_FILES

MAX_FILES = 20_000  # that a wildcard or a search may reach

# The safety pack denies, so it lists only what is surely secret. Here a doubt costs no more than the usual prompt.
_MAYBE_SECRET = [
    *("*.env", ".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", "kubeconfig"),
    *("credentials.json", "credentials.y*ml", "secrets.json", "secrets.y*ml", "secrets.toml"),
]
_SECRETS = Globs([*SECRET_FILES, *(f"/**/{name}" for name in _MAYBE_SECRET), "!/**/.env/"])
_PASSWORD_IN_GIT_SETTINGS = re.compile(rb"(?i)https?://[^/\s]*@|extraheader|password|token")


class Places:
    def __init__(self, project: str, others: Sequence[str]) -> None:
        self.project = os.path.realpath(project)
        self.others = [os.path.realpath(os.path.join(project, os.path.expanduser(folder))) for folder in others]

    def inside(self, path: str) -> str:
        """Where the path really leads, if that may be looked at."""
        real = os.path.realpath(path)
        if not any(is_inside(real, folder) for folder in (self.project, *self.others)):
            raise NotApproved(f"{path} is outside the project")
        return real

    def check_contents(self, path: str) -> None:
        if is_secret(os.path.normpath(path)) or is_secret(self.inside(path)):
            raise NotApproved(f"{path} may hold secrets")

    def check_search(self, folder: str, is_searched: Callable[[str], bool], skips: Callable[[str], bool]) -> None:
        """`is_searched` is given a file's name, and `skips` a folder's. Like the search, this follows no links."""
        pending, count = [self.inside(folder)], 0
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > MAX_FILES:
                        raise NotApproved(f"{folder} has more than {MAX_FILES:,} files, too many to check for secrets")
                    if entry.is_dir(follow_symlinks=False):
                        if not skips(entry.name):
                            pending.append(entry.path)
                    elif is_searched(entry.name) and is_secret(entry.path):
                        raise NotApproved(f"the search would read {entry.path}, which may hold secrets")

    def paths(self, word: str, cwd: str) -> Iterator[str]:
        """The paths that a word may stand for. Hidden files count, as a shell can be set to match them."""
        path = os.path.join(cwd, word)
        yield path
        if not isinstance(word, Wildcard):
            return
        if "**" in word or re.search(r"(^|/)\.\.?[*?]", word):  # in some shells, `.*` matches `..`
            raise NotApproved(f"shells differ on what `{word}` matches")
        self.inside(path)
        matches = list(islice(glob.iglob(_in_any_case(word), root_dir=cwd, include_hidden=True), MAX_FILES + 1))
        if len(matches) > MAX_FILES:
            raise NotApproved(f"`{word}` matches more than {MAX_FILES:,} files")
        for match in matches:
            if match.startswith(("-", "+")):
                raise NotApproved(f"`{word}` matches {match}, which would be taken for an option")
            yield os.path.join(cwd, match)


def _in_any_case(pattern: str) -> str:
    """A shell can be set to ignore letter case in the parts of a path that have a wildcard."""
    parts = pattern.split("/")
    for position, part in enumerate(parts):
        if "*" in part or "?" in part:
            parts[position] = re.sub("[A-Za-z]", lambda letter: f"[{letter[0]}{letter[0].swapcase()}]", part)
    return "/".join(parts)


def is_secret(path: str) -> bool:
    path = path.replace(os.sep, "/")
    if path.lower().endswith("/config") and "/.git/" in path.lower() and os.path.isfile(path):
        with open(path, "rb") as settings:
            return bool(_PASSWORD_IN_GIT_SETTINGS.search(settings.read()))
    return _SECRETS.match(path, "/")
