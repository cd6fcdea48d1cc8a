"""The branches that a `git push` would update."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cached_property

from hookline.base import git_config
from hookline.model.event import Event
from hookline.shell import Arguments, Command, Unknown, arguments, workdir
from hookline.shell.model import shows_expansion
from hookline.shell.options import split_arguments

_HEADS = "refs/heads/"
_PRINT_CURRENT_BRANCH = (
    ("git", "branch", "--show-current"),
    ("git", "rev-parse", "--abbrev-ref", "HEAD"),
    ("git", "symbolic-ref", "--short", "HEAD"),
)


def destinations(event: Event, command: Command, checked_out: list[list[str]]) -> list[list[str]] | None:
    """In the form of `branches.of`. None if the command is not a push."""
    if command.program != "git" and not isinstance(command.program, Unknown):
        return None
    given = split_arguments("git", command.argv)
    if given.operands[:1] != ("push",):
        return None
    return _Push(command, given, workdir(command) or event.cwd, checked_out).destinations()


class _Push:
    def __init__(self, command: Command, given: Arguments, folder: str, checked_out: list[list[str]]) -> None:
        self.command = command
        self.given = given
        self.folder = folder
        self.checked_out = checked_out

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        return git_config.settings(self.folder, arguments(self.command).values("-c"))

    @cached_property
    def refs(self) -> list[str]:
        return git_config.refs(self.folder)

    def setting(self, name: str) -> str:
        return self.settings.get(name.lower(), [""])[-1]

    def destinations(self) -> list[list[str]]:
        refspecs = list(self.given.operands[2:])
        while "tag" in refspecs[:-1]:  # `tag NAME`
            position = refspecs.index("tag")
            refspecs[position : position + 2] = ["refs/tags/"]
        if self.given.has("--mirror"):
            return self.mirrored()
        if self.given.has("--all", "--branches"):
            return self.local_branches()
        if refspecs or self.given.has("--tags"):
            return self.of_refspecs(refspecs)
        return self.by_default()

    def by_default(self) -> list[list[str]]:
        remote = self.remote()
        if self.setting(f"remote.{remote}.mirror") == "true":
            return self.mirrored()
        refspecs = self.settings.get(f"remote.{remote}.push".lower())
        if refspecs:
            return self.of_refspecs(refspecs)
        if self.setting("push.default") == "matching":
            return self.local_branches()
        return [[self.mapped(name) for name in branch] for branch in self.checked_out]

    def remote(self) -> str:
        if len(self.given.operands) > 1:
            return self.given.operands[1]
        branch = self.checked_out[0][-1]
        names = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
        return next(filter(None, map(self.setting, names)), "origin")

    def mapped(self, branch: str) -> str:
        """Where a branch goes when the line names no destination."""
        if self.setting("push.default") in ("upstream", "tracking"):
            return self.setting(f"branch.{branch}.merge").removeprefix(_HEADS) or branch
        return branch

    def local_branches(self) -> list[list[str]]:
        return self.checked_out + [[ref.removeprefix(_HEADS)] for ref in self.refs if ref.startswith(_HEADS)]

    def mirrored(self) -> list[list[str]]:
        """A mirror also deletes each branch that only the remote has, and some of those may not be fetched yet."""
        fetched = [[ref.split("/", 3)[-1]] for ref in self.refs if ref.startswith("refs/remotes/")]
        return [*self.local_branches(), *fetched, [Unknown("…")]]

    def of_refspecs(self, refspecs: list[str]) -> list[list[str]]:
        return [branch for refspec in refspecs for branch in self.of_refspec(refspec)]

    def of_refspec(self, refspec: str) -> list[list[str]]:
        source, colon, target = refspec.removeprefix("+").rpartition(":")
        if colon and not target:  # `:` stands for the branches that both sides have.
            return self.local_branches()
        name = target.removeprefix(_HEADS).removeprefix("heads/")
        if isinstance(refspec, Unknown) and (shows_expansion(name) or not colon):
            if self.is_current_branch(name):
                return self.checked_out
            return [[Unknown(name)]]
        if name.startswith(("refs/", "tags/", "^")):
            return []
        if name in ("HEAD", "@"):
            return self.checked_out
        if "*" in name:
            return self.of_glob(source.removeprefix(_HEADS) or name, name)
        if colon or self.given.has("-d", "--delete"):
            return [[name]]
        if f"refs/tags/{target}" in self.refs and _HEADS + name not in self.refs:
            return []
        return [[self.mapped(name)]]

    def of_glob(self, source: str, target: str) -> list[list[str]]:
        before, _, after = source.partition("*")
        if source.startswith("refs/"):  # They are not local branches.
            return [[Unknown(target.replace("*", "…"))]]
        names = [branch[-1] for branch in self.local_branches() if fnmatchcase(branch[-1], source)]
        return [[target.replace("*", name.removeprefix(before).removesuffix(after))] for name in names]

    def is_current_branch(self, word: str) -> bool:
        """Whether an unknown word is just what a command such as `git branch --show-current` printed."""
        feeders = [feeder.argv for feeder in self.command.fed_by]
        if len(feeders) != 1 or feeders[0] not in _PRINT_CURRENT_BRANCH:
            return False
        text = " ".join(feeders[0])
        if word in (f"$({text})", f"`{text}`"):
            return True
        unknown_words = [each for each in self.command.argv if isinstance(each, Unknown)]
        return len(unknown_words) == 1 and word.strip("${}[@]").isidentifier() and word.count("$") == 1
