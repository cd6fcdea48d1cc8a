"""What the `hookline task` commands share: finding the workspace, session and task, and running the user's commands."""

from __future__ import annotations

import os
import subprocess
import sys

from hookline import HooklineError, complain, is_inside, pack_options, project_dir
from hookline.packs.tasks import files, reporting, sessions, settings, tasks, trellis_version
from hookline.packs.tasks.options import Options, roles_by_agent_type
from hookline.packs.tasks.sessions import ActiveTask
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace, find_workspace, require_workspace

_MAX_LISTED_SESSIONS = 20


def current_workspace() -> Workspace:
    cwd = os.getcwd()
    project = project_dir()
    workspace = require_workspace(find_workspace(project, cwd))
    if is_inside(cwd, project):
        return workspace
    # The command runs in a git worktree that has no .hookline/ folder of its own.
    for copy in workspace.in_all_worktrees():
        if is_inside(cwd, copy.root):
            return copy
    return workspace


def configured_roles() -> list[str]:
    """The roles that [packs.tasks.agents] names."""
    options = pack_options(project_dir(), "tasks") or Options()
    return [role for role in roles_by_agent_type(options).values() if role]


def require_served(workspace: Workspace) -> None:
    """Other versions of Trellis keep the active task elsewhere, so their hooks would not see a change."""
    if not trellis_version.is_served(workspace):
        raise HooklineError(f"{trellis_version.why_not_served(workspace)}. Use Trellis's own task script.")


def session_key(workspace: Workspace, session_option: str | None) -> str:
    """The key from `--session`, or else from the environment. Raises HooklineError if there is not exactly one."""
    require_served(workspace)
    if session_option:
        return sessions.clean_key(session_option)
    keys = sessions.keys_from_environment()
    if len(keys) > 1:
        names = " and ".join(keys)
        raise HooklineError(f"this shell has the variables of the sessions {names}. Choose one with --session KEY.")
    if keys:
        return keys[0]
    # Trellis's variable comes last, because it may have been inherited from another session.
    trellis_key = os.environ.get(sessions.TRELLIS_VARIABLE, "").strip()
    if trellis_key:
        return sessions.clean_key(trellis_key)
    raise HooklineError(_no_session_message(workspace))


def _no_session_message(workspace: Workspace) -> str:
    message = "this shell does not belong to an agent's session. Name a session with --session KEY."
    file_names = files.list_folder(sessions.pointer_folder(workspace)).files
    keys = [name.removesuffix(".json") for name in file_names if name.endswith(".json")]
    if keys:
        message += " These sessions have a task:"
    for key in keys[:_MAX_LISTED_SESSIONS]:
        message += f"\n  {key}  {sessions.active_task(workspace, key).reference}"
    return message


def active_task(workspace: Workspace, key: str) -> ActiveTask:
    """A command does not know where its session started, so it looks in every worktree."""
    return sessions.active_task(workspace, key, workspace.in_all_worktrees())


def _named_task(workspace: Workspace, reference: str) -> Task:
    """The task for a TASK argument, which may also be a path relative to the current folder."""
    if os.path.isfile(os.path.join(reference, "task.json")):
        reference = os.path.abspath(reference)
    return tasks.find(workspace, reference)


def select_task(workspace: Workspace, reference: str | None, session_option: str | None = None) -> Task:
    """The task that the TASK argument names, or else the session's active task."""
    if reference:
        return _named_task(workspace, reference)
    try:
        active = active_task(workspace, session_key(workspace, session_option))
    except HooklineError as error:
        raise HooklineError(f"no task was named, and {error}") from None
    if active.task:
        return active.task
    advice = f"Name a task. Run {reporting.command('task list')} to see them."
    raise HooklineError(active.error or f"this session has no active task. {advice}")


def run_commands_after(step: str, task: Task) -> None:
    """Run the `hooks.after_STEP` commands of config.yaml. The step is already done, so a failure is only a warning."""
    config = settings.load(task.workspace)
    for problem in config.problems:
        complain(problem)
    env = {**os.environ, "TASK_JSON_PATH": task.file("task.json")}
    for command in config.commands_after.get(step, ()):
        result = subprocess.run(command, shell=True, cwd=task.workspace.root, env=env, stdout=sys.stderr)
        if result.returncode != 0:
            complain(f"hooks.after_{step} in config.yaml exited with {result.returncode}: {command}")
