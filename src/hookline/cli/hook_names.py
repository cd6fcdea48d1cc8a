"""What `enable` and `disable` share: find hooks by name, and edit the `disabled` list in a config."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from hookline.base import paths, system
from hookline.base.errors import HooklineError, suggest
from hookline.base.file_changes import FileChanges
from hookline.cli.project import install_root, project_dir
from hookline.config.files import load_config
from hookline.config.values import Config
from hookline.doctor.loading import run_with_project
from hookline.engine.deadlines import Deadlines
from hookline.engine.sources import PARENT, PROJECT, source_of
from hookline.hooks import packs
from hookline.hooks.script_files import ScriptFinder
from hookline.install import toml, transaction
from hookline.install.plan import Plan
from hookline.policy import trust
from hookline.policy.layer import is_handler_file
from hookline.policy.project import Project


class NamedHook(NamedTuple):
    names: list[str]
    """The name of its pack or handler file, if it has one, and then its own name."""
    file: str


def complete_name(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Shell completion must not run the project's code, so it offers handler files but not the hooks in them."""
    with suppress(HooklineError, OSError):
        names = {name for hook in _hooks_without_running_code(project_dir()) for name in hook.names}
        return sorted(name for name in names if name.startswith(typed))
    return []


def _hooks_without_running_code(folder: str) -> list[NamedHook]:
    """The project's hooks, with each handler file standing for the hooks in it."""
    config = load_config(PROJECT, folder)
    packs.turn_on_detected(config, folder, FileChanges())
    hooks = ScriptFinder(folder, FileChanges()).find(PROJECT)
    hooks += [hook for pack in config.packs for hook in packs.load(pack, config, folder)]
    found = [NamedHook(hook.config_names, hook.file) for hook in hooks]
    found += [NamedHook([table.name], config.file) for table in config.rules]
    found += [NamedHook([table.name], config.file) for table in config.imported]
    handler_files = [file for file in Path(PROJECT.folder(folder)).glob("*.py") if is_handler_file(file.name)]
    return found + [NamedHook([file.stem], str(file)) for file in handler_files]


def config_for(name: str) -> tuple[Config, str]:
    """The config that can disable a hook, and the hook's name in that config."""
    source = source_of(name)
    if source is PARENT:
        own_name = name.removeprefix(source.prefix)
        raise HooklineError(f'{name} belongs to the project around this one. Run the command there, for "{own_name}".')
    folder = project_dir() if source.in_repository else os.getcwd()
    return load_config(source, folder), name.removeprefix(source.prefix)


def find_hooks(name: str, must_exist: bool) -> list[NamedHook]:
    """The hook with this name, or all the hooks of the pack or handler file with this name."""
    folder, source = project_dir(), source_of(name)
    if not source.in_repository:
        hooks = run_with_project(folder, _all_hooks, list[NamedHook], source.install)
    elif os.path.exists(paths.user_launcher()) and trust.status(folder, FileChanges()) != "trusted":
        # To load a handler file is to run it. So any name that such a file could have is taken to be there.
        hooks = _hooks_without_running_code(folder)
        stem = name.partition(".")[0]
        hooks += [NamedHook([stem, name], hook.file) for hook in hooks if hook.file.endswith(f"{os.sep}{stem}.py")]
    else:
        hooks = run_with_project(folder, _all_hooks, list[NamedHook], None)
    found = [hook for hook in hooks if name in hook.names]
    if must_exist and not found:
        known = dict.fromkeys(each for hook in hooks for each in hook.names)
        raise HooklineError(f'there is no hook "{name}". {suggest(name, known)}')
    return found


def _all_hooks(project: Project, deadlines: Deadlines) -> list[NamedHook]:
    return [NamedHook(hook.config_names, hook.file) for hook in project.hooks]


def set_disabled(config: Config, name: str, disabled: bool) -> None:
    root = install_root(user=system.is_inside(config.file, paths.user()))
    with transaction.exclusive(root):
        plan = Plan(root)
        plan.write(config.file, toml.with_disabled(plan.read(config.file) or "", name, disabled))
        transaction.apply(root, plan.changes())
