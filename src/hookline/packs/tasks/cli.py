"""`hookline task`."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

import click

from hookline import HooklineError
from hookline.packs.tasks import bundle, changes, checks, manifest, tasks, terminal
from hookline.packs.tasks.subagents import ROLE_NAME
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.terminal import json_option, note, say, say_json, session_option
from hookline.packs.tasks.workspace import Workspace

_optional_task = click.argument("reference", metavar="[TASK]", required=False)
_task = click.argument("reference", metavar="TASK")


def _role(ctx: click.Context, parameter: click.Parameter, value: str) -> str:
    if not re.fullmatch(ROLE_NAME, value):
        raise click.BadParameter("name a manifest in the task's folder, such as implement or check.")
    return value.removesuffix(".jsonl")


@click.group()
def task() -> None:
    """Create tasks, put a session on one, and see what its sub-agents get."""


@task.command()
@click.argument("title")
@click.option("--slug", default="", help="For the folder's name. By default it is made from the title.")
@click.option("--description")
@click.option("--assignee")
@click.option("--package")
@click.option("--priority", type=click.Choice(["P0", "P1", "P2", "P3"], case_sensitive=False))
@click.option("--no-start", is_flag=True, help="Leave the session on the task that it has.")
@session_option
def create(title: str, slug: str, no_start: bool, session: str | None, **fields: str | None) -> None:
    """Make a task, in planning, and put this session on it."""
    space = terminal.here()
    made = changes.create(space, title, slug, fields | {"priority": (fields["priority"] or "").upper()})
    say(made.path)
    if not no_start:
        try:
            key = terminal.caller(space, session)
        except HooklineError as error:
            note(f"No session is on it yet, as {error}")
        else:
            _switch(space, key, made)
    terminal.after("create", made)


@task.command()
@_task
@session_option
def start(reference: str, session: str | None) -> None:
    """Put this session on a task, and move the task from planning to in_progress."""
    space = terminal.here()
    found, key = terminal.chosen(space, reference), terminal.caller(space, session)
    changes.begin(found)
    say(found.seen_from(space))
    _switch(space, key, found)
    for problem in checks.of_task(tasks.load(found.space, found.name), terminal.mapped_manifests())["problems"]:
        say(f"warning: {problem}", "yellow", err=True)
    terminal.after("start", found)


def _switch(space: Workspace, key: str, new: Task) -> None:
    old = terminal.active(space, key).task
    changes.point(space, key, new)
    left = f" It has left {old.name}, which stays {old.status}." if old and old.name != new.name else ""
    note(f"Session {key} is on {new.name}.{left}")


@task.command()
@session_option
def finish(session: str | None) -> None:
    """Take this session off its task. The task itself is unchanged."""
    space = terminal.here()
    found = terminal.active(space, key := terminal.caller(space, session))
    changes.unpoint(space, key)
    say(f"Session {key} has left {found.reference}." if found.reference else f"Session {key} has no task.")
    if found.task:
        terminal.after("finish", found.task)


@task.command()
@_task
def archive(reference: str) -> None:
    """Mark a task completed, move it to tasks/archive/, and take every session off it."""
    space = terminal.here()
    moved = changes.archive(terminal.chosen(space, reference))
    say(moved.seen_from(space))
    terminal.after("archive", moved)


@task.command("list")
@click.option("--status", help="Only those with this status.")
@click.option("--archived", is_flag=True, help="The archived ones instead.")
@json_option
def listing(status: str | None, archived: bool, as_json: bool) -> None:
    """Show the tasks."""
    space = terminal.here()
    found = [tasks.load(space, name) for name in tasks.archived_names(space)] if archived else tasks.current(space)
    found = [each for each in found if status in (None, each.status)]
    if as_json:
        return say_json(list(map(_described, found)))
    widths = [max((len(getattr(each, key)) for each in found), default=0) for key in ("name", "status")]
    rows = [
        f"{each.name:{widths[0]}}  {each.status:{widths[1]}}  {''.join(each.problems) or each.field('title')}".rstrip()
        for each in found
    ]
    return say("\n".join(rows) or "There are no such tasks. `hookline task create TITLE` makes one.")


def _described(found: Task) -> dict[str, Any]:
    kept = {key: found.record.fields.get(key) for key in ("id", "title", "parent", "children", "branch", "base_branch")}
    return {"dir": found.path, **kept, "status": found.status, "problems": found.problems}


@task.command("add-context")
@_task
@click.argument("role", metavar="MANIFEST", callback=_role)
@click.argument("path")
@click.argument("reason", default="")
def add_context(reference: str, role: str, path: str, reason: str) -> None:
    """Add a file, folder or glob to a manifest, such as implement or check."""
    space = terminal.here()
    found, path = terminal.chosen(space, reference), manifest.tidy(path)
    if os.path.lexists(path):  # as typed in this folder; else it is from the project's root
        path = os.path.relpath(path, space.root)
    added = changes.add_context(found, role, path, reason)
    say(f"{found.path}/{role}.jsonl {'now has' if added else 'already has'} {path}.")


@task.command()
@_optional_task
@click.option("--for", "role", default="implement", callback=_role, help="implement, check, research or a manifest.")
@session_option
def context(reference: str | None, role: str, session: str | None) -> None:
    """Print what a sub-agent is given."""
    text = bundle.gather(terminal.chosen(terminal.here(), reference, session), role).text()
    if sys.stdout.isatty():
        say(text)
    else:  # a model is to get the files as they are
        click.echo(text, color=True)


@task.command()
@click.option("--source", is_flag=True, help="Also say which session this is.")
@session_option
@json_option
def current(source: bool, session: str | None, as_json: bool) -> None:
    """Print this session's task. The exit status is 1 if there is none."""
    space = terminal.here()
    found = terminal.active(space, key := terminal.caller(space, session))
    path = found.task.seen_from(space) if found.task else found.reference
    if as_json:
        described = _described(found.task) if found.task else {"dir": path} if path else None
        say_json({"current_task": described, "source": f"session:{key}", "stale": bool(found.fault)})
    elif source:
        say(f"Current task: {path or '(none)'}\nSource: session:{key}" + "\nState: stale" * bool(found.fault))
    elif path:
        say(path)
    else:
        note(f"Session {key} has no task.")
    for problem in found.problems:
        note(problem)
    raise SystemExit(0 if path else 1)


@task.command()
@_optional_task
@session_option
@json_option
def validate(reference: str | None, session: str | None, as_json: bool) -> None:
    """Fail on whatever would keep context from a task's sub-agents."""
    report = checks.of_task(terminal.chosen(terminal.here(), reference, session), terminal.mapped_manifests())
    if as_json:
        say_json(report)
    else:
        for role, each in report["bundles"].items():
            say(f"{role}: {each['files']} file{'s' * (each['files'] != 1)}, {each['size']:,} bytes")
        for agent in report["agents"].values():
            verdict = f"{', '.join(agent['over_cap'])} over" if agent["over_cap"] else "all within"
            way = "sent in the prompt, which has no cap" if agent["pushes"] else "sub-agents pull what does not fit"
            say(f"  {agent['title']:20}{verdict} its cap of {agent['cap']:,}; {way}")
        for problem in report["problems"]:
            say(problem, "red")
        say(f"{report['task']} {'would lose context' if report['problems'] else 'is complete'}.")
    raise SystemExit(1 if report["problems"] else 0)
