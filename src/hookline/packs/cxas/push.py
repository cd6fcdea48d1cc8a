"""One `cxas push`: which project and folder it is of, and where it goes."""

from __future__ import annotations

import copy
import threading

from hookline import Event, HooklineError
from hookline.packs.cxas import Options, apps, lines
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.trees import Tree
from hookline.shell import Command, Unknown


class Push:
    def __init__(self, event: Event, command: Command, options: Options) -> None:
        self.event, self.command, self.options = event, command, options
        self.line = lines.parse(command)
        self.app_dir = lines.folder(command, "--app-dir")
        self.project = apps.of_command(event.work_dir, command, self.app_dir)
        folders = [str(self.project.folder)] if self.project else []
        self.runner = lines.runner(options, [*folders, event.work_dir], command, event.commands)
        # Given a folder with no app in it, cxas uploads nothing. The project's app is then what was meant.
        self.app = self.app_dir if self.app_dir and apps.is_app(self.app_dir) else self.project and self.project.app()
        self._exported: list[Tree | HooklineError] = []
        self._exporting = threading.Lock()

    @property
    def to(self) -> str:
        """The resource or display name that it is told to push to; empty if none."""
        flags = self.line.flags
        to, name = flags.get("--to") or flags.get("--app-resource-name", ""), flags.get("--app-name", "")
        if not name or isinstance(to, Unknown):
            return to
        if isinstance(name, Unknown) or (not to and "projects/" in name):
            return name
        # cxas takes the last part of --app-name for the app's id, whatever that is and whatever --to says.
        parent = to.rpartition("/apps/")[0] or self._parent()
        return f"{parent}/apps/{name.rpartition('/')[2]}"

    def _parent(self) -> str:
        own = (self.project.resource if self.project else "").split("/") + [""] * 4
        project, location = self.line.flags.get("--project-id", own[1]), self.line.flags.get("--location", own[3])
        return f"projects/{project}/locations/{location}"

    @property
    def place(self) -> str:
        """projects/P/locations/L."""
        return self.to.rpartition("/apps/")[0] or self._parent()

    @property
    def is_vague(self) -> bool:
        """Whether something that cannot be known before the line runs has a say in what goes where."""
        deciding = (
            "--to",
            "--app-name",
            "--app-resource-name",
            *(() if "/apps/" in self.line.flags.get("--to", "") else ("--project-id", "--location")),
        )
        words = [*self.line.operands, self.command.argv[0], *(self.line.flags.get(name) for name in deciding)]
        return self.app_dir is None or any(isinstance(word, Unknown) for word in words)

    @property
    def resource(self) -> str:
        """What to compare the folder with: the deployed app, or if the config names none, the one pushed to."""
        own = self.project.resource if self.project else ""
        return own or (self.to if "/apps/" in self.to and not self.is_vague else "")

    def export(self) -> Tree:
        """Made once, though two checks may want it."""
        with self._exporting:
            if not self._exported:
                try:
                    self._exported.append(
                        apps.export([self.resource], self.runner, self.options, self.event.timeout)[1]
                    )
                except HooklineError as error:
                    self._exported.append(error)
        if isinstance(result := self._exported[0], HooklineError):
            raise result
        return result

    def seen_by(self, event: Event) -> Push:
        """The same push, with the same export, for a hook that has a timeout of its own."""
        twin = copy.copy(self)
        twin.event = event
        return twin

    def site(self) -> Site | None:
        if self.app is None:
            return None
        return apps.site(self.event.project_dir, self.project, self.app, self.resource, self.export)


_latest: tuple[object, list[Push]] = (None, [])
_finding = threading.Lock()


def pushes(event: Event, options: Options) -> list[Push]:
    """The pushes in a line. The checks run side by side, and share what is found."""
    global _latest
    with _finding:
        if _latest[0] is not event.reading:
            found = [each for each in event.commands if lines.does(each, "push")]
            _latest = event.reading, [Push(event, command, options) for command in found]
        return [push.seen_by(event) for push in _latest[1]]
