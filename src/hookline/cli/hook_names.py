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
from hookline.engine.sources import LOCAL, MANAGED, PACKAGE, PARENT, PROJECT, SHARED, source_of
from hookline.hooks import packs
from hookline.hooks.script_files import ScriptFinder
from hookline.install import toml, transaction
from hookline.install.plan import Plan
from hookline.install.setup import Setup
from hookline.journal import actions
from hookline.policy import trust
from hookline.policy.layer import is_handler_file
from hookline.policy.project import Project


class NamedHook(NamedTuple):
    names: list[str]
    """The name of its pack or handler file, if it has one, and then its own name."""
    file: str
    locked: bool = False
    disabled_by: str = ""
    replaced_by: str = ""


local_option = click.option(
    "--local", is_flag=True, help="Only for you: edit .hookline/config.local.toml, which is kept out of git."
)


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


def config_for(name: str, local: bool) -> tuple[Config, str]:
    """The config that can disable a hook, and the hook's name in that config."""
    source = source_of(name)
    if source is MANAGED:
        file = os.path.join(paths.MANAGED, source.config_name)
        raise HooklineError(f"{name} is a managed hook. Only an administrator can turn it off or on, in {file}.")
    if source is PARENT:
        own_name = name.removeprefix(source.prefix)
        raise HooklineError(f'{name} belongs to the project around this one. Run the command there, for "{own_name}".')
    if local and not source.in_repository:
        raise HooklineError(f"{name} is not one of this project's hooks, so --local does not apply to it.")
    if local or source is LOCAL:
        load_config(PROJECT, project_dir())  # to report its mistakes, and not that it has no such hook
        config = load_config(LOCAL, project_dir())
        own_name = name.removeprefix(LOCAL.prefix)
        return config, own_name if own_name in config.disabled else name
    if source in (SHARED, PACKAGE):
        return load_config(PROJECT, project_dir()), name
    folder = project_dir() if source.in_repository else os.getcwd()
    return load_config(source, folder), name.removeprefix(source.prefix)


def find_hooks(name: str, must_exist: bool) -> list[NamedHook]:
    """The hook with this name, or all the hooks of the pack or handler file with this name."""
    folder, source = project_dir(), source_of(name)
    if not source.in_repository:
        hooks = run_with_project(folder, _all_hooks, list[NamedHook], source.install)
    elif os.path.exists(paths.user_launcher()) and trust.status(folder, FileChanges()) != "trusted":
        if source is not PROJECT:
            raise HooklineError(f"{name} is not loaded until this project is trusted. Run `hookline trust`.")
        # To load a handler file is to run it. So any name that such a file could have is taken to be there.
        hooks = _hooks_without_running_code(folder)
        stem = name.partition(".")[0]
        hooks += [NamedHook([stem, name], hook.file) for hook in hooks if hook.file.endswith(f"{os.sep}{stem}.py")]
    else:
        hooks = run_with_project(folder, _all_hooks, list[NamedHook], None)
    found = [hook for hook in hooks if name in hook.names or _is_in_package_folder(hook, name)]
    if must_exist and not found:
        known = dict.fromkeys(each for hook in hooks for each in hook.names)
        raise HooklineError(f'there is no hook "{name}". {suggest(name, known)}')
    return found


def _is_in_package_folder(hook: NamedHook, name: str) -> bool:
    folder = name.rstrip("/")
    return name.startswith(PACKAGE.prefix) and hook.names[-1].startswith((f"{folder}:", f"{folder}/"))


def _all_hooks(project: Project, deadlines: Deadlines) -> list[NamedHook]:
    return [
        NamedHook(hook.config_names, hook.file, hook.locked, hook.disabled_by, hook.replaced_by)
        for hook in project.hooks
    ]


def set_disabled(config: Config, name: str, disabled: bool) -> None:
    if os.path.basename(config.file) == LOCAL.config_name:
        _set_disabled_locally(Path(config.file), name, disabled)
        return
    root = install_root(user=system.is_inside(config.file, paths.user()))
    with transaction.exclusive(root):
        plan = Plan(root)
        plan.write(config.file, toml.with_disabled(plan.read(config.file) or "", name, disabled))
        transaction.apply(root, plan.changes())


def journal_change(command: str, name: str, local: bool) -> None:
    options = ["--local"] if local else []
    actions.write(project_dir(), command, *options, name)


def _set_disabled_locally(file: Path, name: str, disabled: bool) -> None:
    root = file.parent.parent
    with transaction.exclusive(root):
        setup = Setup(root)
        setup.append_config("", LOCAL)  # this makes the file, and keeps it out of git
        in_root = file.relative_to(root).as_posix()
        setup.plan.write(in_root, toml.with_disabled(setup.plan.read(in_root) or "", name, disabled))
        setup.apply()
