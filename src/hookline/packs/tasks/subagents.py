"""The `tasks.subagent` hook: send a sub-agent the bundle for its task and role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from hookline import Event, HooklineError, Verdict, context
from hookline.packs.tasks import briefs, bundle, manifest, reporting, sessions, tasks, trellis_hooks, trellis_version
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace, require_workspace, workspace_for

# The role of each sub-agent type that needs no entry in [packs.tasks.agents].
_BUILT_IN_ROLES = {
    "implement": "implement",
    "check": "check",
    "research": "research",
    "trellis-implement": "implement",
    "trellis-check": "check",
    "trellis-research": "research",
}


def send_bundle(event: Event, configured_roles: Mapping[str, str]) -> Verdict | None:
    task_in_prompt = _prompt_field(event.prompt, "Active task")
    if re.match(r"(?i)\(none\)|none\W*$", task_in_prompt):  # as `task current --source` prints it
        task_in_prompt = ""
    role = _role_of_type(event.agent_type, configured_roles)
    if role is None and task_in_prompt:  # the prompt can give a task to a sub-agent of any type
        role = "implement"
    if not role:
        return None
    role = _role_in_prompt(event.prompt) or role
    try:
        workspace = require_workspace(workspace_for(event))
        if _is_left_to_trellis(event, workspace):
            return None
        task = _find_task(workspace, event, task_in_prompt)
        if task is None and role != bundle.RESEARCH_ROLE:
            raise HooklineError("This session has no active task, and the prompt has no `Active task:` line.")
    except HooklineError as error:
        command = reporting.command(f"task context TASK --for {role}", event.host)
        advice = f"When you know the task, run {command} to print its context."
        return reporting.warn_user_and_model([f"the sub-agent has no task context. {error} {advice}"])
    brief = briefs.for_role(workspace, role, event.prompt, is_custom_type=event.agent_type not in _BUILT_IN_ROLES)
    if task is None:  # research often comes before there is a task
        return context(brief)
    task_bundle = bundle.build(task, role, brief)._replace(host=event.host)
    return context(task_bundle.render(event.room)).merge(reporting.warn_user(task_bundle.problems))


def _is_left_to_trellis(event: Event, workspace: Workspace) -> bool:
    """Trellis's script serves only its own types of sub-agent, so the pack still serves the others."""
    if not trellis_version.is_served(workspace):
        return True
    if event.agent_type not in _BUILT_IN_ROLES:
        return False
    if not event.agent_type.startswith("trellis-") and event.host != "opencode":  # its plugin needs no prefix
        return False
    return trellis_hooks.is_left_to_trellis(event, workspace, trellis_hooks.SUBAGENT)


def _role_of_type(agent_type: str, configured_roles: Mapping[str, str]) -> str | None:
    """The role is None if the type is unknown, and empty if the config says that it gets no context.

    An exact name has priority over a glob. A plugin's sub-agents have types of the form `plugin:name`.
    """
    without_plugin = agent_type.rpartition(":")[2]
    for name in (agent_type, without_plugin):
        if name in configured_roles:
            return configured_roles[name]
        if name in _BUILT_IN_ROLES:
            return _BUILT_IN_ROLES[name]
    for pattern, role in configured_roles.items():
        if fnmatchcase(agent_type, pattern):
            return role
    return None


def _role_in_prompt(prompt: str) -> str:
    match = re.match(manifest.ROLE_PATTERN, _prompt_field(prompt, "Task role"))
    if not match:
        return ""
    return match[0].rstrip(".").lower()


def _prompt_field(prompt: str, label: str) -> str:
    """The rest of the line that starts with `label:`. Models often add Markdown, as in `- **Active task:** x`."""
    match = re.search(rf"(?im)^[ \t>*#`_-]*{label}[*_]*:[ \t*`'\"]*(\S.*)", prompt)
    if not match:
        return ""
    return match[1].strip()


def _find_task_in_prompt(workspace: Workspace, text: str) -> Task:
    """`text` is either a path, which may contain spaces, or a reference followed by punctuation or more words."""
    task = tasks.find_exact(workspace, text)
    if task:
        return task
    first_word = re.split(r"[\s`*'\",;]", text)[0].rstrip(".")
    return tasks.find(workspace, first_word)


def _find_task(workspace: Workspace, event: Event, task_in_prompt: str) -> Task | None:
    if task_in_prompt:
        return _find_task_in_prompt(workspace, task_in_prompt)
    active = sessions.active_task(workspace, sessions.key_for(event))
    if active.error:
        raise HooklineError(active.error)
    return active.task
