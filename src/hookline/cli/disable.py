"""`hookline disable`."""

import click

from hookline.base.errors import HooklineError
from hookline.cli.hook_names import (
    NamedHook,
    complete_name,
    config_for,
    find_hooks,
    journal_change,
    local_option,
    set_disabled,
)
from hookline.cli.output import complain, say
from hookline.engine.sources import LOCAL, PACKAGE, SHARED, source_of


@click.command()
@click.argument("name", shell_complete=complete_name)
@local_option
def disable(name: str, local: bool) -> None:
    """Turn off a hook, a pack or a handler file. This edits config.toml."""
    config, name_in_config = config_for(name, local)
    source = source_of(name)
    is_anothers = source in (SHARED, PACKAGE) or (local and source is not LOCAL)
    is_listed = name_in_config in config.disabled
    hooks = find_hooks(name, must_exist=not is_listed)
    is_package_folder = bool(hooks) and name not in hooks[0].names
    if is_package_folder and local:
        raise HooklineError("only the project can turn off a whole package. Name one of its hooks.")
    if is_anothers and not is_package_folder:
        _check_locks(name, hooks)
    if not is_listed:
        set_disabled(config, name_in_config, True)
        journal_change("disable", name, local)
    say(f"{name} is disabled.")
    if any(hook.replaced_by for hook in hooks):
        complain(f"a shared policy has it too, and that one still runs. Its name is {SHARED.prefix}{name}.")


def _check_locks(name: str, hooks: list[NamedHook]) -> None:
    locked = [hook for hook in hooks if hook.locked]
    if locked and len(locked) == len(hooks):
        raise HooklineError(f"{name} is locked. It can be turned off only where it comes from: {locked[0].file}")
    if locked:
        complain(f"these are locked, and stay on: {', '.join(dict.fromkeys(hook.names[-1] for hook in locked))}")
