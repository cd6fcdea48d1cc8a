"""`hookline import`: turn the command hooks in agents' settings, or in a plugin, into hooks that run on every agent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hookline import hosts
from hookline.base import git, jsonc, paths, system
from hookline.base.errors import HooklineError
from hookline.config.entries import Imported
from hookline.engine.sources import LOCAL, PROJECT, USER, Source
from hookline.hooks.pack_setup import Entry
from hookline.hosts import hook_formats
from hookline.hosts.base import Host
from hookline.hosts.hook_formats import claude_plugins
from hookline.install import foreign, hook_names, import_tables, toml
from hookline.install.agents import every_host
from hookline.install.setup import Setup

_TESTS_OF_SAMENESS = (hook_names.is_same_hook, hook_names.is_same_script)  # the stricter one first


class Outcome(NamedTuple):
    entry: Entry
    name: str = ""  # of the imported hook
    obstacle: str = ""  # or else why it stays where it is


def hosts_with_hooks(setup: Setup) -> list[Host]:
    """The agents whose settings have hooks. Hookline has to be registered with them, to run those hooks there."""
    return [host for host in every_host() if host.name in hook_formats.NAMES and setup.entries([host])]


def import_settings(setup: Setup) -> list[Outcome]:
    """Plan the import of the hooks in every agent's settings, and say what becomes of each."""
    elsewhere = _entries_at_other_level(setup)
    checked = [Outcome(entry, obstacle=_obstacle(setup, entry, elsewhere)) for entry in setup.entries()]
    staying = [outcome.entry for outcome in checked if outcome.obstacle]
    outcomes = []
    for outcome in checked:
        entry = outcome.entry
        obstacle = outcome.obstacle or _other_version_stays(entry, staying)
        if obstacle:
            outcomes.append(Outcome(entry, obstacle=obstacle))
        else:
            outcomes.append(_import(setup, entry, _source_for(setup, entry)))
            setup.unregister(entry)
    return outcomes


def _entries_at_other_level(setup: Setup) -> list[Entry]:
    """For a project, the hooks in the user's settings. For the user, those of the project that they are in."""
    other = Setup(Path(paths.home()), user=True)
    if setup.user:
        other = Setup(Path(git.top(os.getcwd()) or os.getcwd()))
    if other.root.resolve() == setup.root.resolve():
        return []
    try:
        return other.entries([hosts.load(claude_plugins.AGENT)])
    except (HooklineError, OSError):  # the agent cannot read them either
        return []


def _obstacle(setup: Setup, entry: Entry, elsewhere: list[Entry]) -> str:
    for other in elsewhere:
        if (other.host, other.event, other.command) == (entry.host, entry.event, entry.command):
            return (
                "it is in both your personal settings and the project's. Claude Code runs the two as one, "
                "and Hookline would run both. Remove one of them, and import again"
            )
    settings = jsonc.parse(setup.plan.read(entry.file) or "").root.value
    return import_tables.obstacle(entry, settings, is_plugin=False)


def _other_version_stays(entry: Entry, staying: list[Entry]) -> str:
    for other in staying:
        if other.host == entry.host or _event_of(other) != _event_of(entry):
            continue
        if any(is_same(entry.command, other.command) for is_same in _TESTS_OF_SAMENESS):
            return f"its version in {other.file} stays, so {hosts.load(other.host).title} would run both"
    return ""


def _event_of(entry: Entry) -> str | None:
    if entry.host in hook_formats.NAMES and entry.event in hook_formats.load(entry.host).events:
        return hook_formats.load(entry.host).events[entry.event].on
    return hosts.load(entry.host).events.get(entry.event)


def import_plugin(setup: Setup, folder: Path) -> list[Outcome]:
    """The plugin is left as it is. Its hooks are skipped in Claude Code whenever that runs them itself."""
    source = USER if setup.user else PROJECT
    plugin = _earlier_version(folder, setup, source) or _portable_path(folder, setup)
    prefix = hook_names.as_name(claude_plugins.name_of(str(folder))) + "/"
    outcomes = []
    for settings in claude_plugins.hook_settings(str(folder)):
        for entry in foreign.listed(json.dumps(settings), str(folder), claude_plugins.AGENT):
            obstacle = import_tables.obstacle(entry, settings, is_plugin=True)
            if obstacle:
                outcomes.append(Outcome(entry, obstacle=obstacle))
            else:
                outcomes.append(_import(setup, entry, source, plugin, prefix))
    if not outcomes:
        raise HooklineError(_why_no_hooks(folder))
    if not setup.user and not system.is_inside(str(folder), str(setup.root)):
        setup.say(f"The plugin is outside this project, so everyone who works here needs it at {plugin}.")
    return outcomes


def other_places(setup: Setup) -> Iterator[str]:
    """A sentence for each place that has hooks, and that this import does not reach."""
    imported = [table for source in _sources(setup) for table in setup.config(source).imported]
    done = {claude_plugins.name_of(str(setup.root / os.path.expanduser(table.plugin))) for table in imported}
    flag = " --user" if setup.user else ""
    for name, folder in claude_plugins.enabled(str(setup.root)).items():
        with suppress(HooklineError):
            if name not in done and claude_plugins.hook_settings(folder):
                yield f"The Claude Code plugin {name} has hooks. To import them: hookline import{flag} --from {folder}"
    for error in sorted(setup.unreadable):
        yield f"Hooks cannot be imported from {error}."
    for name in hook_formats.NAMES:
        yield from hook_formats.load(name).other_places(str(setup.root))
    if not setup.user:
        with suppress(HooklineError, OSError):
            if hosts_with_hooks(Setup(Path(paths.home()), user=True)):
                yield "Your personal agent settings have hooks too. To import them: hookline import --user"


def _why_no_hooks(folder: Path) -> str:
    plugins = claude_plugins.listed_in_marketplace(str(folder))
    if plugins:
        return "\n  ".join(
            [f"{folder} is a collection of plugins. Give --from one of those that have hooks:", *plugins]
        )
    return f"{folder} is not a Claude Code plugin with hooks. Give the folder that has hooks/hooks.json."


def _sources(setup: Setup) -> list[Source]:
    if setup.user:
        return [USER]
    return [PROJECT, LOCAL]


def _source_for(setup: Setup, entry: Entry) -> Source:
    """Hooks from a file that is not committed are one person's, and must not reach the team."""
    if setup.user:
        return USER
    if setup.is_local(entry):
        return LOCAL
    return PROJECT


def _earlier_version(folder: Path, setup: Setup, source: Source) -> str:
    """The `plugin` of the tables that were imported before an update, and that now lead to this folder."""
    for table in setup.config(source).imported:
        old_folder = str(setup.root / os.path.expanduser(table.plugin))
        if table.plugin and Path(claude_plugins.current_folder(old_folder, str(setup.root))).resolve() == folder:
            return table.plugin
    return ""


def _portable_path(folder: Path, setup: Setup) -> str:
    if not setup.user and folder.is_relative_to(setup.root):
        return folder.relative_to(setup.root).as_posix()
    if folder.is_relative_to(paths.home()):
        return f"~/{folder.relative_to(paths.home()).as_posix()}"
    return str(folder)


def _import(setup: Setup, entry: Entry, source: Source, plugin: str = "", prefix: str = "") -> Outcome:
    """If the config already has the same hook, that one is used."""
    table = import_tables.as_table(entry, setup.user)
    if plugin:
        table["plugin"] = plugin
    existing = setup.config(source).imported
    for imported in existing:
        if imported == Imported(imported.name, instead_of=imported.instead_of, **table):
            return Outcome(entry, source.prefix + imported.name)
        if plugin and imported.name.startswith(f"imported/{prefix}") and imported.plugin not in ("", plugin):
            raise HooklineError(
                f"this plugin is already imported, from {imported.plugin}. If it has moved, "
                f"delete its [[imported]] tables from {setup.config(source).label}, and import it again."
            )
    name = f"imported/{prefix}{_base_name(entry, table)}"
    original = _other_agents_version(table, existing)
    if original:
        table["instead_of"] = original.name
        name += f"-{entry.host}"
    name = _unused_name(name, table, {imported.name: imported.on for imported in existing})
    setup.register_event(table["on"])
    setup.append_config(toml.array_table("imported", {"name": name, **table}), source)
    return Outcome(entry, source.prefix + name)


def _base_name(entry: Entry, table: dict[str, Any]) -> str:
    if isinstance(entry.handler.get("name"), str):
        return hook_names.as_name(entry.handler["name"])
    return hook_names.name_for(table["command"])


def _other_agents_version(table: dict[str, Any], existing: list[Imported]) -> Imported | None:
    """Projects often register one hook with several agents. Each agent must then run only its own version."""
    new = Imported("", **table)
    others = [other for other in existing if other.on == new.on and other.agent != new.agent and not other.instead_of]
    for is_same in _TESTS_OF_SAMENESS:
        for other in others:
            if is_same(new.command, other.command):
                return other
    return None


def _unused_name(name: str, table: dict[str, Any], taken: dict[str, str]) -> str:
    """One script often serves several events or tools, so those tell its hooks apart. A number is the last resort."""
    candidates = [name]
    if taken.get(name) != table["on"]:
        candidates.append(f"{name}-{table['on']}")
    condition = table.get("only_if") or table.get("matcher", "*")
    if condition != "*":
        candidates.append(f"{candidates[-1]}-{hook_names.as_name(condition).lower()}")
    candidates += [f"{candidates[-1]}-{number}" for number in range(2, len(taken) + 3)]
    return next(candidate for candidate in candidates if candidate not in taken)
