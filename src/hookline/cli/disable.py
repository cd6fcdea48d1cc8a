"""`hookline disable`."""

import click

from hookline.cli.hook_names import complete_name, config_for, find_hooks, set_disabled
from hookline.cli.output import say


@click.command()
@click.argument("name", shell_complete=complete_name)
def disable(name: str) -> None:
    """Turn off a hook, a pack or a handler file. This edits config.toml."""
    config, name_in_config = config_for(name)
    if name_in_config not in config.disabled:
        find_hooks(name, must_exist=True)
        set_disabled(config, name_in_config, True)
    say(f"{name} is disabled.")
