"""One folder of config and hooks, loaded and put in order: a project's .hookline/, or the user's own."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hookline import config
from hookline.base import paths
from hookline.base.errors import HooklineError, describe, suggest
from hookline.base.file_changes import FileChanges
from hookline.config import match_keys
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import DEFAULT_TIMEOUT, OPTIONS, Hook, broken
from hookline.engine.matcher import KEYS, Matcher
from hookline.hooks import imported, packs, rules, script_files

USER_PREFIX = "user:"


class Layer:
    """Loading never raises: whatever is broken takes its place among the hooks, as one that fails.

    A layer's config reaches only its own hooks, so a project cannot switch off or loosen the user's.
    """

    def __init__(self, project_dir: str, user: bool, inputs: FileChanges, deadlines: Deadlines) -> None:
        self.project_dir, self.user, self.inputs, self.deadlines = project_dir, user, inputs, deadlines
        self.folder = paths.user() if user else f"{project_dir}/.hookline"
        self.label = self.folder if user else ".hookline"
        self.config_file = f"{self.folder}/config.toml"
        self.config: dict[str, Any] = {}
        self.notices: list[str] = []  # what is probably a mistake, and does not stop anything from running
        self.hooks = self._loading("config.toml", "rule", self.config_file, self._load)
        if user:
            self.hooks = [hook._replace(name=USER_PREFIX + hook.name, user=True) for hook in self.hooks]

    def _load(self) -> list[Hook]:
        self.inputs.note(self.config_file)
        self.config = config.load(self.config_file)
        found = [rules.load(rule, self.config_file) for rule in self.config.get("rule", ())]
        for name, table in packs.wanted(self.config).items():
            load = partial(packs.load, name, table, self.project_dir, self.config_file)
            found += self._loading(name, "pack", self.config_file, load)
        found += self._handlers()
        folders = {f"{self.folder}/hooks": ""}
        if not self.user:
            folders[f"{self.project_dir}/.scorpiox/hooks"] = script_files.SCORPIOX
        found += script_files.find(folders, self.project_dir, self.inputs, self.notices.append)
        found += [imported.load(each, self.config_file) for each in self.config.get("imported", ())]
        self._check_names(found)
        return [self._configured(hook) for hook in found]

    def _handlers(self) -> Iterator[Hook]:
        listed = self.inputs.listdir(self.folder)
        if not (names := [name for name in listed if name.endswith(".py") and name[0] not in "_.#"]):
            return
        from hookline.hooks import handlers
        from hookline.hooks.modules import Modules

        # The user's handlers run in projects that are not trusted, and so must import nothing from there.
        modules = Modules([self.folder] if self.user else [self.folder, self.project_dir, paths.user()], self.inputs)
        for name in names:
            file = f"{self.folder}/{name}"
            with self.inputs.recording():
                found = self._loading(name[:-3], "handler", file, partial(handlers.load, file, modules.execute))
            if not found:
                self.notices.append(f"{self.label}/{name} has no @hook. If it is a plain module, call it _{name}.")
            yield from found

    def _loading(self, name: str, kind: str, file: str, load: Callable[[], list[Hook]]) -> list[Hook]:
        timeout = self.config.get("hook", {}).get(name, {}).get("timeout", DEFAULT_TIMEOUT)
        try:
            return self.deadlines.guard(f"loading {self.label} {kind} {name}", timeout, load)
        except BaseException as error:  # a handler file may call sys.exit()
            problem = describe(error, os.path.dirname(self.folder))
            return broken(name, kind, file, problem.replace(config.FILE, f"{self.label}/config.toml"))

    def _configured(self, hook: Hook) -> Hook:
        """Apply what the config says of the hook itself, and of its whole pack or file."""
        tables, disabled = self.config.get("hook", {}), self.config.get("disabled", ())
        for name in names_of(hook) if tables or disabled else ():
            if table := tables.get(name):
                hook = hook._replace(**{key: value for key, value in table.items() if key in OPTIONS})
                keys = {key: value for key, value in table.items() if key in KEYS}
                wrong = [
                    f'{config.FILE}: [hook."{name}"] {k}: {text}' for k, text in match_keys.in_keys(keys, hook.event)
                ]
                if wrong and name == hook.name and not hook.problem:
                    raise HooklineError("\n".join(wrong))
                if keys and not wrong:  # of a whole file's keys, each hook takes those that fit its event
                    hook = hook._replace(matcher=Matcher({**hook.matcher.keys, **keys}))
            if name in disabled:
                hook = hook._replace(enabled=False)
        return hook

    def _check_names(self, hooks: list[Hook]) -> None:
        named: Mapping[str, Any] = {"disabled": self.config.get("disabled", ()), "hook": self.config.get("hook", ())}
        if any(named.values()) and not any(hook.problem for hook in hooks):
            known = dict.fromkeys(name for hook in hooks for name in names_of(hook))
            self.notices += [
                f'{self.label}/config.toml: {key}: there is no hook "{name}". {suggest(name, known)}'
                for key, names in named.items()
                for name in names
                if name not in known
            ]


def names_of(hook: Hook) -> list[str]:
    """What the config may call a hook: the name of its pack or file, and its own."""
    group, dot, _ = hook.name.partition(".")
    return [group, hook.name] if dot and hook.kind in ("pack", "handler") else [hook.name]
