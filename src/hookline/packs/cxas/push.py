"""One `cxas push`: its project, the folder that it sends, and where it goes."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from pathlib import Path

from hookline import Event, HooklineError, Verdict, ask, deny
from hookline.packs.cxas import Options, projects, sites
from hookline.packs.cxas.calls import Call, calls_in
from hookline.packs.cxas.command_line import LOCATION_FLAGS, folder_of_flag, is_cxas, parse
from hookline.packs.cxas.direct_writes import is_direct_write
from hookline.packs.cxas.runner import UntrustedProgram, runner_like
from hookline.packs.deploy.earlier_changes import deny_change_before_push
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.trees import Tree
from hookline.shell import Command, Unknown


class _SharedExport:
    """Several checks run at the same time and need the same export. It is made once, and an error is kept too."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._result: Tree | HooklineError | None = None

    def get(self, export: Callable[[], Tree]) -> Tree:
        with self._lock:
            if self._result is None:
                try:
                    self._result = export()
                except HooklineError as error:
                    self._result = error
        if isinstance(self._result, HooklineError):
            raise self._result
        return self._result


class Push:
    def __init__(self, event: Event, call: Call, options: Options) -> None:
        command = call.command
        self.event = event
        self.call = call
        self.command = command
        self.options = options
        self.args = parse(command)
        self.app_dir = folder_of_flag(command, "--app-dir")
        self.project = projects.for_command(event.work_dir, command, self.app_dir)
        self.app = self._intended_app()
        folders = [event.work_dir]
        if self.project:
            folders.insert(0, str(self.project.folder))
        self.runner = runner_like(command, event.commands, options, folders)
        self._export = _SharedExport()

    def _intended_app(self) -> Path | None:
        """If --app-dir is not an app, cxas uploads nothing. The agent then most likely meant the project's app."""
        if self.app_dir and projects.is_app(self.app_dir):
            return self.app_dir
        if self.project:
            return self.project.main_app()
        return None

    @property
    def deployed_resource(self) -> str:
        """The app that gecx-config.json names, or empty."""
        if self.project:
            return self.project.resource
        return ""

    @property
    def destination(self) -> str:
        """The resource name or display name that the command pushes to. Empty if it gives none."""
        flags = self.args.flags
        to = flags.get("--to") or flags.get("--app-resource-name", "")
        app_name = flags.get("--app-name", "")
        if not app_name or isinstance(to, Unknown):
            return to
        if isinstance(app_name, Unknown) or (not to and "projects/" in app_name):
            return app_name
        # cxas uses the last part of --app-name as the app's id, even if it is a display name or --to names another app.
        app_id = app_name.rpartition("/")[2]
        return f"{self._location_of(to)}/apps/{app_id}"

    @property
    def location(self) -> str:
        """The destination's `projects/P/locations/L`."""
        return self._location_of(self.destination)

    def _location_of(self, app: str) -> str:
        """Taken from the app's resource name, or else from the flags, or else from the deployed app."""
        location, _, _ = app.rpartition("/apps/")
        if location:
            return location
        deployed_parts = dict(enumerate(self.deployed_resource.split("/")))  # projects/P/locations/L/apps/ID, or empty
        project = self.args.flags.get("--project-id", deployed_parts.get(1, ""))
        region = self.args.flags.get("--location", deployed_parts.get(3, ""))
        return f"projects/{project}/locations/{region}"

    @property
    def is_in_deployed_location(self) -> bool:
        return self.deployed_resource.startswith(f"{self.location}/")

    @property
    def has_unknown_parts(self) -> bool:
        """Whether what is pushed, or where it goes, depends on a value that is known only when the line runs."""
        if self.app_dir is None:
            return True
        flags = self.args.flags
        deciding_flags = ["--to", "--app-name", "--app-resource-name"]
        if "/apps/" not in flags.get("--to", ""):  # a full resource name already includes the location
            deciding_flags += LOCATION_FLAGS
        words = [self.command.argv[0], *self.args.operands, *(flags.get(name) for name in deciding_flags)]
        return any(isinstance(word, Unknown) for word in words)

    @property
    def resource(self) -> str:
        """The app to compare the folder with: the deployed one, or the destination if the config names none."""
        if self.deployed_resource:
            return self.deployed_resource
        if "/apps/" in self.destination and not self.has_unknown_parts:
            return self.destination
        return ""

    def export(self) -> Tree:
        return self._export.get(
            lambda: sites.export([self.resource], self.runner, self.options, self.event.timeout).tree
        )

    def site(self) -> Site | None:
        if self.app is None:
            return None
        return sites.app_site(self.event.project_dir, self.project, self.app, self.resource, self.export)

    def deny_if_changed_first(self) -> Verdict | None:
        """Deny if an earlier command in the same line changes the local app or the platform."""
        site = self.site()
        if site is None:
            return None
        return deny_change_before_push(self.event, self.call.place, site, self._is_affected_by)

    def _is_affected_by(self, command: Command) -> bool:
        if is_direct_write(command):
            return True
        if self.app is None or not is_cxas(command, "pull"):
            return False
        return folder_of_flag(command, "--target-dir") == self.app.parent

    def for_hook(self, event: Event) -> Push:
        """A copy that shares the export, for a hook whose event has its own timeout."""
        push = copy.copy(self)
        push.event = event
        return push


def _sends_files(call: Call) -> bool:
    """In the nested layout, SCRAPI's gate-check.py pushes the folder above the app. The agent cannot change that."""
    folder = folder_of_flag(call.command, "--app-dir")
    return not call.is_from_skill or (folder is not None and projects.is_app(folder))


class _PushCache:
    """The pushes of the latest shell line. All checks get the same ones, so that they share one export."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reading: object = None
        self._pushes: list[Push] = []

    def get(self, event: Event, options: Options) -> list[Push]:
        with self._lock:
            if self._reading is not event.reading:
                self._pushes = [Push(event, call, options) for call in calls_in(event, "push") if _sends_files(call)]
                self._reading = event.reading
            return [push.for_hook(event) for push in self._pushes]


_cache = _PushCache()


def pushes_in(event: Event, options: Options) -> list[Push]:
    return _cache.get(event, options)


def check_each_push(event: Event, options: Options, check: Callable[[Push], Verdict | None]) -> list[Verdict | None]:
    """Run a check on each push in the line. A check that fails denies; one that needs an untrusted program asks."""
    verdicts = []
    try:
        for push in pushes_in(event, options):
            try:
                verdicts.append(push.call.soften(check(push)))
            except UntrustedProgram as error:
                verdicts.append(ask(str(error)))
    except HooklineError as error:
        return [deny(f"The push cannot be checked, because {error}")]
    return verdicts
