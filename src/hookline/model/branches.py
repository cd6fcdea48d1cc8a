"""Which branches a command acts on: those that a `git push` updates, or else the one that it runs on."""

from __future__ import annotations

import os

from hookline.base import git
from hookline.base.quick_typing import TYPE_CHECKING
from hookline.base.system import is_inside
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Arguments, Command


Branch = list[str]
"""The names that one branch may have, the likeliest last. An `Unknown` may be any, and "" is no branch."""
_MAIN_NAMES = ("main", "master")
_BRANCH_CHANGERS = ("checkout", "switch", "branch", "rebase", "worktree", "clone")


def of(event: Event, command: Command) -> list[Branch]:
    """Each branch that a command acts on. There is always at least one entry."""
    from hookline.shell import Unknown

    current, may_be_another = _checked_out(event, command)
    checked_out = [current]
    if may_be_another:
        checked_out.append([Unknown("…")])
    if "push" not in command.argv:
        return checked_out
    from hookline.model.pushes import destinations  # only a push needs it

    pushed = destinations(event, command, checked_out)
    if pushed is None:
        return checked_out
    return pushed or [[""]]


def at(event: Event, command: Command) -> Branch:
    """The one branch that a handler is told of. If a push updates several, a main branch comes first."""
    found = of(event, command)
    for branch in found:
        if branch[-1] in _MAIN_NAMES:
            return branch
    return found[0]


def _checked_out(event: Event, command: Command) -> tuple[Branch, bool]:
    """The branch after any switch earlier in the line, and whether an unknown word may have led to another."""
    from hookline.shell import Unknown, arguments, checkout, workdir

    known_folder = workdir(command)
    cwd = known_folder or event.cwd
    in_doubt = known_folder is None
    now = [event.branch_in(cwd)]
    if not (event.reading and any(word in text for text in event.reading.texts for word in _BRANCH_CHANGERS)):
        return now, in_doubt
    earlier_commands = _earlier(event, command)
    new_folder, new_branch = _new_work_tree(earlier_commands, cwd)
    top = new_folder or git.top(cwd)
    if not top:
        return now, in_doubt
    now = new_branch or now
    before: Branch = []  # The branch that `-` stands for, once the line has left one.
    created: set[str] = set()  # The branches that the line itself makes.
    for earlier in earlier_commands:
        folder = workdir(earlier)
        if earlier.program not in ("git", "gh") or not folder or not _is_in_work_tree(folder, top):
            continue
        given = arguments(earlier)
        if given.operands[:1] == ("branch",):
            created.update(given.operands[1:2])
        moved_to = _without_checkout(given, now)
        if moved_to:
            before, now = now, moved_to
        change = checkout(earlier)
        if change is None or change.target is None:
            continue
        name = change.target
        if change.detaches:
            before, now = now, [""]
        elif name == "-":
            before, now = now, before or [Unknown("…")]
        elif not name:
            continue
        elif isinstance(name, Unknown) and change.new_branch:
            before, now = now, [name]
        elif isinstance(name, Unknown):
            in_doubt = True
        elif change.tracks and change.new_branch is None:
            before, now = now, [name.partition("/")[2] or name]
        elif change.new_branch or name in created or _is_branch(top, name):
            created.add(name)
            before, now = now, [name]
        elif change.action == "switch" or not os.path.lexists(os.path.join(folder, name)):
            before, now = now, [*now, name]  # It may be a branch that is not fetched yet, or no branch at all.
    return now, in_doubt


def _is_in_work_tree(folder: str, top: str) -> bool:
    if os.path.isdir(top):
        return git.top(folder) == top
    return is_inside(folder, top)


def _without_checkout(given: Arguments, now: Branch) -> Branch:
    """The branch after a command that changes it and is no `git checkout`. It is empty for any other command."""
    action, *names = given.operands or ("",)
    if action == "branch" and given.has("-m", "-M", "--move") and (len(names) == 1 or names[:1] == now[-1:]):
        return names[-1:]
    if action == "rebase" and len(names) == 2 and names[1] != "HEAD":
        return names[-1:]
    if action == "pr" and names[:1] == ["checkout"]:  # The pull request's branch is not known, and may be this one.
        return [*now, ""]
    return []


def _new_work_tree(commands: list[Command], cwd: str) -> tuple[str, Branch]:
    """The worktree or clone that the line makes and that holds `cwd`, and its branch. Both are empty if none does."""
    from hookline.shell import Unknown, arguments, join_path, workdir

    for command in commands:
        if command.program != "git":
            continue
        given = arguments(command)
        action, *words = given.operands or ("",)
        if action == "worktree" and words[:1] == ["add"] and len(words) > 1:
            path, branch = words[1], os.path.basename(words[1])
            if len(words) > 2:
                branch = words[2]
        elif action == "clone" and words:
            path, branch = os.path.basename(words[0].rstrip("/")).removesuffix(".git"), Unknown("…")
            if len(words) > 1:
                path = words[1]
        else:
            continue
        folder = os.path.normpath(join_path(workdir(command) or cwd, path))
        if is_inside(cwd, folder) and not os.path.exists(os.path.join(folder, ".git")):
            return folder, given.values("-b", "-B", "--branch") or [branch]
    return "", []


def _earlier(event: Event, command: Command) -> list[Command]:
    """The commands before this one, or before the one that it was guessed from."""
    earlier = []
    for each in event.commands:
        if each is command or any(guess is command for guess in each.guesses):
            break
        earlier.append(each)
    return earlier


def _is_branch(top: str, name: str) -> bool:
    """Whether the repository has a branch of this name, of its own or on `origin`."""
    folder, refs = git.common_dir(top), (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    if any(os.path.isfile(os.path.join(folder, ref)) for ref in refs):
        return True
    try:
        with open(os.path.join(folder, "packed-refs"), errors="replace") as packed:
            return any(line.rstrip().partition(" ")[2] in refs for line in packed)
    except OSError:
        return False
