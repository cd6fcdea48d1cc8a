"""The `tasks.hint` hook: with each prompt, tell the model the status of its task and what to do next."""

from __future__ import annotations

import os
import re

from hookline import Event, Verdict, context
from hookline.packs.tasks import reporting, sessions, settings, tasks, trellis_hooks, workflow
from hookline.packs.tasks.sessions import ActiveTask
from hookline.packs.tasks.workspace import TRELLIS_FOLDER, Workspace, workspace_for

# Trellis tells Codex with each prompt which way of working config.yaml selects.
_CODEX_INLINE = "<codex-mode>inline: implement and check the work yourself, without sub-agents.</codex-mode>"
_CODEX_WITH_SUBAGENTS = "<codex-mode>sub-agent: by default, sub-agents implement and check the work.</codex-mode>"


def send_hint(event: Event) -> Verdict | None:
    if event.agent_id:  # a hint may say to start a sub-agent, and a sub-agent would then wait for itself
        return None
    workspace = workspace_for(event)
    if workspace is None:  # the overview has reported this at the start of the session
        return None
    if trellis_hooks.is_left_to_trellis(event, workspace, trellis_hooks.HINT):
        return None
    if event.host == "opencode" and is_non_interactive(event):  # on other agents, Trellis skips only the overview
        return None
    if _has_keyword(event.prompt, settings.load(workspace).skip_keyword):
        return None
    active = sessions.active_task(workspace, sessions.key_for(event))
    lines, problems = describe_state(workspace, active, event.host)
    lines += [f"Problem: {problem}" for problem in problems]
    text = "\n".join(["<workflow-state>", *lines, "</workflow-state>"])
    return context(text).merge(reporting.warn_user(problems))


def is_non_interactive(event: Event) -> bool:
    return os.environ.get(f"{event.host.upper()}_NON_INTERACTIVE") == "1"


def _has_keyword(prompt: str, keyword: str) -> bool:
    """Whether the prompt has the keyword as a whole word, in any letter case."""
    if not keyword:
        return False
    return re.search(rf"(?i)(?<![\w-]){re.escape(keyword)}(?![\w-])", prompt) is not None


def describe_state(workspace: Workspace, active: ActiveTask, host: str) -> tuple[list[str], list[str]]:
    """Returns the lines that describe the session's task and its next step, and the problems that were found."""
    config = settings.load(workspace)
    flow = workflow.load(workspace, active.task)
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
        lines += workflow.for_agent(instructions, workspace, host).split("\n")
    elif task and status != tasks.ERROR_STATUS:
        problems.append(workflow.missing_block_message(flow, status))
    if host == "codex" and workspace.name == TRELLIS_FOLDER:
        lines.append(_CODEX_INLINE if host in config.inline_hosts else _CODEX_WITH_SUBAGENTS)
    return lines, problems
