"""What a session is told when it starts, and again whenever it has lost its context."""

from __future__ import annotations

from hookline import Event, HooklineError, Verdict, context, run
from hookline.packs.tasks import hint, indexes, sessions, tasks, telling, workflow, workspace
from hookline.packs.tasks.room import Section, fit
from hookline.packs.tasks.workspace import Workspace

MOST_TASKS, MOST_CHANGES = 30, 10
GIT_PATIENCE = 5.0
_PULL = (
    "Sub-agents here start without their task's context. Begin each one's prompt with `Active task: PATH`, and tell "
    "it to run `hookline task context PATH --for implement` (or check, or research) first."
)


def give(event: Event) -> Verdict:
    space, key = workspace.of(event), sessions.key_of(event)
    active, flow = sessions.active(space, key), workflow.load(space)
    lines, problems = hint.state(space, active, event.host)
    specs, unknown_scope = indexes.in_scope(space, active.task)
    problems += [*flow.summary_problems, *unknown_scope]
    if active.task and (title := active.task.field("title")):
        lines.insert(1, f"Title: {title[:200]}")
    if (agent := sessions.known_agents().get(event.host)) and not agent.pushes:
        lines.append(_PULL)
    source = f"read {space.name}/workflow.md"
    others = [
        Section("## Problems", [f"- {text}" for text in problems], "run `hookline test`"),
        Section("## Workflow", flow.summary.splitlines(), source),
        _git(space),
        _open_tasks(space),
        Section("## Spec indexes", specs, f"look for index.md under {space.name}/spec/"),
    ]
    first = Section(f"## Task of this session ({key or 'which has no id'})", lines, source)
    return context(fit(first, [each for each in others if each.lines], event.room)).merge(telling.to_user(problems))


def _git(space: Workspace) -> Section:
    # With no optional locks, so that a commit in another window never fails because of this.
    argv = ["git", "--no-optional-locks", "-c", "core.quotePath=false", "status", "--porcelain", "--branch"]
    try:
        done = run(argv, cwd=space.root, timeout=GIT_PATIENCE)
        if done.code:
            raise HooklineError(done.stderr.strip().partition("\n")[0].removeprefix("fatal: "))
    except HooklineError as error:
        return Section("## Git", [f"No git state: {error}"], "run `git status`")
    branch, *changes = done.stdout.rstrip("\n").split("\n")
    head = f"Branch: {branch.removeprefix('## ')}; {f'uncommitted paths: {len(changes):,}' if changes else 'clean'}"
    return Section("## Git", [head, *changes[:MOST_CHANGES]], "run `git status`", len(changes[MOST_CHANGES:]))


def _open_tasks(space: Workspace) -> Section:
    found = [task for task in reversed(tasks.current(space)) if task.record.status not in tasks.FINISHED]
    found.sort(key=lambda task: task.record.status == "planning")  # what is under way, or broken, matters more
    lines = [f"- {task.name} ({task.status}) {task.field('title')[:100]}".rstrip() for task in found[:MOST_TASKS]]
    title = f"## Open tasks ({len(found):,}, in {space.name}/tasks/)"
    return Section(title, lines, "run `hookline task list`", len(found) - len(lines))
