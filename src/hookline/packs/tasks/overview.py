"""What a session is told when it starts, and again whenever it has lost its context."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from hookline import Event, Verdict, context
from hookline.packs.tasks import checkout, hint, indexes, sessions, tasks, telling, workflow, workspace
from hookline.packs.tasks.room import Section, fit
from hookline.packs.tasks.workspace import Workspace

MOST_TASKS = 30
_PULL = (
    "Sub-agents here start without their task's context. Begin each one's prompt with `Active task: PATH`, and tell "
    "it to run `hookline task context PATH --for implement` (or check, or research) first."
)


def give(event: Event) -> Verdict:
    if not (space := workspace.of(event)):
        return telling.to_user([workspace.MISSING])
    key = sessions.key_of(event)
    with ThreadPoolExecutor() as pool:
        git = checkout.start(space, pool)
        active, flow = sessions.active(space, key), workflow.load(space)
        lines, problems = hint.state(space, active, event.host)
        specs, unknown_scope = indexes.in_scope(space, active.task)
        open_tasks = _open_tasks(space)
    problems += [*flow.summary_problems, *unknown_scope]
    if active.task and (title := active.task.field("title")):
        lines.insert(1, f"Title: {title[:200]}")
    if (agent := sessions.known_agents().get(event.host)) and agent.subagent_cap:
        lines.append(_PULL)
    source = f"read {space.name}/workflow.md"
    others = [
        Section("## Problems", [f"- {text}" for text in problems], "run `hookline test`"),
        Section("## Workflow", flow.summary.splitlines(), source),
        git(),
        open_tasks,
        Section("## Spec indexes", specs, f"look for index.md under {space.name}/spec/"),
    ]
    first = Section(f"## Task of this session ({key or 'which has no id'})", lines, source)
    return context(fit(first, [each for each in others if each.lines], event.room)).merge(telling.to_user(problems))


def _open_tasks(space: Workspace) -> Section:
    found = [task for task in reversed(tasks.current(space)) if task.record.status not in tasks.FINISHED]
    found.sort(key=lambda task: task.record.status == "planning")  # what is under way, or broken, matters more
    lines = [f"- {task.name} ({task.status}) {task.field('title')[:100]}".rstrip() for task in found[:MOST_TASKS]]
    title = f"## Open tasks ({len(found):,}, in {space.name}/tasks/)"
    return Section(title, lines, "run `hookline task list`", len(found) - len(lines))
