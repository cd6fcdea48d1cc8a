"""Find the mistakes that would make an agent miss context, for `hookline test`, `doctor` and `task validate`."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable, Iterator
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
    trellis_changes,
    trellis_hooks,
    trellis_version,
    truncation,
    workflow,
)
from hookline.packs.tasks.options import Options
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import NOT_FOUND, Workspace, find_workspace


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
    problems = list(_check_trellis_hooks(project_dir, workspace))
    if not trellis_version.is_served(workspace):  # its files have other formats
        return problems
    flow = workflow.load(workspace)
    _, scope_problems = spec_indexes.list_indexes(workspace, task=None)
    problems += [*settings.load(workspace).problems, *flow.problems, *flow.summary_problems, *scope_problems]
    for task in tasks.load_unarchived(workspace):
        problems += task.problems or _check_status(task)
    for spec, spec_paths in specs.with_paths(workspace):
        if spec_paths.error:
            problems.append(specs.error_message(spec, spec_paths))
    return _without_duplicates(problems)


def _check_trellis_hooks(project_dir: str, workspace: Workspace) -> Iterator[str]:
    config = tomllib.loads(files.read_or_empty(os.path.join(project_dir, trellis_hooks.CONFIG_FILE)))
    disabled = config.get("disabled", ())
    for host, agent in sessions.agents_by_name().items():
        yield from trellis_changes.lost_scripts(project_dir, workspace, host)
        for script in trellis_changes.returned_scripts(project_dir, workspace, host):
            if script.hook_name not in disabled and "tasks" not in disabled:
                yield (
                    f"Trellis's {script.path} is registered with {agent.title} again, as after `trellis update`. "
                    f"So that nothing is sent twice, {script.hook_name} sends nothing there. Run `hookline init` to "
                    f"unregister the script, or `hookline disable {script.hook_name}` to keep it."
                )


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
    """An open task's status needs a block in the task's workflow."""
    if task.status == tasks.ERROR_STATUS or task.status in tasks.FINISHED_STATUSES:
        return []
    flow = workflow.load(task.workspace, task)
    problems: list[str] = []
    if task.field("workflow"):
        problems += flow.problems
    if task.status not in flow.blocks:
        problems.append(f"{files.one_line(task.path)}: {workflow.missing_block_message(flow, task.status)}")
    return problems


def _compare_with_limit(agent: Agent, sizes: dict[str, BundleSize]) -> AgentLimit:
    cap = agent.subagent_cap or agent.context_cap
    over_cap = [role for role, bundle_size in sizes.items() if bundle_size.size > cap]
    return AgentLimit(agent.title, pushes=agent.subagent_cap is None, cap=cap, over_cap=over_cap)


def _without_duplicates(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))
