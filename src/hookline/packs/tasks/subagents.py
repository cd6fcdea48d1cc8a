"""Give a sub-agent its task's bundle."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from hookline import Event, HooklineError, Verdict, context
from hookline.packs.tasks import bundle, sessions, tasks, telling, workspace
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

ROLES = {prefix + role: role for role in ("implement", "check", bundle.RESEARCH) for prefix in ("", "trellis-")}
ROLE_NAME = r"\w[\w.-]*"


def push(event: Event, mapped: Mapping[str, str]) -> Verdict | None:
    named = _line("Active task", event.prompt)
    role = _role(event.agent_type, mapped)
    if role is None and named:  # any sub-agent can be put on a task by its prompt
        role = "implement"
    if not role:
        return None
    if asked := re.match(ROLE_NAME, _line("Task role", event.prompt)):
        role = asked[0].rstrip(".").lower()
    try:
        space = workspace.require(workspace.of(event))
        task = _named(space, named) if named else _active(space, event)
    except HooklineError as error:
        pull = f"Once the task is known, `hookline task context TASK --for {role}` prints it."
        return telling.to_both([f"the sub-agent has no task context. {error} {pull}"])
    found = bundle.gather(task, role)
    return context(found.text(event.room)).merge(telling.to_user(found.problems))


def _role(agent_type: str, mapped: Mapping[str, str]) -> str | None:
    """A name beats a glob. A plug-in's agents are called `plugin:name`."""
    for name in agent_type, agent_type.rpartition(":")[2]:
        if (role := mapped.get(name, ROLES.get(name))) is not None:
            return role
    return next((role for pattern, role in mapped.items() if fnmatchcase(agent_type, pattern)), None)


def _line(label: str, prompt: str) -> str:
    """Models dress such a line up in Markdown."""
    found = re.search(rf"(?im)^[ \t>*#`_-]*{label}[*_]*:[ \t*`'\"]*(\S.*)", prompt)
    return found[1].strip() if found else ""


def _named(space: Workspace, line: str) -> Task:
    return tasks.exactly(space, line) or tasks.resolve(space, re.split(r"[\s`*'\",;]", line)[0].rstrip("."))


def _active(space: Workspace, event: Event) -> Task:
    found = sessions.active(space, sessions.key_of(event))
    if not found.task:
        raise HooklineError(
            found.fault or "This session has no active task, and the prompt has no `Active task:` line."
        )
    return found.task
