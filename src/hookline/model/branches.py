"""Which branches a command acts on: those that a `git push` updates, or else the one that it runs on."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hookline.base import git
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Command


Branch = list[str]
"""The names that one branch may have, the likeliest last. An `Unknown` may be any, and "" is no branch."""
_MAIN_NAMES = ("main", "master")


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
    now = before = [event.branch_in(cwd)]
    if not (event.reading and any("checkout" in text or "switch" in text for text in event.reading.texts)):
        return now, in_doubt
    top = git.top(cwd)
    if not top:
        return now, in_doubt
    created: set[str] = set()  # The branches that the line itself makes.
    for earlier in _earlier(event, command):
        if earlier.program != "git":
            continue
        folder = workdir(earlier)
        if not folder or git.top(folder) != top:
            continue
        operands = arguments(earlier).operands
        if len(operands) > 1 and operands[0] == "branch":
            created.add(operands[1])
        change = checkout(earlier)
        if change is None or change.target is None:
            continue
        name = change.target
        if change.detaches:
            before, now = now, [""]
        elif name == "-":
            before, now = now, before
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
