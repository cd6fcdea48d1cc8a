"""The `tasks.overview` hook: describe the project when a session starts, resumes, or is cleared or compacted."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from hookline import Event, Verdict, context
from hookline.packs.tasks import hint, reporting, sessions, spec_indexes, tasks, workflow
from hookline.packs.tasks.git_status import GitStatus
from hookline.packs.tasks.truncation import Section, render_sections
from hookline.packs.tasks.workspace import NOT_FOUND, Workspace, workspace_for

_MAX_LISTED_TASKS = 30
_SUBAGENT_INSTRUCTIONS = (
    "Sub-agents here start without their task's context. Begin each one's prompt with `Active task: PATH`, and tell "
    "it to run `hookline task context PATH --for implement` (or check, or research) first."
)


def send_overview(event: Event) -> Verdict:
    workspace = workspace_for(event)
    if workspace is None:
        return reporting.warn_user([NOT_FOUND])
    key = sessions.key_for(event)
    with ThreadPoolExecutor() as pool:
        git_status = GitStatus(workspace, pool)  # git runs while the files are read
        active = sessions.active_task(workspace, key)
        flow = workflow.load(workspace)
        task_lines, problems = hint.describe_state(workspace, active, event.host)
        index_lines, scope_problems = spec_indexes.list_indexes(workspace, active.task)
        open_tasks = _open_tasks_section(workspace)
    problems += [*flow.summary_problems, *scope_problems]

    if active.task and active.task.field("title"):
        task_lines.insert(1, f"Title: {active.task.field('title')[:200]}")
    if _subagents_must_fetch_context(event.host):
        task_lines.append(_SUBAGENT_INSTRUCTIONS)
    read_workflow = f"read {workspace.name}/workflow.md"
    task_section = Section(f"## Task of this session ({key or 'which has no id'})", task_lines, read_workflow)
    other_sections = [
        Section("## Problems", [f"- {problem}" for problem in problems], "run `hookline test`"),
        Section("## Workflow", flow.summary.splitlines(), read_workflow),
        git_status.section(),
        open_tasks,
        Section("## Spec indexes", index_lines, f"look for index.md under {workspace.name}/spec/"),
    ]
    non_empty_sections = [section for section in other_sections if section.lines]
    text = render_sections(task_section, non_empty_sections, event.room)
    return context(text).merge(reporting.warn_user(problems))


def _subagents_must_fetch_context(host: str) -> bool:
    """Whether Hookline is unable to put a bundle into a sub-agent's prompt on this agent."""
    agent = sessions.agents_by_name().get(host)
    return agent is not None and agent.subagent_cap is not None


def _open_tasks_section(workspace: Workspace) -> Section:
    """The newest come first. Tasks in planning come last, because started and broken tasks matter more."""
    started = []
    in_planning = []
    for task in reversed(tasks.load_unarchived(workspace)):
        status = task.status
        if status == tasks.PLANNING:
            in_planning.append(task)
        elif status not in tasks.FINISHED_STATUSES:
            started.append(task)
    open_tasks = started + in_planning
    lines = []
    for task in open_tasks[:_MAX_LISTED_TASKS]:
        title = task.field("title")[:100]
        lines.append(f"- {task.name} ({task.status}) {title}".rstrip())
    heading = f"## Open tasks ({len(open_tasks):,}, in {workspace.name}/tasks/)"
    return Section(heading, lines, "run `hookline task list`", already_omitted=len(open_tasks) - len(lines))
