"""Find a project's gecx-config.json and its app, and export that app from the platform."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hookline import HooklineError, project_state, shell_line
from hookline.packs.cxas import CONFIG, Options, callbacks, lines
from hookline.packs.cxas.lines import Runner
from hookline.packs.deploy import TIMEOUT, running, trees
from hookline.packs.deploy.record import Site
from hookline.shell import Command

MANIFESTS = ("app.json", "app.yaml")
# What `cxas push` sends. It sends .github/workflows too, which is no part of an export.
ROOTS = {*MANIFESTS, "global_instruction.txt", "environment.json", "agents", "tools", "toolsets", "guardrails"}
ROOTS |= {"examples", "evaluations", "evaluationDatasets", "evaluationExpectations"}


class Project(NamedTuple):
    folder: Path
    app_dir: Path
    resource: str  # projects/P/locations/L/apps/ID, or empty if the app has not been deployed
    display_name: str

    def apps(self) -> list[Path]:
        """In the flat layout the one folder, and in the nested layout those under it."""
        return [self.app_dir] if is_app(self.app_dir) else sorted(filter(is_app, self.app_dir.glob("[!.]*")))

    def app(self) -> Path | None:
        apps = self.apps()
        named = [app for app in apps if app.name == self.display_name.replace(" ", "_")]
        return apps[0] if len(apps) == 1 else next(iter(named), None)


def is_app(folder: Path) -> bool:
    return any((folder / name).is_file() for name in MANIFESTS)


def in_scope(path: str) -> bool:
    return path.partition("/")[0] in ROOTS and not path.endswith(".pyc")


def load(folder: Path) -> Project:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        app_id = str(config.get("deployed_app_id") or "").strip()
    except (ValueError, AttributeError) as error:
        raise HooklineError(f"{folder / CONFIG} is not a valid JSON object: {error}") from None
    if app_id and "/" not in app_id:
        if not config.get("gcp_project_id"):
            raise HooklineError(f"{folder / CONFIG} has no gcp_project_id")
        app_id = f"projects/{config['gcp_project_id']}/locations/{config.get('location') or 'us'}/apps/{app_id}"
    app_dir = folder / str(config.get("app_dir") or "cxas_app").replace("\\", "/")
    return Project(folder.resolve(), app_dir.resolve(), app_id, str(config.get("app_name") or ""))


def every(workspace: str) -> list[Path]:
    return [file.parent for pattern in (CONFIG, f"*/{CONFIG}") for file in sorted(Path(workspace).glob(pattern))]


def find(workspace: str, starts: Iterable[str | Path | None], env: Mapping[str, str]) -> Project | None:
    """The project that one of `starts` is in, or else the one that SCRAPI's scripts would take."""
    root = Path(workspace)
    for start in filter(None, starts):
        for folder in (path := Path(start).resolve(), *path.parents):
            if (folder / CONFIG).is_file() and (folder != root or not env.get("GECX_PROJECT")):
                return load(folder)
            if folder == root:
                break
    if named := env.get("GECX_PROJECT"):
        if not (root / named / CONFIG).is_file():
            raise HooklineError(f"GECX_PROJECT is {named}, which has no {CONFIG}")
        return load(root / named)
    pointer = root / ".active-project"
    active = [root / pointer.read_text("utf-8-sig").strip()] if pointer.is_file() else []
    found = [folder for folder in [root, *active] if (folder / CONFIG).is_file()][:1] or every(workspace)
    return load(found[0]) if len(found) == 1 else None


def of_command(workspace: str, command: Command, folder: Path | None) -> Project | None:
    """The project of a cxas command that works on `folder`."""
    return find(workspace, [folder, command.cwd], os.environ | dict(command.env))


def export(app: Sequence[str], runner: Runner, options: Options, timeout: float) -> tuple[str, trees.Tree]:
    """The name of the export's top folder, and its files. `app` are the arguments that name it."""
    with tempfile.TemporaryDirectory() as folder:
        argv = [*runner.argv, "pull", *app, "--target-dir", folder]
        if "pull" in options:
            argv = shell_line(options["pull"], app=app[0], dir=folder)
        done = running.attempt("the export", argv, runner.cwd, timeout, runner.env)
        if done.code:
            raise running.failure("the export", done)
        if not (top := next(filter(is_app, [Path(folder), *Path(folder).iterdir()]), None)):
            raise HooklineError(f"the export holds no app.json:\n{running.output(done, 1500)}")
        return top.name, trees.read(str(top), in_scope)


def site(project_dir: str, project: Project | None, app: Path, resource: str, fetch: Callable[[], trees.Tree]) -> Site:
    def after_sync() -> list[str]:
        return callbacks.sync(app, project.folder) if project and app in project.apps() else []

    return Site(app.name, project_dir, str(app), resource, in_scope, fetch, after_sync)


def own_site(project_dir: str, project: Project, runner: Runner, options: Options, timeout: float) -> Site | None:
    """The project's app and where it is deployed, if it has both."""
    if not (project.resource and (app := project.app())):
        return None
    return site(
        project_dir, project, app, project.resource, lambda: export([project.resource], runner, options, timeout)[1]
    )


def sites(project_dir: str, workspace: str, options: Options) -> list[Site]:
    """For the command line: the active project's, or with none active, each one's."""
    active = find(workspace, [os.getcwd()], os.environ)
    found = (
        own_site(project_dir, project, remembered(project_dir, project, workspace, options), options, TIMEOUT)
        for project in ([active] if active else map(load, every(workspace)))
    )
    return list(filter(None, found))


def remembered(project_dir: str, project: Project, workspace: str, options: Options) -> Runner:
    """For when no line says how cxas is run: as the last line that did."""
    runner = lines.runner(options, [str(project.folder), workspace])
    last = project_state(project_dir, "cxas").read()
    if runner.argv == ["cxas"] and not shutil.which("cxas") and last and os.path.isdir(last["cwd"]):
        return Runner(last["argv"], last["cwd"], runner.env | {"PATH": last["path"]})
    return runner


def remember(project_dir: str, runner: Runner) -> None:
    """Only after the line has run, which means that the user has let it."""
    words = runner.argv[: runner.argv.index("--oauth-token")] if "--oauth-token" in runner.argv else runner.argv
    with project_state(project_dir, "cxas").edit() as last:
        last.update(
            argv=[word for word in words if not re.match(r"\w+=", word)],
            cwd=runner.cwd,
            path=runner.env.get("PATH", ""),
        )
