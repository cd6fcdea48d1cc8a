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
    from hookline.shell import Unknown, arguments, workdir

    cwd = workdir(command) or event.cwd
    now = before = [event.view(matched_commands=(), cwd=cwd).branch]
    if not (event.reading and any("checkout" in text or "switch" in text for text in event.reading.texts)):
        return now
    top = git.top(cwd)
    made = set()
    for earlier in event.around(command)[0]:
        if earlier.program != "git" or not top or not (folder := workdir(earlier)) or git.top(folder) != top:
            continue
        given = arguments(earlier)
        action, *names = given.operands or ("",)
        if action == "branch":
            made.update(names[:1])
        if action not in ("checkout", "switch") or given.has("-h", "--help", "-p", "--patch", "--ours", "--theirs"):
            continue
        own = arguments(earlier._replace(argv=("git", *earlier.argv[earlier.argv.index(action) :])))
        new = own.values("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
        if not new and action == "checkout" and (len(names) > 1 or "--" in earlier.argv[:-1]):
            continue  # it restores files
        name = (new or names or [""])[0]
        if own.has("-d", "--detach"):
            before, now = now, [""]
        elif name == "-":
            before, now = now, before
        elif not name or isinstance(name, Unknown):
            continue
        elif not new and own.has("-t", "--track"):
            before, now = now, [name.partition("/")[2] or name]
        elif new or name in made or _is_branch(top, name):
            made.add(name)
            before, now = now, [name]
        elif action == "switch" or not os.path.lexists(os.path.join(folder, name)):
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
