"""The state hint: where the session's task stands, and what comes next."""

from __future__ import annotations

import re

from hookline import Event, Verdict, context
from hookline.packs.tasks import sessions, settings, tasks, telling, workflow, workspace
from hookline.packs.tasks.sessions import Active
from hookline.packs.tasks.workspace import Workspace


def give(event: Event) -> Verdict | None:
    if event.agent_id:  # a sub-agent that is told to delegate waits for itself
        return None
    if not (space := workspace.of(event)):  # which the overview has said
        return None
    keyword = settings.load(space).skip_keyword
    if keyword and re.search(rf"(?i)(?<![\w-]){re.escape(keyword)}(?![\w-])", event.prompt):
        return None
    lines, problems = state(space, sessions.active(space, sessions.key_of(event)), event.host)
    said = ["<workflow-state>", *lines, *(f"Problem: {text}" for text in problems), "</workflow-state>"]
    return context("\n".join(said)).merge(telling.to_user(problems))


def state(space: Workspace, active: Active, host: str) -> tuple[list[str], list[str]]:
    """The lines that describe the task and its next step, and what is wrong."""
    config, flow, status = settings.load(space), workflow.load(space), active.status
    lines = [f"Status: {status}"]
    if task := active.task:
        lines = [f"Task: {task.field('id') or task.name} ({status})", f"Active task: {task.seen_from(space)}"]
    problems = [*active.problems, *flow.problems, *config.problems]
    if advice := (host in config.inline_hosts and flow.blocks.get(f"{status}-inline")) or flow.blocks.get(status):
        lines += advice.split("\n")
    elif task and status != tasks.BROKEN:
        problems.append(workflow.no_block(space, status))
    return lines, problems
