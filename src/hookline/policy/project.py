"""All the hooks that apply in a project, from every source."""

import os
import time
from collections.abc import Iterator

from hookline.base import git, paths
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.base.lazy import lazy
from hookline.base.problems import describe
from hookline.engine.chain import Engine, Judgement
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook, broken_hooks
from hookline.engine.index import Index
from hookline.engine.sources import PACKAGE, PARENT, PROJECT, SHARED_FOLDER, SOURCES, Source, position_of
from hookline.model import derived
from hookline.model.event import Event
from hookline.model.event_types import EVENTS
from hookline.policy.layer import Layer
from hookline.policy.packages import find_packages

# A one-shot call in a project that has no use for these does not import them.
_apply_overrides = lazy("hookline.policy.overrides", "apply_overrides")
_shared_layers = lazy("hookline.policy.shared_layers", "shared_layers")
_layers_of_packages = lazy("hookline.policy.package_layers", "package_layers")
_name_inner_projects = lazy("hookline.policy.package_layers", "name_inner_projects")

_MOST_RELOADS = 3
_LONGEST_CHECKOUT_SECONDS = 2.0


class Project:
    """`entry` is the install that the agent came through: "project", "user" or "managed".

    With None, every source is loaded. Otherwise only the managed entry loads the managed hooks, and it loads no others.
    A command that reports on the hooks asks for them too, with `with_managed`.
    """

    def __init__(self, folder: str, deadlines: Deadlines, entry: str | None = None, with_managed: bool = False) -> None:
        self.folder = folder
        self.entry = entry
        self.with_managed = with_managed
        self._load(deadlines)
        give_up = time.monotonic() + _LONGEST_CHECKOUT_SECONDS
        for _ in range(_MOST_RELOADS):
            # While git switches branches, some of the files are from each branch and some are missing.
            while self.changes.has_recent_files() and git.is_changing_files(folder) and time.monotonic() < give_up:
                time.sleep(0.005)
            if not self.changes.files_changed():
                break
            self._load(deadlines)

    def _load(self, deadlines: Deadlines) -> None:
        folder, entry = self.folder, self.entry
        self.changes = FileChanges()
        self.changes.note(paths.user_launcher())
        self.has_user_install = os.path.exists(paths.user_launcher())

        self.trust_status = ""  # it matters only to a user-level install
        trust_hooks: list[Hook] = []
        if self.has_user_install and entry in ("project", "user"):
            from hookline.policy import trust  # it imports hashlib, which is slow to import

            self.trust_status, trust_hooks = trust.status_and_hooks(folder, self.changes)

        self._unloaded: list[Hook] = []  # these stand in for layers that could not even be found
        self.layers = self._load_layers(deadlines)
        self.hooks = [hook for layer in self.layers for hook in layer.hooks] + self._unloaded
        if entry == "user":
            self.hooks += trust_hooks
        self.notices = [notice for layer in self.layers for notice in layer.notices]

        self.wrappers = list({repr(layer.config.wrappers): layer.config.wrappers for layer in self.layers}.values())
        if not any(self.wrappers):
            self.wrappers = []  # so that each line is read only once

        enabled = [hook for hook in self.hooks if hook.enabled]
        by_event: dict[str, list[Hook]] = {name: [] for name in EVENTS}
        for hook in enabled:
            by_event[hook.event].append(hook)
        self.index = {name: Index(hooks) for name, hooks in by_event.items()}
        self.broken_hooks = list({hook.name: hook for hook in enabled if hook.problem}.values())

    @property
    def runs_all_sources(self) -> bool:
        """In a trusted project either install runs every hook, so that all the verdicts are combined in one place."""
        return self.trust_status == "trusted"

    def _loads(self, source: Source) -> bool:
        if source.install == "managed":
            return self.with_managed or self.entry in (None, "managed")
        if source.install == "user" and not self.has_user_install:
            return False
        return self.entry in (None, source.install) or self.runs_all_sources

    def _load_layers(self, deadlines: Deadlines) -> list[Layer]:
        """In the order in which their hooks run."""
        layers = [layer for source in SOURCES if self._loads(source) for layer in self._layers(source, deadlines)]
        if any(layer.source is PARENT for layer in layers):
            layers = _name_inner_projects(layers)
        if self._loads(PACKAGE):
            layers += self._package_layers(layers, deadlines)
        for layer in list(layers):
            if layer.config.extends or (layer.can_extend and SHARED_FOLDER in layer.file_names):
                layer.shared = _shared_layers(layer)
                layers += layer.shared
        layers.sort(key=lambda layer: position_of(layer.source))

        # The last layer's modules stay importable between calls, so the project's own layers are loaded last.
        for layer in sorted(layers, key=lambda layer: (layer.source.in_repository, not layer.source.only_in_folder)):
            layer.load_hooks()
            if layer.project_dir != self.folder:
                layer.hooks = [hook._replace(project_dir=layer.project_dir) for hook in layer.hooks]
        with_handlers = [layer for layer in layers if layer.modules]
        if len(with_handlers) > 1:
            for layer in with_handlers:
                layer.keep_modules_apart()
        if any(layer.config.disabled or layer.config.hook_settings or layer.shared for layer in layers):
            _apply_overrides(layers)
        return layers

    def _layers(self, source: Source, deadlines: Deadlines) -> Iterator[Layer]:
        for root in source.roots(self.folder):
            if not source.owns_folder and not self._exists(os.path.join(source.folder(root), source.config_name)):
                continue
            if root == self.folder or self._exists(source.folder(root)):
                yield Layer(source, root, self.changes, deadlines)

    def _package_layers(self, others: list[Layer], deadlines: Deadlines) -> list[Layer]:
        try:
            folders = find_packages(self.folder, self.changes)
        except (HooklineError, OSError) as error:
            self._unloaded = broken_hooks("packages", "rule", PROJECT.folder(self.folder), describe(error))
            return []
        if not folders:
            return []
        layers: list[Layer] = _layers_of_packages(folders, others, self.changes, deadlines)
        return layers

    def _exists(self, path: str) -> bool:
        self.changes.note(path)
        return os.path.lexists(path)

    def complete(self, event: Event) -> Event:
        """The event with its derived values, such as its commands and paths."""
        return derived.complete(event, self.wrappers)

    def judge(self, event: Event, engine: Engine) -> Judgement:
        return engine.judge(self.complete(event), self.index[event.name])

    def outdated(self) -> bool:
        # The cause of a failure to load may lie anywhere, such as in a package that is not installed yet.
        return bool(self.broken_hooks) or self.changes.changed()

    def problems(self) -> list[str]:
        """A message for each thing that is switched on and could not be loaded."""
        messages = []
        for hook in self.broken_hooks:
            assert hook.problem
            if hook.problem.code == "config":  # it names the file itself
                messages.append(hook.problem.text)
            else:
                messages.append(f"{hook.name}: {hook.problem.text}")
        return messages
