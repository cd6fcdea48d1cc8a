"""The config and hooks of one source, such as a project's .hookline/, loaded and put in order."""

import os
from collections.abc import Callable
from functools import partial

from hookline.base import paths
from hookline.base.errors import suggest
from hookline.base.file_changes import FileChanges
from hookline.base.lazy import lazy
from hookline.base.problems import Problem, describe
from hookline.config import match_keys
from hookline.config.files import empty_config, load_config
from hookline.config.values import HookSettings
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import DEFAULT_TIMEOUT, Hook, HookKind, broken_hooks
from hookline.engine.sources import PROJECT, Source, enclosing_folders
from hookline.hooks import handlers, packs, rules
from hookline.hooks.script_files import ScriptFinder
from hookline.policy.stray_files import find_stray_files

_raise_mistakes = lazy("hookline.config.check", "raise_mistakes")  # it imports msgspec
_load_imported = lazy("hookline.hooks.imported", "load")


class Layer:
    """Loading never raises: whatever is broken takes its place among the hooks, as one that fails.

    A layer's config reaches only its own hooks, so a project cannot switch off or loosen the user's.
    """

    def __init__(self, source: Source, project_dir: str, changes: FileChanges, deadlines: Deadlines) -> None:
        self.source = source
        self.project_dir = project_dir
        self.changes = changes
        self.deadlines = deadlines
        self.folder = source.folder(project_dir)
        self.config = empty_config(source, project_dir)
        self.label = os.path.dirname(self.config.label)  # what messages call the folder
        self.notices: list[Problem] = []  # likely mistakes that do not stop anything from running
        self.hooks = self._try_loading(source.config_name, "rule", self.config.file, self._load_all)
        if source is not PROJECT:
            self.hooks = [hook._replace(name=source.prefix + hook.name, source=source) for hook in self.hooks]

    def _load_all(self) -> list[Hook]:
        self.changes.note(self.config.file)
        self.config = load_config(self.source, self.project_dir)
        hooks = [rules.load(rule, self.config.file) for rule in self.config.rules]
        hooks += self._load_packs()
        if self.source.owns_folder:
            hooks += self._load_handlers()
            hooks += self._load_scripts()
            hooks += self._check_stray_files()
        if self.config.imported:
            hooks += _load_imported(self.config)
        if self.config.hook_settings or self.config.disabled:
            self._check_names(hooks)
            hooks = [self._configured(hook) for hook in hooks]
        if self.config.program_options:
            hooks = [hook._replace(program_options=self.config.program_options) for hook in hooks]
        self._check_content_keys(hooks)
        return hooks

    def _load_packs(self) -> list[Hook]:
        if self.source.in_repository:
            packs.turn_on_detected(self.config, self.project_dir, self.changes)
        hooks = []
        for name in self.config.packs:
            load = partial(packs.load, name, self.config, self.project_dir, self.changes)
            hooks += self._try_loading(name, "pack", self.config.file, load)
        return hooks

    def _load_handlers(self) -> list[Hook]:
        names = [name for name in self.changes.listdir(self.folder) if is_handler_file(name)]
        if not names:
            return []
        from hookline.hooks.modules import Modules  # a one-shot call in a project with no handlers does not need it

        modules = Modules(self._import_folders(), self.changes)
        hooks = []
        for name in names:
            file = os.path.join(self.folder, name)
            load = partial(handlers.load, file, modules.execute)
            with self.changes.recording():
                found = self._try_loading(name.removesuffix(".py"), "handler", file, load)
            if not found:
                text = f"{self.label}/{name} has no @hook. If it is a plain module, call it _{name}."
                self.notices.append(Problem("handler-file-without-hooks", text, file))
            hooks += found
        return hooks

    def _import_folders(self) -> list[str]:
        if self.source.in_repository:
            # The last layer's folders are the ones that stay importable, so they include those of the earlier ones.
            around = [PROJECT.folder(folder) for folder in reversed(enclosing_folders(self.project_dir))]
            return [self.folder, self.project_dir, *around, paths.user()]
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
            return broken_hooks(name, kind, file, describe(error, os.path.dirname(self.folder)))

    def _configured(self, hook: Hook) -> Hook:
        """Apply what the config says about the hook's whole pack or file, and then about the hook itself."""
        for name in hook.config_names:
            if name in self.config.hook_settings:
                settings = self.config.hook_settings[name]
                hook = self._with_match_keys(settings.apply_options(hook), name, settings)
            if name in self.config.disabled:
                hook = hook._replace(enabled=False)
        return hook

    def _with_match_keys(self, hook: Hook, name: str, settings: HookSettings) -> Hook:
        """The keys can be checked against the hook's event only now that the hook has been loaded."""
        if not settings.match_keys:
            return hook
        keys = {**hook.matcher.keys, **settings.match_keys}
        if name == hook.name:
            mistakes = list(match_keys.check_all_keys(keys, hook.event))
        else:
            mistakes = list(match_keys.check_keys(settings.match_keys, hook.event))
        if not mistakes:
            return hook._replace(matcher=match_keys.build_matcher(keys))
        if name == hook.name and not hook.problem:
            _raise_mistakes(self.config.label, f'[hook."{name}"]', iter(mistakes))
        return hook  # keys for a whole pack or file apply only to those of its hooks whose event they fit

    def _check_names(self, hooks: list[Hook]) -> None:
        if any(hook.problem for hook in hooks):  # the name may be that of a hook which could not be loaded
            return
        known = dict.fromkeys(name for hook in hooks for name in hook.config_names)
        for key, names in ("disabled", self.config.disabled), ("hook", self.config.hook_settings):
            for name in names:
                if name not in known:
                    text = f'{self.config.label}: {key}: there is no hook "{name}". {suggest(name, known)}'
                    self.notices.append(Problem("unknown-hook-name", text, self.config.file))


def is_handler_file(name: str) -> bool:
    return name.endswith(".py") and not name.startswith(("_", ".", "#"))
