"""`hookline enable`."""

import os

import click

from hookline.base.errors import HooklineError
from hookline.cli.hook_names import complete_name, config_for, find_hooks, set_disabled
from hookline.cli.output import say
from hookline.engine.sources import source_of
from hookline.hooks.script_files import DISABLED_SUFFIX


@click.command()
@click.argument("name", shell_complete=complete_name)
def enable(name: str) -> None:
    """Turn a disabled hook, pack or handler file back on."""
    config, name_in_config = config_for(name)
    is_listed = name_in_config in config.disabled
    for hook in find_hooks(name, must_exist=not is_listed):
        for group in hook.names[: hook.names.index(name)]:
            if group.removeprefix(source_of(group).prefix) in config.disabled:
                raise HooklineError(f"all of {group} is disabled. Run `hookline enable {group}`.")
        _remove_disabled_suffix(hook.file)
    if is_listed:
        set_disabled(config, name_in_config, False)
    say(f"{name} is enabled.")


def _remove_disabled_suffix(file: str) -> None:
    target = file.removesuffix(DISABLED_SUFFIX)
    if target != file and not os.path.lexists(target):
        os.rename(file, target)
