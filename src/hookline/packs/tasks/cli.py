"""The `hookline task` commands."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import asdict
from typing import Any

import click

from hookline import HooklineError, complain, json_option, say, say_json, say_table, with_slashes
from hookline.packs.tasks import bundle, checks, lifecycle, manifest, reporting, tasks
from hookline.packs.tasks.cli_helpers import (
    active_task,
    configured_roles,
    current_workspace,
    require_served,
    run_commands_after,
    select_task,
    session_key,
)
from hookline.packs.tasks.sessions import ActiveTask
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

_TASK_JSON_KEYS_TO_PRINT = ("id", "title", "parent", "children", "branch", "base_branch")

_task_argument = click.argument("reference", metavar="TASK")
_optional_task_argument = click.argument("reference", metavar="[TASK]", required=False)
_session_option = click.option(
    "--session", metavar="KEY", help="The session to use. You do not need this in an agent's shell."
)


def commands() -> list[click.Command]:
    return [task_group]


def _parse_role(ctx: click.Context, parameter: click.Parameter, value: str) -> str:
    if not re.fullmatch(manifest.ROLE_PATTERN, value):
        raise click.BadParameter("give the name of a manifest in the task's folder, such as implement or check.")
    return value.removesuffix(".jsonl")


def _note(text: str) -> None:
    """Print to stderr, so that the output of `$(hookline task create ...)` is only the path."""
    say(text, err=True)


@click.group("task")
def task_group() -> None:
    """Manage tasks, and see what context their sub-agents receive.

    A TASK argument is a task's path, the name of its folder, or its slug.
    """


@task_group.command()
@click.argument("title")
@click.option("--slug", default="", help="The name of the folder, after the date. The default comes from the title.")
@click.option("--description", default="", help="The goal of the task. It is also written to prd.md.")
@click.option("--assignee", default="", help="Who works on the task. The default is you.")
@click.option("--package", default="", help="The package that the task belongs to, in a monorepo.")
@click.option("--priority", type=click.Choice(["P0", "P1", "P2", "P3"], case_sensitive=False), help="Default: P2.")
@click.option("--parent", metavar="TASK", help="The task that this one is a part of.")
@click.option("--no-start", is_flag=True, help="Do not change the session's active task.")
@_session_option
def create(
    title: str,
    slug: str,
    description: str,
    assignee: str,
    package: str,
    priority: str | None,
    parent: str | None,
    no_start: bool,
    session: str | None,
) -> None:
    """Create a task and make it this session's active task.

    The new task has the status planning.
    """
    workspace = current_workspace()
    parent_task = select_task(workspace, parent) if parent else None
    new_task = lifecycle.NewTask(title, slug, description, assignee, package, (priority or "").upper(), parent_task)
    with lifecycle.creating(workspace, new_task) as task:
        say(task.path)
        if not no_start:
            try:
                key = session_key(workspace, session)
            except HooklineError as error:
                _note(f"The task is not active in any session yet, because {error}")
            else:
                _switch_task(workspace, key, task)
    run_commands_after("create", task)


@task_group.command()
@_task_argument
@_session_option
def start(reference: str, session: str | None) -> None:
    """Make a task this session's active task.

    If the task's status is planning, it changes to in_progress.
    """
    workspace = current_workspace()
    task = select_task(workspace, reference)
    key = session_key(workspace, session)
    lifecycle.start(task)
    say(task.path_from(workspace))
    _switch_task(workspace, key, task)
    started_task = tasks.load(task.workspace, task.name)
    for problem in checks.check_task(started_task, configured_roles()).problems:
        complain(problem)
    run_commands_after("start", task)


def _switch_task(workspace: Workspace, key: str, task: Task) -> None:
    previous = active_task(workspace, key).task
    lifecycle.set_active_task(workspace, key, task)
    message = f"The active task of session {key} is now {task.name}."
    if previous and previous.name != task.name:
        message += f" The previous task, {previous.name}, keeps the status {previous.status}."
    _note(message)


@task_group.command()
@_session_option
def finish(session: str | None) -> None:
    """Clear this session's active task.

    The task itself does not change.
    """
    workspace = current_workspace()
    key = session_key(workspace, session)
    active = active_task(workspace, key)
    lifecycle.clear_active_task(workspace, key)
    if active.reference:
        say(f"Session {key} is no longer working on {active.reference}.")
    else:
        say(f"Session {key} has no task.")
    if active.task:
        run_commands_after("finish", active.task)


@task_group.command()
@_task_argument
def archive(reference: str) -> None:
    """Mark a task as completed and move it to tasks/archive/.

    It stops being the active task of every session.
    """
    workspace = current_workspace()
    require_served(workspace)
    task = lifecycle.archive(select_task(workspace, reference))
    say(task.path_from(workspace))
    run_commands_after("archive", task)


@task_group.command("list")
@click.option("--status", help="List only the tasks with this status.")
@click.option("--archived", is_flag=True, help="List the archived tasks instead.")
@json_option
def list_tasks(status: str | None, archived: bool, as_json: bool) -> None:
    """List the tasks."""
    workspace = current_workspace()
    listed = tasks.load_archived(workspace) if archived else tasks.load_unarchived(workspace)
    if status is not None:
        listed = [task for task in listed if task.status == status]

    if as_json:
        say_json([_task_as_json(task) for task in listed])
    elif listed:
        say_table([_task_as_row(task) for task in listed])
    else:
        say(f"No tasks were found. Run {reporting.command('task create TITLE')} to create one.")


def _task_as_row(task: Task) -> list[str]:
    description = " ".join(task.problems) or task.field("title")
    return [task.name, task.status, description]


def _task_as_json(task: Task) -> dict[str, Any]:
    fields = {key: task.json.fields.get(key) for key in _TASK_JSON_KEYS_TO_PRINT}
    return {"dir": task.path, **fields, "status": task.status, "problems": task.problems}


@task_group.command("add-context")
@_task_argument
@click.argument("role", metavar="MANIFEST", callback=_parse_role)
@click.argument("path")
@click.argument("reason", default="")
def add_context(reference: str, role: str, path: str, reason: str) -> None:
    """Add a file, folder or glob to one of a task's manifests.

    A manifest, such as implement or check, lists the files that a sub-agent receives. PATH is relative to the
    current folder if it exists there, and otherwise to the project's root.
    """
    workspace = current_workspace()
    task = select_task(workspace, reference)
    path = manifest.normalize_path(path)
    if os.path.lexists(path):
        path = with_slashes(os.path.relpath(path, workspace.root))
    if lifecycle.add_manifest_row(task, role, path, reason):
        say(f"{task.path}/{role}.jsonl now has {path}.")
    else:
        say(f"{task.path}/{role}.jsonl already has {path}.")


@task_group.command()
@_optional_task_argument
@click.option(
    "--for",
    "role",
    default="implement",
    callback=_parse_role,
    help="The sub-agent's role: implement (the default), check, research, or the name of another manifest.",
)
@_session_option
def context(reference: str | None, role: str, session: str | None) -> None:
    """Print the context that a sub-agent receives.

    The default TASK is this session's active task.
    """
    task = select_task(current_workspace(), reference, session)
    text = bundle.build(task, role).render()
    if sys.stdout.isatty():
        say(text)
    else:  # a model reads this, so control characters in the files are neither escaped nor removed
        click.echo(text, color=True)


@task_group.command()
@click.option("--source", is_flag=True, help="Also print the session's key.")
@_session_option
@json_option
def current(source: bool, session: str | None, as_json: bool) -> None:
    """Print this session's active task.

    The exit status is 1 if there is none.
    """
    workspace = current_workspace()
    key = session_key(workspace, session)
    active = active_task(workspace, key)
    path = active.reference
    if active.task:
        path = active.task.path_from(workspace)

    if as_json:
        say_json({"current_task": _active_as_json(active), "source": f"session:{key}", "stale": bool(active.error)})
    elif source:  # these lines have the same form as the output of Trellis's task.py
        say(f"Current task: {path or '(none)'}")
        say(f"Source: session:{key}")
        if active.error:
            say("State: stale")
    elif path:
        say(path)
    else:
        _note(f"Session {key} has no task.")
    for problem in active.problems:
        _note(problem)
    if not path:
        raise SystemExit(1)


def _active_as_json(active: ActiveTask) -> dict[str, Any] | None:
    if active.task:
        return _task_as_json(active.task)
    if active.reference:
        return {"dir": active.reference}
    return None


@task_group.command()
@_optional_task_argument
@_session_option
@json_option
def validate(reference: str | None, session: str | None, as_json: bool) -> None:
    """Check that a task's sub-agents get all their context.

    The default TASK is this session's active task. The exit status is 1 if there is a problem.
    """
    task = select_task(current_workspace(), reference, session)
    report = checks.check_task(task, configured_roles())
    if as_json:
        say_json(asdict(report))
    else:
        _print_report(report)
    if report.problems:
        raise SystemExit(1)


def _print_report(report: checks.TaskReport) -> None:
    for role, bundle_size in report.bundles.items():
        noun = "file" if bundle_size.files == 1 else "files"
        say(f"{role}: {bundle_size.files} {noun}, {bundle_size.size:,} bytes")
    for limit in report.agents.values():
        say(f"  {limit.title:20}{_describe_limit(limit)}")
    for problem in report.problems:
        say(problem, fg="red")
    if report.problems:
        say(f"{report.task} has problems, so its sub-agents would miss some context.")
    else:
        say(f"{report.task} is complete.")


def _describe_limit(limit: checks.AgentLimit) -> str:
    if limit.over_cap:
        comparison = f"Over the limit of {limit.cap:,}: {', '.join(limit.over_cap)}."
    else:
        comparison = f"All within the limit of {limit.cap:,}."
    if limit.pushes:
        return f"{comparison} The context is sent in the prompt, which has no limit."
    return f"{comparison} Sub-agents fetch what does not fit."
