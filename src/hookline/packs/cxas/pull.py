"""`cxas.pull`: a pull must not overwrite local edits. cxas itself unzips over the folder without asking."""

from __future__ import annotations

import re
from pathlib import Path

from hookline import Event, HooklineError, Verdict, ask, deny
from hookline.packs.cxas import Options, projects, sites
from hookline.packs.cxas.calls import Call, calls_in
from hookline.packs.cxas.command_line import LOCATION_FLAGS, CxasArguments, folder_of_flag, is_cxas, parse
from hookline.packs.cxas.projects import Project
from hookline.packs.cxas.runner import UntrustedProgram, runner_like
from hookline.packs.deploy import trees
from hookline.packs.deploy.messages import SYNC_COMMAND, file_list
from hookline.packs.deploy.record import Site, open_record
from hookline.packs.deploy.trees import Tree
from hookline.shell import Inside, Unknown

APP_FLAGS = (*LOCATION_FLAGS, "--version-id")  # with the app's name, these decide what is pulled
ONLY_AND_OPERATORS = r"(?:\\\n|&&\s*|>&\d|[^;|&!\n])*+"


def check(event: Event, options: Options) -> list[Verdict | None]:
    verdicts = []
    for call in calls_in(event, "pull"):
        try:
            verdicts.append(call.soften(_check_pull(event, call, options)))
        except UntrustedProgram as error:
            verdicts.append(ask(str(error)))
        except HooklineError as error:
            verdicts.append(call.soften(deny(f"The pull cannot be checked, because {error}")))
    return verdicts


def _check_pull(event: Event, call: Call, options: Options) -> Verdict | None:
    command = call.command
    args = parse(command)
    if len(args.operands) < 2:
        return None
    folder = folder_of_flag(command, "--target-dir")
    if folder:
        local_apps = [child for child in folder.glob("*") if projects.is_app(child)]
        if not local_apps:
            return None
        project = projects.for_command(event.work_dir, command, folder)
        return _check_apps(event, call, options, project, local_apps)
    # The folder is not known. It may well be the project's own, so the project's apps are checked.
    project = projects.for_command(event.work_dir, command, None)
    if not project:
        return ask("The folder of this pull cannot be known until it runs, so it may overwrite local edits.")
    if not project.apps():
        return None
    return _check_apps(event, call, options, project, project.apps())


def _check_apps(
    event: Event, call: Call, options: Options, project: Project | None, local_apps: list[Path]
) -> Verdict | None:
    """Pull into a temporary folder first, to see which of `local_apps` would be overwritten, and with what."""
    command = call.command
    args = parse(command)
    deployed = project.resource if project else ""
    app_arguments = _app_arguments(args, deployed)
    if not app_arguments:
        return ask("The app that this pulls cannot be known until it runs, so it may overwrite local edits.")
    runner = runner_like(command, event.commands, options, [event.work_dir])
    runner.require_trusted()
    pulled = sites.export(app_arguments, runner, options, event.timeout)
    app = next((app for app in local_apps if app.name == pulled.folder_name), None)
    if app is None:
        return None
    if _is_pushed_first(event, call, app):
        return None
    site = sites.app_site(event.project_dir, project, app, deployed, lambda: pulled.tree)
    local = site.read_local()
    replaced = _replaced_paths(local, pulled.tree, deletes_others="--overwrite" in args.flags)
    lost = _unrecoverable_paths(site, local, replaced)
    if not lost:
        return None
    return _deny_or_ask(site, lost, is_folder_known=folder_of_flag(command, "--target-dir") is not None)


def _is_pushed_first(event: Event, pull: Call, app: Path) -> bool:
    """As in `cxas push … && cxas pull …`. With any other operator, the pull would run after a failed push too."""
    if not re.fullmatch(ONLY_AND_OPERATORS, event.command.strip()):
        return False
    earlier, _ = event.around(pull.place)
    pushes = [command for command in earlier if is_cxas(command, "push") and "--to" in parse(command).flags]
    in_the_line = [command for command in pushes if not any(isinstance(step, Inside) for step in command.via)]
    return any(folder_of_flag(command, "--app-dir") == app for command in in_the_line)


def _app_arguments(args: CxasArguments, deployed: str) -> list[str]:
    """The arguments that name the pulled app. If any is unknown, the deployed app is assumed, if there is one."""
    if not any(isinstance(word, Unknown) for word in (*args.operands, *args.flags.values())):
        flags = [f"{name}={value}" for name, value in args.flags.items() if name in APP_FLAGS]
        return [args.operands[1], *flags]
    if deployed:
        return [deployed]
    return []


def _replaced_paths(local: Tree, pulled: Tree, deletes_others: bool) -> list[str]:
    """The local files that the pull changes. With --overwrite, it also deletes other files in the pulled folders."""
    emptied_folders = set()
    if deletes_others:
        emptied_folders = {sites.top_name(path) for path in pulled if "/" in path}
    differing = [path for path in trees.differing_paths(local, pulled) if path in local]
    return [path for path in differing if path in pulled or sites.top_name(path) in emptied_folders]


def _unrecoverable_paths(site: Site, local: Tree, replaced: list[str]) -> list[str]:
    """A file may be replaced if it equals the platform's last seen version or, if that is not known, git's version."""
    with open_record(site) as record:
        recoverable = {path: data for path, data in record.base.items() if path not in record.doubts}
        not_recorded = record.doubts if record.has_base else replaced
    recoverable |= trees.read_committed(site.folder, not_recorded) or {}
    return [path for path in replaced if not trees.same(path, local[path], recoverable.get(path))]


def _deny_or_ask(site: Site, lost: list[str], is_folder_known: bool) -> Verdict:
    details = (
        f"local edits that have not been pushed:\n{file_list(site, lost)}\n"
        f"Run `{SYNC_COMMAND}` instead, which merges the platform's changes and keeps the local edits. "
        "If a script needs to pull, push the edits first."
    )
    if is_folder_known:
        return deny(f"This pull would overwrite {details}")
    return ask(f"The folder of this pull cannot be known until it runs, so it may overwrite {details}")
