"""`safety.git`: commands that lose work only in some states of the repository, so git is asked about that state."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from hookline import Event, HooklineError, git_root
from hookline.packs.safety import places, repository
from hookline.packs.safety.judges import any_command
from hookline.packs.safety.repository import changes, lines
from hookline.shell import Command, Unknown, arguments, join_path

MAIN_BRANCHES = ("main", "master", "trunk", "develop", "production")
MAX_NAMES = 20  # of branches in one command. Each costs a few runs of git.


def _asks_git(test: Callable[[Command, Event, str], bool]) -> Callable[[Command, Event], bool]:
    """Give the test the repository's folder. Where git cannot tell, the answer is that work may be lost."""

    def loses_work(command: Command, event: Event) -> bool:
        if repository.is_throwaway(command, event):
            return False
        folder = repository.folder_of(command, event)
        if folder is None:
            return True
        try:
            return test(command, event, folder)
        except HooklineError:
            return True

    return loses_work


@any_command
def is_lasting(command: Command, event: Event) -> bool:
    return not repository.is_throwaway(command, event)


@any_command
def drops_commits(command: Command, event: Event) -> bool:
    """Whether it deletes or moves a branch or a tag that is the only one to hold some commits."""
    refs, _ = _changed_refs(command)
    return bool(refs) and _drops_commits(command, event)


@_asks_git
def _drops_commits(command: Command, event: Event, folder: str) -> bool:
    refs, new_places = _changed_refs(command)
    if len(refs) > MAX_NAMES or "refs/stash" in refs or "HEAD" in refs:
        return True
    if any(isinstance(ref, Unknown) for ref in refs):
        return not _is_fed_merged_branches(command)
    at_risk = [ref for ref in _existing(refs, folder) if not _is_saved_earlier(ref, command, event)]
    return any(_holds_only_copy(ref, refs, new_places, folder) for ref in at_risk)


def _changed_refs(command: Command) -> tuple[Sequence[str], Sequence[str]]:
    """The refs that lose their commit, and the commit that they point to afterwards, if they still exist."""
    subcommand = next(iter(arguments(command).operands), None)
    if subcommand is None:
        return (), ()
    own_words = command.argv[command.argv.index(subcommand) :]  # before them, -C is git's own option
    args = arguments(command._replace(argv=("git", *own_words)))
    names = args.operands[1:]
    if subcommand in ("checkout", "switch"):
        if not args.has("-B", "-C", "--force-create"):
            return (), ()
        names = (*args.values("-B", "-C", "--force-create"), *names)
        return _refs("heads", names[:1]), _start(names[1:])
    if subcommand == "update-ref":
        if args.has("--stdin"):  # it may be told to delete any of them
            return [Unknown("refs/heads/…")], ()
        if args.has("-d"):
            return names[:1], ()
        return [name for name in names[:1] if name.startswith("refs/heads/")], names[1:2]
    if subcommand == "fetch":
        forced = [each for each in names[1:] if ":" in each and (each[0] == "+" or args.has("-f", "--force"))]
        targets = [each.partition(":")[2].removeprefix("refs/heads/") for each in forced]
        return _refs("heads", targets), ()
    if subcommand == "tag":
        return _refs("tags", names), ()
    if args.has("-r", "--remotes") or not args.has("-D", "-M", "-C", "-f", "--force"):
        return (), ()  # the next fetch brings a remote's branches back
    if args.has("-D", "-d", "--delete"):
        return _refs("heads", names), ()
    if args.has("-M", "-C", "-m", "-c", "--move", "--copy"):
        return _refs("heads", names[-1:]), _start(names[:-1])
    return _refs("heads", names[:1]), _start(names[1:])


def _refs(kind: str, names: Sequence[str]) -> list[str]:
    """A name that is not known gives a ref that is not known."""
    return [type(name)(f"refs/{kind}/{name}") for name in names]


def _start(operands: Sequence[str]) -> Sequence[str]:
    return operands[:1] or ("HEAD",)


def _is_fed_merged_branches(command: Command) -> bool:
    """As in `git branch --merged | grep -v main | xargs git branch -D`."""
    listings = [source for source in command.fed_by if source.program == "git"]
    return bool(listings) and all(arguments(source).has("--merged") for source in listings)


def _existing(refs: Sequence[str], folder: str) -> list[str]:
    if not refs:
        return []
    return [ref for ref in lines(folder, "for-each-ref", "--format=%(refname)", "--", *refs) if ref in refs]


def _is_saved_earlier(ref: str, command: Command, event: Event) -> bool:
    """As in `git merge fix && git branch -D fix`."""
    name = ref.split("/", 2)[-1]
    earlier, _ = event.around(command)
    for each in earlier:
        args = arguments(each)
        if each.program != "git" or args.has("-d", "-D", "--delete", "-n", "--dry-run"):
            continue
        if args.operands[:1] in (("merge",), ("push",)) and name in args.operands[1:]:
            return True
        if args.operands[:1] in (("branch",), ("tag",)) and args.operands[2:] == (name,):
            return True
    return False


def _holds_only_copy(ref: str, changed: Sequence[str], new_places: Sequence[str], folder: str) -> bool:
    """HEAD does not count as holding a commit: the line may first leave the branch that it then deletes."""
    excluded = [f"--exclude={each}" for each in changed]
    known = [place for place in new_places if not isinstance(place, Unknown) and not place.startswith("-")]
    if not lines(
        folder, "rev-list", "-1", ref, "--not", "--exclude=refs/stash", *excluded, "--glob=refs/*", *known, "--"
    ):
        return False
    main_refs = [f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in MAIN_BRANCHES]
    return not any(_has_changes_of(main, ref, folder) for main in _existing(main_refs, folder) if main not in changed)


def _has_changes_of(main: str, ref: str, folder: str) -> bool:
    """After a squash merge or a rebase, the main branch has other commits, but the same changes."""
    touched = lines(folder, "diff", "--name-only", "--no-renames", f"{main}...{ref}", "--")
    differing = lines(folder, "diff", "--name-only", "--no-renames", main, ref, "--")
    return bool(touched) and set(touched).isdisjoint(differing)


@any_command
def deletes_on_remote(push: Command, event: Event) -> bool:
    if arguments(push).has("--prune"):
        return not repository.is_throwaway(push, event)
    return bool(_deleted_names(push)) and _deletes_unmerged(push, event)


def _deleted_names(push: Command) -> list[str]:
    args = arguments(push)
    refspecs = args.operands[2:]
    if not args.has("-d", "--delete"):
        refspecs = tuple(each.lstrip("+:") for each in refspecs if each.startswith((":", "+:")))
    return [refspec.removeprefix("refs/heads/") for refspec in refspecs if refspec]


@_asks_git
def _deletes_unmerged(push: Command, event: Event, folder: str) -> bool:
    """It passes only for a branch that, as last fetched, is merged into one of the remote's main branches."""
    remote, names = arguments(push).operands[1], _deleted_names(push)
    if len(names) > MAX_NAMES or not set(names).isdisjoint(MAIN_BRANCHES):
        return True
    return not all(_is_renamed(name, push, event) or _is_merged_on_remote(remote, name, folder) for name in names)


def _is_renamed(name: str, push: Command, event: Event) -> bool:
    """As in `git branch -m old new && git push origin --delete old`, where the commits stay under the new name."""
    earlier, _ = event.around(push)
    return any(each.argv[:-1] == ("git", "branch", "-m", name) for each in earlier)


def _is_merged_on_remote(remote: str, name: str, folder: str) -> bool:
    ref = f"refs/remotes/{remote}/{name}"
    if not _existing([ref], folder):
        return False
    for main in _existing([f"refs/remotes/{remote}/{each}" for each in MAIN_BRANCHES], folder):
        if not lines(folder, "rev-list", "-1", ref, "--not", main, "--") or _has_changes_of(main, ref, folder):
            return True
    return False


@any_command
@_asks_git
def removes_changed_worktree(command: Command, event: Event, folder: str) -> bool:
    """Git takes a worktree's path, or the end of it."""
    listing = lines(folder, "worktree", "list", "--porcelain")
    worktrees = [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]
    for word in arguments(command).operands[2:]:
        if isinstance(word, Unknown):
            return True
        path = places.resolved(join_path(folder, word))
        for worktree in worktrees:
            is_named = places.resolved(worktree) == path or worktree.endswith("/" + word.rstrip("/"))
            if is_named and git_root(worktree) == worktree and changes(worktree, untracked=True):
                return True
    return False


@any_command
@_asks_git
def drops_staged_changes(command: Command, event: Event, folder: str) -> bool:
    """`git reset --merge` keeps what is not staged. In a merge with conflicts, it is the usual way to give up."""
    states = [line[:2] for line in changes(folder)]
    if any("U" in state or state in ("AA", "DD") for state in states):
        return False
    return any(not state.startswith(" ") for state in states)


@any_command
@_asks_git
def removes_changed_files(command: Command, event: Event, folder: str) -> bool:
    args = arguments(command)
    paths = args.operands[1:]
    if any(isinstance(path, Unknown) for path in paths) or args.has("--pathspec-from-file"):
        paths = ()
    return any("D" not in line[:2] for line in changes(folder, paths))


@_asks_git
def _has_changes(command: Command, event: Event, folder: str) -> bool:
    return bool(changes(folder))


overwrites_changes = any_command(_has_changes)


@any_command
def reverses_own_diff(patcher: Command, event: Event) -> bool:
    """As in `git diff | git apply -R`. The diff of two commits can be made again."""
    if len(patcher.fed_by) != 1 or patcher.fed_by[0].program != "git":
        return False
    diff = patcher.fed_by[0]
    subcommand, *words = arguments(diff).operands or ("",)
    if subcommand != "diff" or any(re.search(r"\w\.\.|[~^]|^[\da-f]{7,40}$", word) for word in words):
        return False
    return _has_changes(diff, event)


@any_command
def shows_over_changed_file(show: Command, event: Event) -> bool:
    return bool(_replaced_by(show, event)) and _replaces_changed_file(show, event)


def _replaced_by(show: Command, event: Event) -> list[str]:
    """The file in `git show HEAD:app.py > app.py`, unless an earlier command of the line may have saved it."""
    shown = [os.path.basename(word.rpartition(":")[2]) for word in arguments(show).operands[1:]]
    earlier, _ = event.around(show)
    if any(each.program in ("cp", "mv") or "stash" in each.argv for each in earlier):
        return []
    targets = [redirect.target for redirect in show.redirects if redirect.op == ">"]
    return [each for each in targets if os.path.basename(each) in shown and not each.startswith(("/", "$", ".."))]


@_asks_git
def _replaces_changed_file(show: Command, event: Event, folder: str) -> bool:
    return any(line[1] == "M" for line in changes(folder, _replaced_by(show, event)))


@any_command
def removes_untracked_files(rm: Command, event: Event) -> bool:
    """As in `git ls-files -o | xargs rm`, which does what `git clean -f` does."""
    if len(rm.fed_by) != 1:
        return False
    args = arguments(rm.fed_by[0])
    lists_all = args.operands in (("ls-files",), ("ls-files", ".")) and args.has("-o", "--others")
    return lists_all and not repository.is_throwaway(rm.fed_by[0], event)


@any_command
@_asks_git
def discards_in_submodules(command: Command, event: Event, folder: str) -> bool:
    """In this format, the third field of a submodule is `S`, then `C`, `M` and `U` or dots, for what has changed."""
    args = arguments(command)
    paths = [path for path in args.operands[2:] if not isinstance(path, Unknown)]
    losses = "MU" if "deinit" in args.operands else "M"
    for line in lines(folder, "status", "--porcelain=2", "--ignore-submodules=none", "--", *paths):
        if line.startswith("1 ") and not set(line.split()[2]).isdisjoint(losses):
            return True
    return False
