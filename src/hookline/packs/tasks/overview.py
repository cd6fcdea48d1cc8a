"""The `tasks.overview` hook: describe the project when a session starts, resumes, or is cleared or compacted."""

from __future__ import annotations

from concurrent.futures import Executor, ThreadPoolExecutor

from hookline import Event, Verdict, context
from hookline.packs.tasks import (
    developer,
    files,
    hint,
    reporting,
    sessions,
    settings,
    spec_indexes,
    tasks,
    trellis_changes,
    trellis_hooks,
    trellis_version,
    workflow,
)
from hookline.packs.tasks.git_status import GitStatus
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.truncation import Section, render_with_extras
from hookline.packs.tasks.workflow import Workflow
from hookline.packs.tasks.workspace import NOT_FOUND, TRELLIS_FOLDER, Workspace, workspace_for

_MAX_LISTED_TASKS = 30
_GUIDES_INDEX = "spec/guides/index.md"


def send_overview(event: Event) -> Verdict | None:
    if hint.is_non_interactive(event):
        return None
    workspace = workspace_for(event)
    if workspace is None:
        return reporting.warn_user([NOT_FOUND])
    problems = list(trellis_changes.lost_scripts(event.project_dir, workspace, event.host))
    if trellis_hooks.is_left_to_trellis(event, workspace, trellis_hooks.OVERVIEW):
        return reporting.warn_user_and_model(problems)

    key = sessions.key_for(event)
    with ThreadPoolExecutor() as pool:
        git_status = GitStatus(workspace, pool)  # git runs while the files are read
        active = sessions.active_task(workspace, key)
        flow = workflow.load(workspace, active.task)
        task_lines, state_problems = hint.describe_state(workspace, active, event.host)
        index_lines, scope_problems = spec_indexes.list_indexes(workspace, active.task)
        open_tasks = _open_tasks_section(workspace, event.host)
        extras = []
        if trellis_version.is_between(workspace, (0, 5), (0, 6)):
            extras = [*_git_extras(workspace, git_status, pool), *_document_extras(workspace, flow, event.host)]
    problems += [*state_problems, *flow.summary_problems, *scope_problems]

    if active.task:
        task_lines += _describe_task(active.task)
    task_lines += _how_to_work(workspace, event.host)
    read_workflow = f"read {flow.file_name}"
    summary = workflow.for_agent(flow.summary, workspace, event.host)
    task_section = Section(f"## Task of this session ({key or 'which has no id'})", task_lines, read_workflow)
    other_sections = [
        Section(
            "## Problems", [f"- {problem}" for problem in problems], f"run {reporting.command('test', event.host)}"
        ),
        _project_section(workspace),
        Section(f"## Workflow (all of it is in {flow.file_name})", summary.splitlines(), read_workflow),
        git_status.section(),
        open_tasks,
        Section("## Spec indexes", index_lines, f"look for index.md under {workspace.name}/spec/"),
    ]
    text = render_with_extras(task_section, _non_empty(other_sections), _non_empty(extras), event.room)
    return context(text).merge(reporting.warn_user(problems))


def _non_empty(sections: list[Section]) -> list[Section]:
    return [section for section in sections if section.lines]


def _describe_task(task: Task) -> list[str]:
    lines = []
    for key in ("title", "description"):
        if task.field(key):
            lines.append(f"{key.capitalize()}: {task.field(key)[:200]}")
    listing = files.list_folder(task.folder)
    names = [*listing.files, *(f"{name}/" for name in listing.folders)]
    return [*lines, f"Files: {files.one_line(', '.join(names))[:400]}"]


def _how_to_work(workspace: Workspace, host: str) -> list[str]:
    lines = []
    program = reporting.program(host)
    if workspace.name != TRELLIS_FOLDER and program != "hookline":
        lines.append(f"Where this project's files say `hookline`, run `{program}`.")
    if _subagents_must_fetch_context(host):
        lines.append(
            "Sub-agents here start without their task's context. Begin each one's prompt with `Active task: PATH`, and "
            f"tell it to run `{program} task context PATH --for implement` (or check, or research) first."
        )
    return lines


def _project_section(workspace: Workspace) -> Section:
    config = settings.load(workspace)
    lines = []
    name = developer.field(workspace.in_session_worktrees(), "name")
    if name:
        lines.append(f"Developer: {name}")
        journal = developer.current_journal(workspace, name)
        if journal:
            length = len(files.read_or_empty(workspace.path(journal)).splitlines())
            lines.append(f"Journal: {workspace.name}/{journal}, {length} of {config.max_journal_lines} lines")
    elif workspace.name == TRELLIS_FOLDER:
        lines.append(f"Developer: not initialized. Run `python3 {workspace.name}/scripts/init_developer.py NAME`.")
    spec_folders = files.list_folder(workspace.path("spec")).folders
    for package_name, package in config.packages.items():
        line = f"Package {package_name}: {package.path}"
        if package_name not in spec_folders:
            line += f" (it has no {workspace.name}/spec/{package_name}/ for its specs yet)"
        lines.append(line)
    return Section("## Project", lines, f"read {workspace.name}/config.yaml")


def _git_extras(workspace: Workspace, git_status: GitStatus, pool: Executor) -> list[Section]:
    """Trellis 0.5 also sends the recent commits, and the state of each package that is a repository."""
    sections = [git_status.recent_commits()]
    for package in settings.load(workspace).packages.values():
        if package.is_repository:
            package_status = GitStatus(workspace, pool, package.path)
            sections += [package_status.section(), package_status.recent_commits()]
    return sections


def _document_extras(workspace: Workspace, flow: Workflow, host: str) -> list[Section]:
    """Trellis 0.5 also sends the index of the guides, and the steps of the workflow."""
    guides_path = f"{workspace.name}/{_GUIDES_INDEX}"
    try:
        guides = workspace.read_file(guides_path, files.MAX_BYTES).text
    except files.FileError:
        guides = ""
    steps = workflow.for_agent(workflow.tidy(flow.step_lines), workspace, host)
    return [
        Section("## Guides", guides.splitlines(), f"read {guides_path}"),
        Section("## Workflow steps", steps.splitlines(), f"read {flow.file_name}"),
    ]


def _subagents_must_fetch_context(host: str) -> bool:
    """Whether Hookline is unable to put a bundle into a sub-agent's prompt on this agent."""
    agent = sessions.agents_by_name().get(host)
    return agent is not None and agent.subagent_cap is not None


def _open_tasks_section(workspace: Workspace, host: str) -> Section:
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
        words = [f"- {task.name} ({task.status})", task.field("title")[:100], task.field("priority")[:10]]
        if task.field("assignee"):
            words.append(f"@{task.field('assignee')[:40]}")
        if task.field("parent"):
            words.append(f"(part of {task.field('parent')[:100]})")
        lines.append(" ".join(word for word in words if word))
    heading = f"## Open tasks ({len(open_tasks):,}, in {workspace.name}/tasks/)"
    how_to_see_all = f"run {reporting.command('task list', host)}"
    return Section(heading, lines, how_to_see_all, already_omitted=len(open_tasks) - len(lines))
