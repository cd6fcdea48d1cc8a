"""`cxas.sync`: update the local app after a push, a pull or a direct write to the platform."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from hookline import Event, HooklineError, Verdict, context, warn
from hookline.packs.cxas import Options, projects, sites
from hookline.packs.cxas.calls import calls_in
from hookline.packs.cxas.command_line import folder_of_flag
from hookline.packs.cxas.direct_writes import all_commands, is_direct_write
from hookline.packs.cxas.projects import Project
from hookline.packs.cxas.push import Push, pushes_in
from hookline.packs.cxas.runner import Runner, remember, runner_like
from hookline.packs.deploy import guards
from hookline.packs.deploy.messages import SYNC_COMMAND
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.sync import Pushed
from hookline.shell import Command

REMINDER = "The app has changed: run the callback tests, and update the changelog in the TDD."


class Affected(NamedTuple):
    site: Site
    pushed: Pushed = Pushed.NO


def keep_in_sync(event: Event, options: Options) -> list[Verdict]:
    """Before a direct write, make sure that the platform's state is recorded. After any call, sync."""
    verdicts: list[Verdict] = []
    try:
        for affected in _affected_sites(event, options):
            if event.name == "pre-tool":
                guards.ensure_record(affected.site)
            else:
                verdicts += guards.sync_and_report(affected.site, affected.pushed, REMINDER)
    except HooklineError as error:
        message = f"Hookline: the local app may be behind the platform. Fix this, then run `{SYNC_COMMAND}`: {error}"
        verdicts += [context(message), warn(message)]
    return verdicts


def _affected_sites(event: Event, options: Options) -> list[Affected]:
    written = sites.project_sites(event.project_dir, event.work_dir, _written_projects(event), options, event.timeout)
    found = [Affected(site) for site in written]
    if event.name != "pre-tool":
        found += _pulled_sites(event, options)
        found += _pushed_sites(event, options)
    last_for_each_site = {(each.site.folder, each.site.target): each for each in found}
    return list(last_for_each_site.values())


def _pulled_sites(event: Event, options: Options) -> list[Affected]:
    """Also remembers how the line ran cxas, for later syncs that have no line to copy."""
    found = []
    for call in calls_in(event, "pull"):
        command = call.command
        folder = folder_of_flag(command, "--target-dir")
        project = projects.for_command(event.work_dir, command, folder)
        if not project or folder != project.app_dir:
            continue
        runner = runner_like(command, event.commands, options, [str(project.folder), event.work_dir])
        site = sites.project_site(event.project_dir, project, runner, options, event.timeout)
        if site and _may_run(command, runner):
            found.append(Affected(site))
            remember(event.project_dir, runner)
    return found


def _pushed_sites(event: Event, options: Options) -> list[Affected]:
    """Also remembers how the line ran cxas, for later syncs that have no line to copy."""
    found = []
    for push in pushes_in(event, options):
        site = push.site()
        if site and push.resource and _may_run(push.command, push.runner):
            found.append(Affected(site, _push_outcome(push, event)))
            remember(event.project_dir, push.runner)
    return found


def _may_run(command: Command, runner: Runner) -> bool:
    """A program that the line has run is trusted. One that a script only might have run is not."""
    return not (command.guessed and runner.untrusted_program)


def _push_outcome(push: Push, event: Event) -> Pushed:
    """Neither sign is enough alone: the exit code may be that of `| tail`, and the output may have gone to a file."""
    if f"Successfully pushed to: {push.resource}" in json.dumps(event.tool_response):
        return Pushed.YES
    if event.exit_code:
        return Pushed.NO
    return Pushed.MAYBE


def _written_projects(event: Event) -> list[Project]:
    """The projects that a direct write may change: those that it names, or else the active one, or else all."""
    commands = [command for command, _ in all_commands(event) if is_direct_write(command)]
    if not commands and event.tool_kind != "mcp":
        return []
    deployed = [project for project in projects.load_all(event.work_dir) if project.resource]
    text = json.dumps(event.tool_input) + "".join(command.source for command in commands)
    named = [project for project in deployed if re.search(rf"{re.escape(project.resource)}(?![\w-])", text)]
    if named:
        return named
    active = _active_project(event, commands)
    if active:
        return [active]
    return deployed


def _active_project(event: Event, commands: list[Command]) -> Project | None:
    env = dict(os.environ)
    for command in commands:
        env.update(command.env)
    folders = [command.cwd for command in commands] or [event.cwd]
    return projects.find(event.work_dir, folders, env)
