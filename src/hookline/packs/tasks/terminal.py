"""What the `hookline task` commands share: where they are, who is calling, and how they print."""

from __future__ import annotations

import json
import os
import subprocess
import sys

import click

from hookline import HooklineError, pack_options, printable, project_dir
from hookline.packs.tasks import Options, files, manifests, sessions, settings, tasks, workspace
from hookline.packs.tasks.sessions import Active
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

session_option = click.option("--session", metavar="KEY", help="Act for this session. An agent's shell needs none.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: str, colour: str | None = None, err: bool = False) -> None:
    click.secho(printable(text), fg=colour, err=err)


def note(text: str) -> None:
    """On stderr, so that `$(hookline task create ...)` is only the path."""
    say(text, err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def here() -> Workspace:
    cwd, project = os.getcwd(), project_dir()
    space = workspace.require(workspace.find(project, cwd))
    if f"{cwd}/".startswith(f"{project}/"):
        return space
    # This is a worktree that has no .hookline/ of its own.
    return next((twin for twin in space.everywhere() if f"{cwd}/".startswith(f"{twin.root}/")), space)


def mapped_manifests() -> list[str]:
    """Those that [packs.tasks.agents] names."""
    return list(filter(None, manifests(pack_options(project_dir(), "tasks") or Options()).values()))


def caller(space: Workspace, given: str | None) -> str:
    if given:
        return sessions.clean(given)
    # An agent's own variable comes before Trellis's, which may have been inherited from another window.
    keys, fallback = sessions.keys_in_environment(), os.environ.get(sessions.TRELLIS_VARIABLE, "").strip()
    if len(keys) > 1:
        raise HooklineError(f"this shell has the variables of {' and '.join(keys)}. Choose one with --session KEY.")
    if keys or fallback:
        return keys[0] if keys else sessions.clean(fallback)
    names = files.listing(os.path.dirname(sessions.pointer(space, "any"))).files
    known = [name.removesuffix(".json") for name in names if name.endswith(".json")]
    busy = [f"\n  {key}  {sessions.active(space, key).reference}" for key in known[:20]]
    listed = f" These sessions have a task:{''.join(busy)}" if busy else ""
    raise HooklineError(f"this shell belongs to no agent's session. Name one with --session KEY.{listed}")


def active(space: Workspace, key: str) -> Active:
    return sessions.active(space, key, space.everywhere())


def chosen(space: Workspace, reference: str | None, session: str | None = None) -> Task:
    """The task that is named, or else the session's."""
    if reference:
        return tasks.resolve(
            space, os.path.abspath(reference) if os.path.isfile(f"{reference}/task.json") else reference
        )
    try:
        found = active(space, caller(space, session))
    except HooklineError as error:
        raise HooklineError(f"no task was named, and {error}") from None
    if not found.task:
        raise HooklineError(
            found.fault or "this session has no active task. Name one; `hookline task list` shows them."
        )
    return found.task


def after(step: str, task: Task) -> None:
    """Run the config's commands. The step has been taken, so a failure only warns."""
    config = settings.load(task.space)
    for problem in config.problems:
        say(f"warning: {problem}", "yellow", err=True)
    env = os.environ | {"TASK_JSON_PATH": f"{task.folder}/task.json"}
    for line in config.after.get(step, ()):
        if code := subprocess.run(line, shell=True, cwd=task.space.root, env=env, stdout=sys.stderr).returncode:
            say(f"warning: hooks.after_{step} in config.yaml exited with {code}: {line}", "yellow", err=True)
