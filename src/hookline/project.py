"""A project's config and hooks, loaded and put in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hookline import config, git
from hookline.errors import HooklineError, describe, suggest
from hookline.event import EVENTS
from hookline.hooks import handlers, mistakes, packs, rules, script_files
from hookline.hooks.hook import DEFAULT_TIMEOUT, OPTIONS, Hook, broken
from hookline.hooks.index import Index
from hookline.hooks.matcher import KEYS, Matcher
from hookline.inputs import Inputs
from hookline.watch import Watch


class Project:
    """Loading never raises: whatever is broken takes its place among the hooks, as one that fails."""

    def __init__(self, folder: str, watch: Watch) -> None:
        self.folder = folder
        self.config_file = f"{folder}/{config.FILE}"
        self.config: dict[str, Any] = {}
        self.notices: list[str] = []  # what is probably a mistake, and does not stop anything from running
        self.inputs = Inputs()
        self._watch = watch
        self.hooks = self._loading("config.toml", "rule", self.config_file, self._load)
        self.index = {name: Index([h for h in self.hooks if h.event == name and h.enabled]) for name in EVENTS}
        self._whole = not self.problems()

    def outdated(self) -> bool:
        # The cause of a failure to load may lie anywhere, in a package that is not installed yet for instance.
        return not self._whole or self.inputs.changed()

    def problems(self) -> list[str]:
        """Why each thing that is switched on could not be loaded."""
        found = {hook.name: hook.problem for hook in self.hooks if hook.problem and hook.enabled}
        return [text if text.startswith(config.FILE) else f"{name}: {text}" for name, text in found.items()]

    def _load(self) -> list[Hook]:
        self.inputs.note(self.config_file)
        self.config = config.load(self.folder)
        found = [rules.load(rule, self.config_file) for rule in self.config.get("rule", ())]
        for name, table in self.config.get("packs", {}).items():
            load = partial(packs.load, name, table, self.folder, self.config_file)
            found += self._loading(name, "pack", self.config_file, load)
        found += self._handlers()
        found += script_files.find(self.folder, self.inputs, self.notices.append)
        self._check_names(found)
        return [self._configured(hook) for hook in found]

    def _handlers(self) -> Iterator[Hook]:
        own = f"{self.folder}/.hookline"
        if names := [name for name in self.inputs.listdir(own) if name.endswith(".py") and name[0] not in "_.#"]:
            from hookline.hooks.modules import Modules

            modules = Modules([own, self.folder], self.inputs)
            for name in names:
                load = partial(handlers.load, f"{own}/{name}", modules.execute)
                with self.inputs.recording():
                    found = self._loading(name.removesuffix(".py"), "handler", f"{own}/{name}", load)
                if not found:
                    self.notices.append(f".hookline/{name} has no @hook. If it is a plain module, call it _{name}.")
                yield from found

    def _loading(self, name: str, kind: str, file: str, load: Callable[[], list[Hook]]) -> list[Hook]:
        timeout = self.config.get("hook", {}).get(name, {}).get("timeout", DEFAULT_TIMEOUT)
        try:
            return self._watch.guard(f"loading {kind} {name}", timeout, load)
        except BaseException as error:  # a handler file may call sys.exit()
            return broken(name, kind, file, describe(error, self.folder))

    def _configured(self, hook: Hook) -> Hook:
        """Apply what the config says of the hook itself, and of its whole pack or file."""
        tables, disabled = self.config.get("hook", {}), self.config.get("disabled", ())
        for name in names_of(hook):
            if table := tables.get(name):
                keys = {key: value for key, value in table.items() if key in KEYS}
                hook = hook._replace(**{key: value for key, value in table.items() if key in OPTIONS})
                if wrong := [f"{key}: {text}" for key, text in mistakes.in_keys(keys, hook.event) if name == hook.name]:
                    if not hook.problem:
                        raise HooklineError("\n".join(f'{config.FILE}: [hook."{name}"] {text}' for text in wrong))
                elif keys:
                    hook = hook._replace(matcher=Matcher({**hook.matcher.keys, **keys}))
            if name in disabled:
                hook = hook._replace(enabled=False)
        return hook

    def _check_names(self, hooks: list[Hook]) -> None:
        named: Mapping[str, Any] = {"disabled": self.config.get("disabled", ()), "hook": self.config.get("hook", ())}
        if any(named.values()) and not any(hook.problem for hook in hooks):
            known = dict.fromkeys(name for hook in hooks for name in names_of(hook))
            self.notices += [
                f'{config.FILE}: {key}: there is no hook "{name}". {suggest(name, known)}'
                for key, names in named.items()
                for name in names
                if name not in known
            ]


def names_of(hook: Hook) -> list[str]:
    """What the config may call a hook: the name of its pack or file, and its own."""
    group, dot, _ = hook.name.partition(".")
    return [group, hook.name] if dot and hook.kind in ("pack", "handler") else [hook.name]


def find(start: str) -> str | None:
    """The project that `start` is in, found the way the registered command finds it."""
    folder = os.path.realpath(start)
    top = git.top(folder)
    while not os.path.isdir(f"{folder}/.hookline"):
        if folder in (top, "/"):
            main = os.path.dirname(git.common_dir(top)) if top else ""
            return main if main and os.path.isdir(f"{main}/.hookline") else None
        folder = os.path.dirname(folder)
    return folder
