"""Which branch a command runs on, after the `git switch` or `git checkout` that comes before it in its line."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hookline.base import git
from hookline.model.event import Event

if TYPE_CHECKING:
    from hookline.shell import Command


def at(event: Event, command: Command) -> list[str]:
    """The branches that a command may run on, the likeliest last."""
    from hookline.shell import Unknown, arguments, checkout, workdir

    cwd = workdir(command) or event.cwd
    now = before = [event.branch_in(cwd)]
    if not (event.reading and any("checkout" in text or "switch" in text for text in event.reading.texts)):
        return now
    top = git.top(cwd)
    if not top:
        return now
    created: set[str] = set()  # The branches that the line itself makes.
    for earlier in event.around(command)[0]:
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
        elif not name or isinstance(name, Unknown):
            continue
        elif change.tracks and change.new_branch is None:
            before, now = now, [name.partition("/")[2] or name]
        elif change.new_branch or name in created or _is_branch(top, name):
            created.add(name)
            before, now = now, [name]
        elif change.action == "switch" or not os.path.lexists(os.path.join(folder, name)):
            before, now = now, [*now, name]  # It may be a branch that is not fetched yet, or no branch at all.
    return now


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
