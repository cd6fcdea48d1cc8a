"""Hooks that `hookline import` took over from an agent's settings or a plugin: which events each is for."""

import json
import os
from collections.abc import Hashable

from hookline import hosts
from hookline.base.errors import HooklineError, suggest
from hookline.base.fit import Fit
from hookline.base.lazy import lazy
from hookline.config.entries import Imported
from hookline.config.values import Config
from hookline.engine.conditions import Condition, Target
from hookline.engine.hook import Hook
from hookline.engine.matcher import Matcher
from hookline.hosts import hook_formats
from hookline.model.event import Event
from hookline.model.event_types import EVENTS, TOOL_EVENTS

_run = lazy("hookline.hooks.imported_run", "run")  # only a hook that matches pays for importing subprocess
_plugins_name = lazy("hookline.hosts.hook_formats.claude_plugins", "name_of")
_enabled_plugins = lazy("hookline.hosts.hook_formats.claude_plugins", "enabled")
_current_folder = lazy("hookline.hosts.hook_formats.claude_plugins", "current_folder")
_is_supported_rule = lazy("hookline.hosts.hook_formats.claude_conditions", "is_supported")
_rule_holds = lazy("hookline.hosts.hook_formats.claude_conditions", "holds")


class ImportedHook(Condition):
    """One `[[imported]]`. As a condition, it holds where the hook's own agent would have run it."""

    may_hang = True  # the matcher may be a regular expression

    def __init__(self, table: Imported, config: Config) -> None:
        super().__init__([table.matcher], ())
        self.table = table
        self.format = hook_formats.load(table.agent)
        self.native = table.event or EVENTS[table.on].script_name
        own_events = [native for native, row in self.format.events.items() if row.on == table.on]
        if self.native not in own_events:
            raise HooklineError(
                f'{config.label}: [[imported]] "{table.name}" event: {hosts.load(table.agent).title} has no '
                f'{table.on} event called "{self.native}". {suggest(self.native, own_events)}',
                code="config",
            )
        if table.only_if and not (table.on in TOOL_EVENTS and _is_supported_rule(table.only_if)):
            raise HooklineError(
                f'{config.label}: [[imported]] "{table.name}" only_if: it must be a tool\'s name, or a rule for Bash, '
                'Read, Write or Edit such as "Bash(git push *)", and the hook\'s event must be about a tool.',
                code="config",
            )
        self.native_event = self.format.events[self.native]
        self.agents_with_own_version = _agents_with_own_version(table, config)

    def fit(self, event: Event, target: Target) -> Fit:
        if self._is_for_agent(event) and self._is_for_event(event) and not self._agent_runs_it_itself(event):
            return Fit.YES
        return Fit.NO

    def run_key(self, event: Event) -> Hashable:
        """A patch is one event for each file, but the agent's own payload has them all at once."""
        call = ""
        if not self.has_own_payload(event):
            call = json.dumps(event.tool_input, sort_keys=True)
        return self.table.plugin, self.table.command, self.table.only_if, self.native, call

    def has_own_payload(self, event: Event) -> bool:
        return hook_formats.is_own_payload(self.table.agent, self.native, event)

    def plugin_folder(self, event: Event) -> str:
        folder: str = _current_folder(self.imported_from(event), event.project_dir)
        return folder

    def imported_from(self, event: Event) -> str:
        return os.path.normpath(os.path.join(event.project_dir, os.path.expanduser(self.table.plugin)))

    def _is_for_agent(self, event: Event) -> bool:
        if self.table.instead_of:
            return event.host == self.table.agent
        return event.host not in self.agents_with_own_version

    def _is_for_event(self, event: Event) -> bool:
        follows_agent = event.host == self.table.agent and self.format.follows_own_events
        # Some agents send the reason for a denied stop as a prompt, and run their own hooks for it.
        is_own_prompt = event.host == self.table.agent and event.name == "pre-prompt"
        if event.only_for_imported and not (follows_agent or is_own_prompt):
            return False
        if follows_agent and event.name == "subagent-start" and event.tool_name:  # the agent's own event is yet to come
            return False
        if not self.native_event.applies(event):
            return False
        if self.table.only_if and not _rule_holds(self.table.only_if, event):
            return False
        subjects = self.native_event.subjects(event)
        if self.table.matcher in ("", "*") or not subjects:
            return True
        return any(self.format.matches(self.table.matcher, subject) for subject in subjects)

    def _agent_runs_it_itself(self, event: Event) -> bool:
        """A plugin's hooks cannot be taken out of it, and the plugin may be switched on or off at any time."""
        if not self.table.plugin or event.host != self.table.agent:
            return False
        enabled = _enabled_plugins(event.project_dir)
        return bool(enabled) and _plugins_name(self.plugin_folder(event)) in enabled


def _agents_with_own_version(table: Imported, config: Config) -> set[str]:
    """One command can stand in several tables, under different matchers."""
    same = {other.name for other in config.imported if (other.on, other.command) == (table.on, table.command)}
    versions = [other for other in config.imported if other.instead_of in same and other.name not in config.disabled]
    return {version.agent for version in versions}


def load(config: Config) -> list[Hook]:
    return [_as_hook(ImportedHook(table, config), config.file) for table in config.imported]


def _as_hook(imported: ImportedHook, config_file: str) -> Hook:
    table = imported.table
    # In parallel, of two hooks that each add a folder to the PATH, only the last would have an effect.
    in_parallel = imported.format.in_parallel and not EVENTS[table.on].can_export
    return Hook(
        table.name,
        table.on,
        "script",
        lambda event: _run(imported, event),
        config_file,
        Matcher({}, {"matcher": imported}, None),
        timeout=table.timeout,
        on_failure=table.on_failure,
        background=table.background,
        together=in_parallel,
        max_denials=table.max_denials,
        imported_as=imported.run_key,
    )
