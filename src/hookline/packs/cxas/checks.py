"""The checks before a push or a pull."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

from hookline import Event, HooklineError, Verdict, ask, context, deny, shell_line
from hookline.packs.cxas import CONFIG, Options, apps, lines, writes
from hookline.packs.cxas.push import Push, pushes
from hookline.packs.deploy import guards, running, trees
from hookline.packs.deploy.record import opened
from hookline.shell import Command, Unknown

MOST_ERRORS = 40
Check = Callable[[Event, Options], list[Verdict]]


class _Unapproved(Exception):
    """The check would run a program that only the line vouches for."""


def _vet(runner: lines.Runner) -> None:
    if runner.stranger:
        raise _Unapproved(
            f"This cannot be checked without running {runner.stranger}, which nobody has approved. "
            "Use the cxas on the PATH or in a virtualenv, or set `program` in [packs.cxas]."
        )


def _for_each_push(check: Callable[[Push], Verdict | None]) -> Check:
    @wraps(check)
    def run(event: Event, options: Options) -> list[Verdict]:
        try:
            return list(filter(None, (_or_ask(partial(check, push)) for push in pushes(event, options))))
        except HooklineError as error:
            return [deny(f"The push cannot be checked, as {error}")]

    return run


def _or_ask(check: Callable[[], Verdict | None]) -> Verdict | None:
    try:
        return check()
    except _Unapproved as error:
        return ask(str(error))


def target(event: Event, options: Options) -> list[Verdict]:
    vague = [
        each
        for each in event.matched_commands
        if each.program not in writes.PROGRAMS or isinstance(lines.parse(each).action, Unknown)
    ]
    if vague or not event.matched_commands:
        return [ask("Part of this line cannot be known until it runs, and it may be a `cxas push`.")]
    tests = [each for each in event.matched_commands if lines.parse(each).action == "ci-test"]
    asked = (_or_ask(partial(_ci_test, event, each, options)) for each in tests)
    return [*_target(event, options), *filter(None, asked)]


def _ci_test(event: Event, command: Command, options: Options) -> Verdict | None:
    """It overwrites whichever app has the display name that it is given."""
    if not (name := lines.parse(command).flags.get("--display-name")):
        return None
    try:
        push = Push(event, command, options)
        if not (push.project and push.resource):
            return None
        if not (push.is_vague or push.resource.startswith(f"{push.place}/")):
            return None
        if not isinstance(name, Unknown) and name != _display_name(push):
            return None
    except HooklineError as error:
        return ask(f'This overwrites any app named "{name}". That may be the deployed one, as {error}')
    return ask(
        f'This overwrites any app named "{name}", which may be {push.resource}, with no check for lint or drift. '
        "Give the test app a --display-name of its own, or use `cxas push`."
    )


@_for_each_push
def _target(push: Push) -> Verdict | None:
    project, to = push.project, push.to
    if not project:
        return ask(f"It is not clear which project's {CONFIG} this push is for. Give --app-dir, or set GECX_PROJECT.")
    if not project.resource:
        return ask(f"{project.folder / CONFIG} has no deployed_app_id, so this push's target cannot be checked.")
    right = f"deployed_app_id is {project.resource}"
    if push.is_vague:
        return ask(f"What this pushes, or where to, cannot be known until it runs. {right}.")
    if not to:
        return ask(f"With no --to, this creates a new app, and {right}. Add: --to {project.resource}")
    by_name = "/apps/" not in to and project.resource.startswith(f"{push.place}/")
    if to != project.resource and not (by_name and to in (project.resource.rpartition("/")[2], _display_name(push))):
        other = to if "/" in to else f'"{to}" in {push.place}'
        return deny(f"This pushes to {other}, but {right}. Use: --to {project.resource}")
    if push.app == push.app_dir:
        return None
    problem = f"{push.app_dir} has no app.json, so cxas would upload no files. Use: --app-dir {push.app or 'FOLDER'}"
    return deny(problem) if "--overwrite" in push.line.flags else context(problem)


def _display_name(push: Push) -> str | None:
    """The platform's, since that is where cxas looks it up."""
    _vet(push.runner)
    exported = push.export()
    if "app.json" in exported:
        return str(json.loads(exported["app.json"]).get("displayName"))
    return push.project and push.project.display_name


@_for_each_push
def lint(push: Push) -> Verdict | None:
    if early := _changed_first(push):
        return early
    if not (push.app or push.project):
        return None
    _vet(push.runner)
    with tempfile.TemporaryDirectory() as scratch:
        root = _lint_root(push, Path(scratch))
        argv = [*push.runner.argv, "lint", "--json", "--app-dir", str(root)]
        if "lint" in push.options:
            argv = shell_line(push.options["lint"], project=str(root), dir=str(push.app or root))
        done = running.attempt("the lint", argv, push.runner.cwd, push.event.timeout, push.runner.env)
    try:
        errors = [_finding(item) for item in json.loads(done.stdout) if item["severity"] == "error"]
    except (ValueError, LookupError, TypeError):
        if "lint" in push.options and not done.code:
            return None
        errors = []
        done = done._replace(code=done.code or 1)
    if errors:
        more = [f"  and {len(errors) - MOST_ERRORS} more"] * (len(errors) > MOST_ERRORS)
        return deny("\n".join([f"Lint errors ({len(errors)}), to fix before pushing:", *errors[:MOST_ERRORS], *more]))
    if done.code:
        raise running.failure("the lint", done)
    return None


def _lint_root(push: Push, scratch: Path) -> Path:
    """The project, where the team's cxaslint.yaml is. If the linter would pick another app there, a copy of it."""
    project, app = push.project, push.app
    if not (project and app):
        return project.folder if project else app or scratch
    if project.apps() == [app]:
        return project.folder
    inside = project.app_dir.relative_to(project.folder) if project.app_dir.is_relative_to(project.folder) else Path()
    for name in CONFIG, "cxaslint.yaml", "evals":
        if (project.folder / name).exists():
            (scratch / name).symlink_to(project.folder / name)
    shutil.copytree(app, scratch / inside / app.name)
    return scratch


def _finding(item: dict[str, Any]) -> str:
    place = ":".join(str(part) for part in (item.get("file"), item.get("line")) if part)
    fix = f" Fix: {item['fix_suggestion']}" if item.get("fix_suggestion") else ""
    return f"  {place} [{item.get('rule_id')}] {item.get('message')}{fix}"


@_for_each_push
def drift(push: Push) -> Verdict | None:
    site = push.site()
    if (early := _changed_first(push)) or not (site and push.resource):
        return early
    _vet(push.runner)
    return guards.drift(site)


def _changed_first(push: Push) -> Verdict | None:
    def changes(command: Command) -> bool:
        pulls = lines.does(command, "pull")
        return writes.writes(command) or (
            pulls and push.app is not None and lines.folder(command, "--target-dir") == push.app.parent
        )

    site = push.site()
    return site and guards.changed_first(push.event, push.command, site, changes)


def pull(event: Event, options: Options) -> list[Verdict]:
    try:
        return list(filter(None, (_or_ask(partial(_pull, event, each, options)) for each in event.matched_commands)))
    except HooklineError as error:
        return [deny(f"The pull cannot be checked, as {error}")]


def _pull(event: Event, command: Command, options: Options) -> Verdict | None:
    """cxas unzips over the folder without asking."""
    line, folder = lines.parse(command), lines.folder(command, "--target-dir")
    if line.action != "pull" or len(line.operands) < 2:
        return None
    local_apps = list(filter(apps.is_app, folder.glob("*"))) if folder else []
    if folder and not local_apps:
        return None
    project = apps.of_command(event.work_dir, command, folder)
    if not folder:  # it may well be the project's own
        if not project:
            return ask("Where this pulls to cannot be known until it runs, and it may overwrite local edits.")
        if not (local_apps := project.apps()):
            return None
    resource = project.resource if project else ""
    named = [
        line.operands[1],
        *(f"{k}={v}" for k, v in line.flags.items() if k in ("--project-id", "--location", "--version-id")),
    ]
    if any(isinstance(word, Unknown) for word in (*line.operands, *line.flags.values())):
        if not resource:
            return ask("Which app this pulls cannot be known until it runs, and it may overwrite local edits.")
        named = [resource]
    runner = lines.runner(options, [event.work_dir], command, event.commands)
    _vet(runner)
    top, pulled = apps.export(named, runner, options, event.timeout)
    if not (app := next((each for each in local_apps if each.name == top), None)):
        return None
    site, local = apps.site(event.project_dir, project, app, resource, dict), trees.read(str(app), apps.in_scope)
    pruned = {path.partition("/")[0] for path in pulled if "/" in path} if "--overwrite" in line.flags else ()
    at_risk = [
        path
        for path in trees.differing(local, pulled)
        if path in local and (path in pulled or path.partition("/")[0] in pruned)
    ]
    with opened(site) as record:
        seen = {path: data for path, data in (record.base or {}).items() if path not in record.doubts}
        unknown = at_risk if record.base is None else record.doubts
    # Where there is no record to go by, what git has can be got back from there.
    safe = seen | (trees.committed(str(app), unknown) or {})
    if lost := [path for path in at_risk if not trees.same(path, local[path], safe.get(path))]:
        verdict, would = (deny, "would") if folder else (ask, "goes to a folder that cannot be known yet, and may")
        return verdict(
            f"This pull {would} overwrite local edits that have not been pushed:\n{guards.listed(site, lost)}\n"
            f"Run `{guards.SYNC}` instead, which merges the platform's changes in and keeps them."
        )
    return None
