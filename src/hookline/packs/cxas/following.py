"""Keep the local app in step when the platform is pushed to, pulled from or written to directly."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from hookline import Event, HooklineError, Verdict, context, warn
from hookline.packs.cxas import Options, apps, lines, writes
from hookline.packs.cxas.push import pushes
from hookline.packs.deploy import guards
from hookline.packs.deploy.record import Site

REMINDER = "The app has changed: run the callback tests, and update the changelog in the TDD."


def follow(event: Event, options: Options) -> list[Verdict]:
    said: list[Verdict] = []
    try:
        sites = {(site.folder, site.target): (site, pushed) for site, pushed in _sites(event, options)}
        for site, pushed in sites.values():
            if event.name == "pre-tool":
                guards.take_record(site)
            else:
                said += guards.follow(site, pushed, REMINDER)
    except HooklineError as error:
        news = f"Hookline: the local app may be behind the platform. Run `{guards.SYNC}` once this is mended: {error}"
        said += [context(news), warn(news)]
    return said


def _sites(event: Event, options: Options) -> Iterator[tuple[Site, bool | None]]:
    """Each site that the call bears on, and whether it has just been pushed to; None if it may have been."""
    for project in _written(event):
        runner = apps.remembered(event.project_dir, project, event.work_dir, options)
        if site := apps.own_site(event.project_dir, project, runner, options, event.timeout):
            yield site, False
    if event.name == "pre-tool":
        return
    for command in event.commands:
        if lines.does(command, "pull"):
            folder = lines.folder(command, "--target-dir")
            pulled = apps.of_command(event.work_dir, command, folder)
            if pulled and folder == pulled.app_dir:
                runner = lines.runner(options, [str(pulled.folder), event.work_dir], command, event.commands)
                if site := apps.own_site(event.project_dir, pulled, runner, options, event.timeout):
                    yield site, False
                    apps.remember(event.project_dir, runner)
    for push in pushes(event, options):
        if push.resource and (site := push.site()):
            # The exit code may be that of `| tail`, and the output may have gone to a file.
            landed = f"Successfully pushed to: {push.resource}" in json.dumps(event.tool_response)
            yield site, landed or (False if event.exit_code else None)
            apps.remember(event.project_dir, push.runner)


def _written(event: Event) -> list[apps.Project]:
    commands = list(filter(writes.writes, event.commands))
    if not commands and event.tool_kind != "mcp":
        return []
    text = json.dumps(event.tool_input) + "".join(command.source for command in commands)
    projects = [project for project in map(apps.load, apps.every(event.work_dir)) if project.resource]
    if named := [project for project in projects if re.search(rf"{re.escape(project.resource)}(?![\w-])", text)]:
        return named
    env = os.environ | {name: value for command in commands for name, value in command.env}
    active = apps.find(event.work_dir, [command.cwd for command in commands] or [event.cwd], env)
    return [active] if active else projects
