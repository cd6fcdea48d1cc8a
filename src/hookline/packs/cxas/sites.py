"""Export an app from the platform, and present it to the deploy pack as a `Site`."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from hookline import HooklineError, shell_line
from hookline.packs.cxas import Options, callbacks, projects
from hookline.packs.cxas.projects import MANIFESTS, Project, is_app
from hookline.packs.cxas.runner import Runner, default_or_remembered_runner
from hookline.packs.deploy import TIMEOUT, trees
from hookline.packs.deploy.programs import ERROR_OUTPUT_LIMIT, output_tail, run_step, step_failed
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.trees import Tree

# The files and folders of an app that `cxas push` sends. It also sends .github/workflows, but exports never have that.
PUSHED_NAMES = {*MANIFESTS, "global_instruction.txt", "environment.json", "agents", "tools", "toolsets", "guardrails"}
PUSHED_NAMES |= {"examples", "evaluations", "evaluationDatasets", "evaluationExpectations"}


class Export(NamedTuple):
    folder_name: str  # the name of the folder that `cxas pull` creates for the app
    tree: Tree


def export(app_arguments: Sequence[str], runner: Runner, options: Options, timeout: float) -> Export:
    """Pull an app into a temporary folder. `app_arguments` are its name, then any flags that help to identify it."""
    with tempfile.TemporaryDirectory() as scratch:
        if "pull" in options:
            argv = shell_line(options["pull"], app=app_arguments[0], dir=scratch)
        else:
            argv = [*runner.argv, "pull", *app_arguments, "--target-dir", scratch]
        result = run_step("the export", argv, runner.cwd, timeout, runner.env)
        if result.code:
            raise step_failed("the export", result)
        for folder in Path(scratch), *Path(scratch).iterdir():
            if is_app(folder):
                return Export(folder.name, trees.read(str(folder), is_deployed))
        raise HooklineError(f"the export has no app.json:\n{output_tail(result, ERROR_OUTPUT_LIMIT)}")


def is_deployed(path: str) -> bool:
    return top_name(path) in PUSHED_NAMES and not path.endswith(".pyc")


def top_name(path: str) -> str:
    """The first part of a path in an app."""
    return path.partition("/")[0]


def app_site(project_dir: str, project: Project | None, app: Path, resource: str, fetch: Callable[[], Tree]) -> Site:
    def after_sync() -> list[str]:
        if project and app in project.apps():
            return callbacks.copy_for_tests(app, project.folder)
        return []

    return Site(app.name, project_dir, str(app), resource, is_deployed, fetch, after_sync)


def project_site(project_dir: str, project: Project, runner: Runner, options: Options, timeout: float) -> Site | None:
    """The site of the project's main app. None if there is no such app, or if it has not been deployed."""
    app = project.main_app()
    if not project.resource or not app:
        return None

    def fetch() -> Tree:
        return export([project.resource], runner, options, timeout).tree

    return app_site(project_dir, project, app, project.resource, fetch)


def project_sites(
    project_dir: str, workspace: str, chosen: Sequence[Project], options: Options, timeout: float
) -> list[Site]:
    """The sites of these projects, for when there is no cxas command that shows how to run cxas."""
    sites = []
    for project in chosen:
        runner = default_or_remembered_runner(project_dir, options, [str(project.folder), workspace])
        site = project_site(project_dir, project, runner, options, timeout)
        if site:
            sites.append(site)
    return sites


def sites_for_cli(project_dir: str, workspace: str, options: Options) -> list[Site]:
    """The sites that `hookline deploy` works on: the active project's, or every project's if none is active."""
    active = projects.find(workspace, [os.getcwd()], os.environ)
    chosen = [active] if active else projects.load_all(workspace)
    return project_sites(project_dir, workspace, chosen, options, TIMEOUT)
