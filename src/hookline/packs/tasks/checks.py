"""Find what would lose context, before it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from hookline.packs.tasks import bundle, files, indexes, sessions, settings, specs, tasks, workflow, workspace
from hookline.packs.tasks.room import size
from hookline.packs.tasks.tasks import Task

NEEDED = ("implement", "check")


def of_project(project_dir: str) -> Iterator[str]:
    """Not the manifests: a task that is still being planned has none, and that is no fault of the project's."""
    if not (space := workspace.find(project_dir, project_dir)):
        yield workspace.MISSING
        return
    flow = workflow.load(space)
    yield from (*settings.load(space).problems, *flow.problems, *flow.summary_problems)
    yield from indexes.in_scope(space, None)[1]
    for task in tasks.current(space):
        yield from task.problems or _unknown_status(task)
    yield from (specs.problem(path, scope) for path, scope in specs.scoped(space) if scope.fault)


def _unknown_status(task: Task) -> list[str]:
    if task.status in (tasks.BROKEN, *tasks.FINISHED, *workflow.load(task.space).blocks):
        return []
    return [f"{files.shown(task.path)}: {workflow.no_block(task.space, task.status)}"]


def of_task(task: Task, mapped: Iterable[str]) -> dict[str, Any]:
    """The bundles are really built, so this cannot pass what a sub-agent would then miss."""
    bundles = [bundle.gather(task, role) for role in dict.fromkeys([*NEEDED, *mapped])]
    problems = [*(text for each in bundles for text in each.problems), *_unknown_status(task)]
    sizes = {each.role: {"files": len(each.parts), "size": size(each.text())} for each in bundles}
    agents = {
        agent.name: {
            "title": agent.title,
            "pushes": agent.subagent_cap is None,
            "cap": agent.subagent_cap or agent.context_cap,
            "over_cap": [
                role for role, each in sizes.items() if each["size"] > (agent.subagent_cap or agent.context_cap)
            ],
        }
        for agent in sessions.known_agents().values()
    }
    return {"task": task.path, "problems": list(dict.fromkeys(problems)), "bundles": sizes, "agents": agents}
