"""The config and hooks of one source, such as a project's .hookline/, loaded and put in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial

from hookline.base import paths
from hookline.base.errors import HooklineError, suggest
from hookline.base.file_changes import FileChanges
from hookline.base.lazy import lazy
from hookline.base.problems import Problem, describe
from hookline.base.quick_typing import TYPE_CHECKING
from hookline.config import match_keys
from hookline.config.files import empty_config, load_config
from hookline.config.values import HookSettings
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import DEFAULT_TIMEOUT, Hook, HookKind, broken_hooks
from hookline.engine.sources import PARENT, PROJECT, Source, enclosing_folders
from hookline.hooks import handlers, packs, rules
from hookline.hooks.script_files import ScriptFinder
from hookline.policy.stray_files import find_stray_files

if TYPE_CHECKING:
    from hookline.config.entries import Extends
    from hookline.hooks.modules import Modules

_raise_mistakes = lazy("hookline.config.check", "raise_mistakes")  # it imports msgspec
_load_imported = lazy("hookline.hooks.imported", "load")


class Layer:
    """Loading never raises: whatever is broken takes its place among the hooks, as one that fails.

    Its config is read first, since that names its shared policies, whose hooks are loaded before its own. The config
    reaches its own hooks, and those that overrides.py gives it. So a project cannot switch off or loosen the user's.
    """

    def __init__(
        self,
        source: Source,
        project_dir: str,
        changes: FileChanges,
        deadlines: Deadlines,
        policy: Extends | None = None,
        verify: Callable[[], None] | None = None,
    ) -> None:
        """`policy` is set for the copy of a shared policy. If `verify` raises, nothing is loaded from the folder."""
        self.source = source
        self.project_dir = project_dir
        self.changes = changes
        self.deadlines = deadlines
        self.folder = source.folder(project_dir)
        self.config = empty_config(source, project_dir)
        self.label = os.path.dirname(self.config.label)  # what messages call the folder
        self.notices: list[Problem] = []  # likely mistakes that do not stop anything from running
        self.policy = policy
        self.shared: list[Layer] = []  # the policies that it extends
        self.skipped_packages: list[str] = []  # the names in `disabled` that are folders with packages in them
        self.package_name = ""  # what the projects around it call it, if the agent was started inside it
        self.file_names: list[str] = []  # in its folder
        self.modules: Modules | None = None  # set if it has handlers
        self._name = policy.name if policy else source.config_name  # of the hook that stands in for all of it
        self.hooks = self._try_loading(self._name, "rule", self.config.file, partial(self._read_config, verify))

    @property
    def can_extend(self) -> bool:
        return self.source.in_repository and self.source.owns_folder and not self.policy

    def _read_config(self, verify: Callable[[], None] | None) -> list[Hook]:
        if verify:
            verify()
        self.changes.note(self.config.file)
        config = load_config(self.source, self.project_dir)
        if config.extends and not self.can_extend:
            message = f"{config.label}: extends: it works only in a project's own config.toml. Move it there."
            raise HooklineError(message, code="config")
        self.config = config
        if self.source.owns_folder:
            self.file_names = self.changes.listdir(self.folder)
        return []

    def load_hooks(self) -> None:
        if not self.hooks:  # otherwise the config is broken
            self.hooks = self._try_loading(self._name, "rule", self.config.file, self._load_all)
        if self.source is not PROJECT:
            self.hooks = self._as_own(self.hooks)

    def keep_modules_apart(self) -> None:
        """Needed only where another layer has handlers too."""
        for position, hook in enumerate(self.hooks):
            if self.modules and hook.kind == "handler":
                self.hooks[position] = hook._replace(run=partial(self.modules.call, hook.run))

    def _as_own(self, hooks: list[Hook]) -> list[Hook]:
        return [hook._replace(name=self.source.prefix + hook.name, source=self.source) for hook in hooks]

    def _load_all(self) -> list[Hook]:
        hooks = [rules.load(rule, self.config.file) for rule in self.config.rules]
        hooks += self._load_packs()
        if self.source.owns_folder:
            hooks += self._load_handlers()
            hooks += self._load_scripts()
            hooks += self._check_stray_files()
        if self.config.imported:
            hooks += _load_imported(self.config)
        if self.config.hook_settings or self.config.disabled:
            hooks = [self._configured(hook, hook.config_names) for hook in hooks]
        if self.config.program_options:
            hooks = [hook._replace(program_options=self.config.program_options) for hook in hooks]
        self._check_content_keys(hooks)
        return hooks

    def _load_packs(self) -> list[Hook]:
        if self.source.reads_project:
            packs.turn_on_detected(self.config, self.project_dir, self.changes)
        hooks = []
        for name in self.config.packs:
            load = partial(packs.load, name, self.config, self.project_dir, self.changes)
            hooks += self._try_loading(name, "pack", self.config.file, load)
        return hooks

    def _load_handlers(self) -> list[Hook]:
        names = list(filter(is_handler_file, self.file_names))
        if not names:
            return []
        from hookline.hooks.modules import Modules  # a one-shot call in a project with no handlers does not need it

        self.modules = Modules(self._import_folders(), self.changes)
        hooks = []
        for name in names:
            file = os.path.join(self.folder, name)
            load = partial(handlers.load, file, self.modules.execute)
            with self.changes.recording():
                found = self._try_loading(name.removesuffix(".py"), "handler", file, load)
            if not found:
                text = f"{self.label}/{name} has no @hook. If it is a plain module, call it _{name}."
                self.notices.append(Problem("handler-file-without-hooks", text, file))
            hooks += found
        return hooks

    def _import_folders(self) -> list[str]:
        if self.source.in_repository:
            around = [PROJECT.folder(folder) for folder in reversed(enclosing_folders(self.project_dir))]
            return list(dict.fromkeys([self.folder, self.project_dir, *around, paths.user()]))
        return [self.folder]  # these handlers run in projects that are not trusted, so they import nothing from there

    def _load_scripts(self) -> list[Hook]:
        finder = ScriptFinder(self.project_dir, self.changes)
        hooks = finder.find(self.source)
        self.notices += finder.notices
        return hooks

    def _check_stray_files(self) -> list[Hook]:
        broken = []
        for problem in find_stray_files(self.folder, self.label, self.changes):
            if problem.code == "stray-config":
                broken += broken_hooks(os.path.basename(problem.file), "rule", problem.file, problem)
            else:
                self.notices.append(problem)
        return broken

    def _check_content_keys(self, hooks: list[Hook]) -> None:
        for hook in hooks:
            if hook.enabled and match_keys.is_probably_meant_for_output(hook.matcher.keys, hook.event):
                text = (
                    f"{hook.name}: `content` matches the text that a call writes, and never the tool's output. "
                    "To match the output, use the key `output`."
                )
                self.notices.append(Problem("rule-may-never-match", text, hook.file))

    def _try_loading(self, name: str, kind: HookKind, file: str, load: Callable[[], list[Hook]]) -> list[Hook]:
        settings = self.config.hook_settings.get(name)
        timeout = (settings and settings.timeout) or DEFAULT_TIMEOUT
        try:
            return self.deadlines.guard(f"loading {self.label} {kind} {name}", timeout, load)
        except BaseException as error:  # a handler file may call sys.exit()
            broken = broken_hooks(name, kind, file, describe(error, os.path.dirname(self.folder)))
        # What could not be loaded may have locked hooks in it.
        locked = [each for each, options in self.config.hook_settings.items() if options.locked]
        if kind == "rule" or any(each.startswith(f"{name}.") for each in locked):
            return [hook._replace(locked=True) for hook in broken]
        return broken

    def configure_others(self, others: list[Layer]) -> None:
        """Apply this config to the hooks of other layers, and report the names in it that fit no hook."""
        known = {name.removeprefix(self.source.prefix): None for hook in self.hooks for name in hook.config_names}
        for other in others:
            known |= {name: None for hook in other.hooks for name in self._names_for(hook, other)}
            configure = partial(self._configure_other, other)
            self.hooks += self._as_own(self._try_loading(self._name, "rule", self.config.file, configure))
        # A name may be that of a hook which could not be loaded.
        if not any(hook.problem for layer in (self, *others) for hook in layer.hooks):
            self._check_names(known)

    def _configure_other(self, other: Layer) -> list[Hook]:
        hooks = []
        ignored: dict[str, None] = {}
        for hook in other.hooks:
            names = [name for name in self._names_for(hook, other) if self._mentions(name)]
            if hook.locked and other is not self:
                ignored |= dict.fromkeys(names)
            elif names:
                hook = self._configured(hook, names)
            hooks.append(hook)
        other.hooks[:] = hooks
        for name in ignored:
            text = f'{self.config.label}: what it says about "{name}" does not apply to hooks that are locked.'
            self.notices.append(Problem("locked-hook", text, self.config.file))
        return []

    def _names_for(self, hook: Hook, owner: Layer) -> list[str]:
        """What `hookline list` calls another layer's hook when it is run in this layer's project."""
        if self.source.only_in_folder:
            return [name.removeprefix(self.source.prefix) for name in hook.config_names]
        names = [name.removeprefix(PARENT.prefix) for name in hook.config_names]
        if owner.package_name and owner.project_dir != self.project_dir:
            return [f"{owner.package_name}:{name}" for name in names]
        return names

    def _mentions(self, name: str) -> bool:
        return name in self.config.disabled or name in self.config.hook_settings

    def _configured(self, hook: Hook, names: list[str]) -> Hook:
        """Apply what the config says about the hook's whole pack or file, and then about the hook itself."""
        for name in names:
            if name in self.config.hook_settings:
                settings = self.config.hook_settings[name]
                hook = self._with_match_keys(settings.apply_options(hook), name, settings)
            if name in self.config.disabled and not hook.disabled_by:
                hook = hook._replace(enabled=False, disabled_by=self.config.label)
        return hook

    def _with_match_keys(self, hook: Hook, name: str, settings: HookSettings) -> Hook:
        """The keys can be checked against the hook's event only now that the hook has been loaded."""
        if not settings.match_keys:
            return hook
        keys = {**hook.matcher.keys, **settings.match_keys}
        is_own_name = hook.name == name or hook.name.endswith(f":{name}")  # and not that of its pack or file
        if is_own_name:
            mistakes = list(match_keys.check_all_keys(keys, hook.event))
        else:
            mistakes = list(match_keys.check_keys(settings.match_keys, hook.event))
        if not mistakes:
            return hook._replace(matcher=match_keys.build_matcher(keys))
        if is_own_name and not hook.problem:
            _raise_mistakes(self.config.label, f'[hook."{name}"]', iter(mistakes))
        return hook  # keys for a whole pack or file apply only to those of its hooks whose event they fit

    def _check_names(self, known: Iterable[str]) -> None:
        for key, names in ("disabled", self.config.disabled), ("hook", self.config.hook_settings):
            for name in names:
                if name not in known and name not in self.skipped_packages:
                    text = f'{self.config.label}: {key}: there is no hook "{name}". {suggest(name, known)}'
                    self.notices.append(Problem("unknown-hook-name", text, self.config.file))


def is_handler_file(name: str) -> bool:
    return name.endswith(".py") and not name.startswith(("_", ".", "#"))
