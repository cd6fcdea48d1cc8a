"""The files that an approved line may read: those in a readable place that are not named like a secret."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from hookline import Globs, is_inside
from hookline.packs.readonly import Options
from hookline.packs.readonly.outside import Outside
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.syntax import Wildcard
from hookline.packs.safety import SECRET_FILES
from hookline.shell import join_path

MAX_FILES = 20_000  # that a wildcard or a search may reach

# The safety pack denies, so it lists only what is surely secret. Here a doubt costs no more than the usual prompt.
_MAYBE_SECRET = [
    *("*.env", ".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", "kubeconfig"),
    *("credentials.json", "credentials.y*ml", "secrets.json", "secrets.y*ml", "secrets.toml"),
]
_SECRETS = Globs([*SECRET_FILES, *(f"/**/{name}" for name in _MAYBE_SECRET), "!/**/.env/"])
_PASSWORD_IN_GIT_SETTINGS = re.compile(rb"(?i)https?://[^/\s]*@|extraheader|password|token")
# These mean one thing to the hook and another to the shell, as /proc/self/cwd does.
_PER_PROCESS = re.compile(r"/+(proc|dev)(/|$)")


class Places:
    def __init__(self, project: str, settings: Options, environment: Mapping[str, str]) -> None:
        self.project = os.path.realpath(project)
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.others = [
            os.path.realpath(os.path.join(project, os.path.expanduser(folder)))
            for folder in settings.get("folders", ())
        ]
        self.own = list(self.others)
        if not is_inside(self.home, self.project):  # to start an agent in the home folder does not open all of it
            self.own.append(self.project)
        self.outside = Outside(self.project, self.home, environment) if settings.get("outside", True) else None

    def is_own(self, real: str) -> bool:
        return any(is_inside(real, folder) for folder in self.own)

    def inside(self, path: str) -> str:
        """Where the path really leads, if that may be looked at."""
        real, written = os.path.realpath(path), os.path.normpath(path)
        is_git_bashs = os.path.splitdrive(real)[0] and not os.path.splitdrive(path)[0]  # its /work is not C:\work
        if is_git_bashs or (_PER_PROCESS.match(written) and written != real):
            raise NotApproved(f"it is not certain where {path} leads")
        if self.is_own(real):
            return real
        if not self.outside:
            raise NotApproved(f"{path} is outside the project")
        if self.outside.is_personal(written) or not self.outside.is_readable(real):
            raise NotApproved(f"{path} is outside the places that may be read")
        return real

    def check_listing(self, path: str) -> None:
        """More places may be listed than may be read."""
        both = os.path.normpath(path), os.path.realpath(path)
        if not (self.outside and all(map(self.outside.may_be_listed, both))):
            self.inside(path)

    def check_contents(self, path: str) -> None:
        real = self.inside(path)
        if is_secret(os.path.normpath(path)) or self.holds_secret(real):
            raise NotApproved(f"{path} may hold secrets")

    def holds_secret(self, real: str) -> bool:
        if is_secret(real):
            return True
        if self.is_own(real) or not os.path.exists(real) or os.path.isdir(real):
            return False
        # Tickets and decrypted copies in a temporary folder have any name, but only their owner may read them.
        mode = os.stat(real).st_mode
        return not stat.S_ISREG(mode) or not mode & (stat.S_IRGRP | stat.S_IROTH)

    def paths(self, word: str, cwd: str) -> Iterator[str]:
        """The paths that a word may stand for."""
        return (join_path(cwd, value) for value in self.values(word, cwd))

    def values(self, word: str, cwd: str) -> Iterator[str]:
        """What the shell may make of a word. Hidden files count, as a shell can be set to match them."""
        yield str(word)
        if not isinstance(word, Wildcard):
            return
        if re.search(r"(^|/)\.\.?[*?]", word):  # in some shells, `.*` matches `..`
            raise NotApproved(f"shells differ on what `{word}` matches")
        if os.path.splitdrive(cwd)[0] and (word.startswith("/") or "\\" in word):
            raise NotApproved(f"Git Bash and Windows differ on what `{word}` matches")
        self.inside(join_path(cwd, word))
        matches = list(islice(self._matches(word, cwd), MAX_FILES + 1))
        if len(matches) > MAX_FILES:
            raise NotApproved(f"`{word}` matches more than {MAX_FILES:,} files")
        for match in matches:
            if match.startswith(("-", "+")):
                raise NotApproved(f"`{word}` matches {match}, which would be taken for an option")
            yield match

    def _matches(self, word: str, cwd: str) -> Iterator[str]:
        """`**/` stands for one folder in some shells, and for any number in others. This covers both."""
        if "**" not in word:
            yield from glob.iglob(_in_any_case(word), root_dir=cwd, include_hidden=True)
            return
        parts = re.fullmatch(r"((?:[^*?]*/)?)\*\*/(?!.*\*\*)([^/].*)", word)
        if not parts:
            raise NotApproved(f"shells differ on what `{word}` matches")
        start, rest = parts.groups()
        top = join_path(cwd, start)
        if not os.path.isdir(top):
            return
        self.inside(top)
        for folder in (top, *(entry.path for entry in walk(top) if entry.is_dir())):
            for match in glob.iglob(_in_any_case(rest), root_dir=folder, include_hidden=True):
                yield start + os.path.join(folder.removeprefix(top), match)


def walk(
    folder: str, is_skipped: Callable[[os.DirEntry[str]], bool] = lambda entry: False
) -> Iterator[os.DirEntry[str]]:
    """All that is under a folder. Links are not followed."""
    pending, count = [folder], 0
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                count += 1
                if count > MAX_FILES:
                    raise NotApproved(f"{folder} has more than {MAX_FILES:,} files, too many to check for secrets")
                if is_skipped(entry):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                yield entry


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
