"""`cxas.target`: a push must go to the app that gecx-config.json names."""

from __future__ import annotations

import json
import shlex

from hookline import Event, HooklineError, Verdict, ask, deny
from hookline.packs.cxas import CONFIG, Options
from hookline.packs.cxas.calls import Call, calls_in
from hookline.packs.cxas.command_line import parse
from hookline.packs.cxas.direct_writes import PROGRAMS
from hookline.packs.cxas.projects import Project
from hookline.packs.cxas.push import Push, check_each_push
from hookline.packs.cxas.runner import UntrustedProgram
from hookline.shell import Command, Unknown


def check(event: Event, options: Options) -> list[Verdict | None]:
    if not event.matched_commands or any(_is_unknown(command) for command in event.matched_commands):
        return [ask("Part of this line cannot be known until it runs, and it may be a `cxas push`.")]
    verdicts = check_each_push(event, options, _check_push)
    return verdicts + [_check_ci_test(event, call, options) for call in calls_in(event, "ci-test")]


def _is_unknown(command: Command) -> bool:
    return command.program not in PROGRAMS or isinstance(parse(command).action, Unknown)


def _check_push(push: Push) -> Verdict | None:
    project = push.project
    if not project:
        return ask(f"It is not clear which project's {CONFIG} this push is for. Give --app-dir, or set GECX_PROJECT.")
    deployed = project.resource
    if not deployed:
        if _creates_first_app(push):
            return _check_app_dir(push)
        return ask(f"{project.folder / CONFIG} has no deployed_app_id, so this push's target cannot be checked.")
    if push.has_unknown_parts:
        return ask(
            f"The folder or the target of this push cannot be known until it runs. deployed_app_id is {deployed}."
        )
    if not push.destination:
        return ask(f"Without --to, this creates a new app, but deployed_app_id is {deployed}. Add: --to {deployed}")
    if not _goes_to_deployed_app(push, project):
        return deny(
            f"This pushes to {_describe_destination(push)}, but deployed_app_id is {deployed}. Use: --to {deployed}"
        )
    return _check_app_dir(push)


def _creates_first_app(push: Push) -> bool:
    """The first push of a project names a new app, so it cannot overwrite one."""
    return "--display-name" in push.args.flags and not push.destination and not push.has_unknown_parts


def _goes_to_deployed_app(push: Push, project: Project) -> bool:
    """The destination may be the app's resource name or, within the same location, its id or its display name."""
    if push.destination == project.resource:
        return True
    if "/apps/" in push.destination or not push.is_in_deployed_location:
        return False
    app_id = project.resource.rpartition("/")[2]
    return push.destination in (app_id, _display_name(push, project))


def _describe_destination(push: Push) -> str:
    if "/" in push.destination:
        return push.destination
    return f'"{push.destination}" in {push.location}'


def _check_app_dir(push: Push) -> Verdict | None:
    if push.app == push.app_dir:
        return None
    app = shlex.quote(str(push.app or "FOLDER"))
    return deny(f"{push.app_dir} has no app.json, so cxas would upload no files. Use: --app-dir {app}")


def _check_ci_test(event: Event, call: Call, options: Options) -> Verdict | None:
    """`cxas ci-test` overwrites the app that has the given display name, which could be the deployed app."""
    name = parse(call.command).flags.get("--display-name")
    if not name:
        return None
    try:
        push = Push(event, call, options)
        if not _may_be_deployed_app(push, name):
            return None
    except UntrustedProgram as error:
        return ask(str(error))
    except HooklineError as error:
        return ask(
            f'This overwrites any app named "{name}". Hookline cannot tell if that is the deployed app, because {error}'
        )
    return ask(
        f'This overwrites any app named "{name}", which may be {push.resource}, with no check for lint or drift. '
        "Give the test app its own --display-name, or use `cxas push`."
    )


def _may_be_deployed_app(push: Push, display_name: str) -> bool:
    if not push.project or not push.resource:
        return False
    if not push.has_unknown_parts and not push.resource.startswith(f"{push.location}/"):
        return False
    return isinstance(display_name, Unknown) or display_name == _display_name(push, push.project)


def _display_name(push: Push, project: Project) -> str:
    """The deployed app's display name. The one on the platform counts, because that is where cxas looks it up."""
    push.runner.require_trusted()
    exported = push.export()
    if "app.json" in exported:
        return str(json.loads(exported["app.json"]).get("displayName"))
    return project.display_name
