"""`hookline enable` and `hookline disable`."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from hookline.base.errors import HooklineError, suggest
from hookline.base.file_changes import FileChanges
from hookline.cli.common import inspect, project_dir, say
from hookline.config.files import load_config
from hookline.config.values import Config
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PROJECT, USER, source_of
from hookline.hooks import packs, script_files
from hookline.hooks.script_files import DISABLED_SUFFIX as OFF
from hookline.install import toml
from hookline.install.plan import Plan
from hookline.policy.project import Project


def _names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """For completion, which must not run the project's code. So a handler file is offered only as a whole."""
    with suppress(HooklineError, OSError):
        folder = project_dir()
        config = load_config(PROJECT, folder)
        found = script_files.ScriptFinder(folder, FileChanges()).find(PROJECT)
        found += [each for name in config.packs for each in packs.load(name, config, folder)]
        names = [*(each.name for each in found), *(rule.name for rule in config.rules)]
        names += [path.stem for path in Path(folder, ".hookline").glob("[!_]*.py")]
        return sorted({name for name in names if name.startswith(typed)})
    return []


@click.command()
@click.argument("name", shell_complete=_names)
def disable(name: str) -> None:
    """Switch off a hook, or a whole pack or handler file, in config.toml."""
    config, own_name = _config_of(name)
    if own_name not in config.disabled:
        _called(name)
        _set_disabled(config.file, own_name, True)
    say(f"{name} is disabled.")


@click.command()
@click.argument("name", shell_complete=_names)
def enable(name: str) -> None:
    """Switch a hook back on."""
    config, own_name = _config_of(name)
    disabled = config.disabled
    for hook in _called(name, required=own_name not in disabled):
        group = hook["names"][0]
        if group != name and group.removeprefix(USER.prefix) in disabled:
            raise HooklineError(f"all of {group} is disabled. Run `hookline enable {group}`.")
        if hook["file"].endswith(OFF) and not os.path.lexists(target := hook["file"].removesuffix(OFF)):
            os.rename(hook["file"], target)
    if own_name in disabled:
        _set_disabled(config.file, own_name, False)
    say(f"{name} is enabled.")


def _config_of(name: str) -> tuple[Config, str]:
    """The config that has the say over a hook, and what the hook is called there."""
    source = source_of(name)
    folder = project_dir() if source.in_repository else os.getcwd()
    return load_config(source, folder), name.removeprefix(source.prefix)


def _called(name: str, required: bool = True) -> list[dict[str, Any]]:
    def look(project: Project, deadlines: Deadlines) -> list[dict[str, Any]]:
        return [{"names": hook.config_names, "file": hook.file} for hook in project.hooks]

    hooks = inspect(project_dir(), look, "user" if name.startswith(USER.prefix) else None)
    called = [hook for hook in hooks if name in hook["names"]]
    if required and not called:
        known = dict.fromkeys(each for hook in hooks for each in hook["names"])
        raise HooklineError(f'there is no hook "{name}". {suggest(name, known)}')
    return called


def _set_disabled(file: str, name: str, off: bool) -> None:
    plan = Plan(Path("/"))
    plan.write(file, toml.with_disabled(plan.read(file) or "", name, off))
    plan.apply(keep=[])
