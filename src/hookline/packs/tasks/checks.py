"""Find the mistakes that would make an agent miss context, for `hookline test`, `doctor` and `task validate`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from hookline import Agent
from hookline.packs.tasks import (
    bundle,
    files,
    manifest,
    sessions,
    settings,
    spec_indexes,
    specs,
    tasks,
    truncation,
    workflow,
)
from hookline.packs.tasks.options import Options
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import NOT_FOUND, find_workspace


@dataclass(frozen=True)
class BundleSize:
    files: int
    size: int


@dataclass(frozen=True)
class AgentLimit:
    title: str
    pushes: bool  # whether the bundle goes into the sub-agent's prompt, where `cap` does not apply
    cap: int
    over_cap: list[str]  # the roles whose bundles are larger than `cap`


@dataclass(frozen=True)
class TaskReport:
    """`hookline task validate --json` prints this, so the field names here and in its parts are public."""

    task: str
    problems: list[str]
    bundles: dict[str, BundleSize]  # by role
    agents: dict[str, AgentLimit]  # by the agent's name


def check_project(project_dir: str, options: Options) -> list[str]:
    """Manifests are not checked here, because it is normal for a task in planning to have none."""
    workspace = find_workspace(project_dir, project_dir)
    if workspace is None:
        return [NOT_FOUND]
    flow = workflow.load(workspace)
    _, scope_problems = spec_indexes.list_indexes(workspace, task=None)
    problems = [*settings.load(workspace).problems, *flow.problems, *flow.summary_problems, *scope_problems]
    for task in tasks.load_unarchived(workspace):
        problems += task.problems or _check_status(task)
    for spec, spec_paths in specs.with_paths(workspace):
        if spec_paths.error:
            problems.append(specs.error_message(spec, spec_paths))
    return problems


def check_task(task: Task, configured_roles: Iterable[str]) -> TaskReport:
    """This builds the real bundles, so it finds every problem that a sub-agent would have."""
    problems = []
    sizes = {}
    for role in _without_duplicates([*manifest.REQUIRED_ROLES, *configured_roles]):
        task_bundle = bundle.build(task, role)
        problems += task_bundle.problems
        sizes[role] = BundleSize(files=len(task_bundle.texts), size=truncation.size(task_bundle.render()))
    problems += _check_status(task)
    limits = {name: _compare_with_limit(agent, sizes) for name, agent in sessions.agents_by_name().items()}
    return TaskReport(task.path, _without_duplicates(problems), sizes, limits)


def _check_status(task: Task) -> list[str]:
    """An open task's status needs a block in workflow.md."""
    known_statuses = (tasks.ERROR_STATUS, *tasks.FINISHED_STATUSES, *workflow.load(task.workspace).blocks)
    if task.status in known_statuses:
        return []
    return [f"{files.one_line(task.path)}: {workflow.missing_block_message(task.workspace, task.status)}"]


def _compare_with_limit(agent: Agent, sizes: dict[str, BundleSize]) -> AgentLimit:
    cap = agent.subagent_cap or agent.context_cap
    over_cap = [role for role, bundle_size in sizes.items() if bundle_size.size > cap]
    return AgentLimit(agent.title, pushes=agent.subagent_cap is None, cap=cap, over_cap=over_cap)


def _without_duplicates(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))
