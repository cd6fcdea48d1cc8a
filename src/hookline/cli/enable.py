"""`hookline enable`."""

import os
from itertools import takewhile

import click

from hookline.base.errors import HooklineError
from hookline.cli.hook_names import complete_name, config_for, find_hooks, journal_change, local_option, set_disabled
from hookline.cli.output import say
from hookline.engine.sources import LOCAL, PACKAGE, SHARED, source_of
from hookline.hooks.script_files import DISABLED_SUFFIX


@click.command()
@click.argument("name", shell_complete=complete_name)
@local_option
def enable(name: str, local: bool) -> None:
    """Turn a disabled hook, pack or handler file back on."""
    config, name_in_config = config_for(name, local)
    own_prefix = name.removesuffix(name_in_config)
    is_listed = name_in_config in config.disabled
    for hook in find_hooks(name, must_exist=not is_listed):
        for group in takewhile(lambda each: each != name, hook.names):
            if name in hook.names and {group, group.removeprefix(own_prefix)} & set(config.disabled):
                command = "hookline enable --local" if local else "hookline enable"
                raise HooklineError(f"all of {group} is disabled. Run `{command} {group}`.")
        if not local and source_of(name) not in (SHARED, PACKAGE):  # their files are not this project's to rename
            _remove_disabled_suffix(hook.file)
    if is_listed:
        set_disabled(config, name_in_config, False)
    journal_change("enable", name, local)
    if source_of(name).in_repository:
        _check_other_configs(name, config.label)
    say(f"{name} is enabled.")


def _check_other_configs(name: str, label: str) -> None:
    configs = {hook.disabled_by for hook in find_hooks(name, must_exist=False)}
    if not configs or configs & {"", label}:
        return
    other = min(configs)
    fix = "Remove it from `disabled` there."
    if other.endswith(LOCAL.config_name):
        fix = f"Run `hookline enable --local {name}`."
    raise HooklineError(f"{name} is still disabled by {other}. {fix}")


def _remove_disabled_suffix(file: str) -> None:
    target = file.removesuffix(DISABLED_SUFFIX)
    if target != file and not os.path.lexists(target):
        os.rename(file, target)
