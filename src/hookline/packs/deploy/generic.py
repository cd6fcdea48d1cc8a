"""The hooks of one `[[deploy]]` table."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from typing import Any

from hookline import Event, Globs, HooklineError, Verdict, ask, deny, shell_line
from hookline.packs.deploy import TIMEOUT, guards, running, trees
from hookline.packs.deploy.record import Site
from hookline.shell import Command, Unknown, arguments

Table = Mapping[str, Any]


def site(table: Table, project_dir: str, work_dir: str, timeout: float | None = None) -> Site:
    ignored = Globs(table.get("ignore", ()))

    def scope(path: str) -> bool:
        return not ignored.match(f"/{path}", "/")

    def export() -> trees.Tree:
        with tempfile.TemporaryDirectory() as folder:
            argv = shell_line(table["pull"], dir=folder)
            done = running.attempt("the pull", argv, work_dir, timeout or table.get("timeout", TIMEOUT))
            if done.code:
                raise running.failure("the pull", done)
            return trees.read(folder, scope)

    folder = os.path.realpath(os.path.join(work_dir, table["folder"]))
    return Site(table["name"], project_dir, folder, table.get("target") or table.get("pull", ""), scope, export)


def _site(event: Event, table: Table) -> Site:
    return site(table, event.project_dir, event.work_dir, event.timeout)


def _pushes(event: Event) -> list[Command]:
    return [command for command in event.matched_commands if not arguments(command).has("--help")]


def target(event: Event, table: Table) -> Verdict | None:
    """The target is one of the push's arguments, or with a flag in front, that flag's value."""
    flag, _, wanted = table["target"].partition(" ") if table["target"].startswith("-") else ("", "", table["target"])
    if not event.matched_commands:
        return ask(f"Part of this line cannot be read, and it may push {table['name']}.")
    for command in _pushes(event):
        given = arguments(command, [flag])
        named = given.values(flag)[-1:] if flag else [*given.operands, *(value or "" for _, value in given.flags)]
        if wanted.rstrip("/") in (word.rstrip("/") for word in named):
            continue
        if not named or any(isinstance(word, Unknown) for word in named):
            return ask(f"It cannot be told where this pushes {table['name']}. It should go to {table['target']}.")
        return deny(
            f"This pushes {table['name']} to {named[0] if flag else given.operands[-1]}, and it belongs at {wanted}."
        )
    return None


def lint(event: Event, table: Table) -> Verdict | None:
    if not (pushes := _pushes(event)):
        return None
    place = _site(event, table)
    if early := guards.changed_first(event, pushes[-1], place):
        return early
    done = running.attempt("the lint", shell_line(table["lint"], dir=place.folder), event.work_dir, event.timeout)
    return deny(f"`{table['lint']}` exited with {done.code}:\n{running.output(done)}") if done.code else None


def drift(event: Event, table: Table) -> Verdict | None:
    if not (pushes := _pushes(event)):
        return None
    place = _site(event, table)
    try:
        return guards.changed_first(event, pushes[-1], place) or guards.drift(place)
    except HooklineError as error:
        return deny(f"The push cannot be checked for drift, as {error}")


def sync(event: Event, table: Table) -> list[Verdict] | None:
    pushed = None if event.exit_code == 0 else False  # a dry run succeeds too
    return guards.follow(_site(event, table), pushed) if _pushes(event) else None
