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
    now = before = [event.view(matched_commands=(), cwd=cwd).branch]
    if not (event.reading and any("checkout" in text or "switch" in text for text in event.reading.texts)):
        return now
    top = git.top(cwd)
    made: set[str] = set()
    for earlier in event.around(command)[0]:
        if earlier.program != "git" or not top or not (folder := workdir(earlier)) or git.top(folder) != top:
            continue
        operands = arguments(earlier).operands
        if operands[:1] == ("branch",):
            made.update(operands[1:2])
        change = checkout(earlier)
        if change is None or change.target is None:
            continue
        name, is_new = change.target, change.new_branch is not None
        if change.detaches:
            before, now = now, [""]
        elif name == "-":
            before, now = now, before
        elif not name or isinstance(name, Unknown):
            continue
        elif change.tracks and not is_new:
            before, now = now, [name.partition("/")[2] or name]
        elif is_new or name in made or _is_branch(top, name):
            made.add(name)
            before, now = now, [name]
        elif change.action == "switch" or not os.path.lexists(os.path.join(folder, name)):
            before, now = now, [*now, name]  # a branch that is yet to be fetched, or no branch at all
    return now


def _is_branch(top: str, name: str) -> bool:
    """Whether the repository has a branch of this name, of its own or on `origin`."""
    folder, refs = git.common_dir(top), (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    if any(os.path.isfile(f"{folder}/{ref}") for ref in refs):
        return True
    try:
        with open(f"{folder}/packed-refs", errors="replace") as packed:
            return any(line.rstrip().partition(" ")[2] in refs for line in packed)
    except OSError:
        return False
