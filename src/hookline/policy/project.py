"""All the hooks that apply in a project: the user's own, and then the project's."""

from __future__ import annotations

import os

from hookline.base import git, paths
from hookline.base.errors import describe
from hookline.base.file_changes import FileChanges
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook, broken
from hookline.engine.index import Index
from hookline.model.event import EVENTS
from hookline.model.verdict import Verdict, ask, warn
from hookline.policy.layer import Layer


class Project:
    """`entry` is the install that the agent came through, "project" or "user"; or None for all that there is."""

    def __init__(self, folder: str, deadlines: Deadlines, entry: str | None = None) -> None:
        self.folder = folder
        self.inputs = FileChanges()
        self.inputs.note(paths.user_launcher())
        has_user = os.path.exists(paths.user_launcher())
        self.standing, self.hooks = self._standing() if has_user and entry else ("", [])
        # In a trusted project either entry runs everything, so that all the answers are combined in one place.
        self.shared = self.standing == "trusted"
        wanted = {True: has_user and entry != "project", False: entry != "user"}
        self.layers = [Layer(folder, user, self.inputs, deadlines) for user in wanted if wanted[user] or self.shared]
        self.hooks = [hook for layer in self.layers for hook in layer.hooks] + self.hooks * (entry == "user")
        self.notices = [notice for layer in self.layers for notice in layer.notices]
        tables = [layer.config.get("wrappers", {}) for layer in self.layers]
        self.wrappers = tables if any(tables) else []
        self.index = {name: Index([h for h in self.hooks if h.event == name and h.enabled]) for name in EVENTS}
        self._whole = not self.problems()

    def outdated(self) -> bool:
        # The cause of a failure to load may lie anywhere, in a package that is not installed yet for instance.
        return not self._whole or self.inputs.changed()

    def problems(self) -> list[str]:
        """Why each thing that is switched on could not be loaded."""
        found = {hook.name: hook.problem for hook in self.hooks if hook.problem and hook.enabled}
        return [text if "config.toml: " in text else f"{name}: {text}" for name, text in found.items()]

    def _standing(self) -> tuple[str, list[Hook]]:
        """How far the project is trusted, and the hooks that say so in place of its own."""
        from hookline.policy import trust

        try:
            standing = trust.standing(self.folder, self.inputs)
        except Exception as error:
            return "changed", broken("trust", "rule", trust.store().path, describe(error))
        says: dict[str, Verdict] = {}
        if standing == "unknown":
            news = "Hookline: your user-level install runs none of this project's hooks until you run `hookline trust`."
            says = {"session-start": warn(news)}
        elif standing == "changed":
            news = "This project's hooks have changed, and do not run until the user has run `hookline trust` again."
            aloud = Verdict(context=(f"Hookline: {news}",), warnings=(f"Hookline: {news}",))
            says = {"session-start": aloud, "pre-prompt": aloud, "pre-tool": ask(news)}
        return standing, [Hook("trust", event, "rule", lambda event: says[event.name], self.folder) for event in says]


def find(start: str) -> str | None:
    """The project that `start` is in, found the way the registered commands find it."""
    start = folder = os.path.realpath(start)
    top, has_user = git.top(folder), os.path.exists(paths.user_launcher())
    while not (os.path.isdir(f"{folder}/.hookline") or (has_user and os.path.isdir(f"{folder}/.scorpiox/hooks"))):
        if folder in (top, "/"):
            main = os.path.dirname(git.common_dir(top)) if top else ""
            if main and os.path.isdir(f"{main}/.hookline"):
                return main
            return (top or start) if has_user else None  # the user's hooks apply everywhere
        folder = os.path.dirname(folder)
    return folder
