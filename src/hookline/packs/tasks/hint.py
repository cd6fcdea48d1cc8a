"""The `tasks.hint` hook: with each prompt, tell the model the status of its task and what to do next."""

from __future__ import annotations

import re

from hookline import Event, Verdict, context
from hookline.packs.tasks import reporting, sessions, settings, tasks, workflow
from hookline.packs.tasks.sessions import ActiveTask
from hookline.packs.tasks.workspace import Workspace, workspace_for


def send_hint(event: Event) -> Verdict | None:
    if event.agent_id:  # a hint may say to start a sub-agent, and a sub-agent would then wait for itself
        return None
    workspace = workspace_for(event)
    if workspace is None:  # the overview has reported this at the start of the session
        return None
    if _has_keyword(event.prompt, settings.load(workspace).skip_keyword):
        return None
    active = sessions.active_task(workspace, sessions.key_for(event))
    lines, problems = describe_state(workspace, active, event.host)
    lines += [f"Problem: {problem}" for problem in problems]
    text = "\n".join(["<workflow-state>", *lines, "</workflow-state>"])
    return context(text).merge(reporting.warn_user(problems))


def _has_keyword(prompt: str, keyword: str) -> bool:
    """Whether the prompt has the keyword as a whole word, in any letter case."""
    if not keyword:
        return False
    return re.search(rf"(?i)(?<![\w-]){re.escape(keyword)}(?![\w-])", prompt) is not None


def describe_state(workspace: Workspace, active: ActiveTask, host: str) -> tuple[list[str], list[str]]:
    """Returns the lines that describe the session's task and its next step, and the problems that were found."""
    config = settings.load(workspace)
    flow = workflow.load(workspace)
    task = active.task
    status = active.status
    problems = [*active.problems, *flow.problems, *config.problems]
    if task:
        lines = [f"Task: {task.field('id') or task.name} ({status})", f"Active task: {task.path_from(workspace)}"]
    else:
        lines = [f"Status: {status}"]

    instructions = flow.blocks.get(status)
    if host in config.inline_hosts:
        instructions = flow.blocks.get(f"{status}-inline", instructions)
    if instructions:
        lines += instructions.split("\n")
    elif task and status != tasks.ERROR_STATUS:
        problems.append(workflow.missing_block_message(workspace, status))
    return lines, problems
