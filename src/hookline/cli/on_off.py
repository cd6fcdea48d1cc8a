"""`hookline off` and `hookline on`."""

import os
from contextlib import suppress
from pathlib import Path

import click

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.cli.output import say
from hookline.cli.project import project_dir
from hookline.engine.sources import enclosing_folders
from hookline.journal import actions
from hookline.policy.packages import find_packages, has_own_launcher
from hookline.runtime import running


@click.command()
def off() -> None:
    """Turn off all hooks in this project, on this machine only. Managed hooks stay on."""
    for folder in _project_and_packages():
        switch = Path(paths.off_switch(folder))
        paths.make(str(switch.parent))
        running.stop_workers(folder)  # first, or one could no longer report the session-end hooks that it stops
        switch.touch(0o600)
        running.stop(folder)
    actions.write(project_dir(), "off")
    say("Hookline is off in this project. Each session starts with a reminder until you run `hookline on`.")
    if os.path.exists(paths.managed_launcher()):
        say("The managed hooks stay on. Only an administrator can turn them off.")


@click.command()
def on() -> None:
    """Turn the hooks back on after `hookline off`."""
    for folder in _project_and_packages():
        paths.remove_copies(paths.off_switch(folder))
    actions.write(project_dir(), "on")
    say("Hookline is on.")


def _project_and_packages() -> list[str]:
    """A session that was started inside a package looks only at that package's switch, so each has one."""
    here = project_dir()
    nearest_first = [here, *reversed(enclosing_folders(here))]
    root = next(filter(has_own_launcher, nearest_first), here)
    packages = []
    with suppress(HooklineError, OSError):  # `off` is the way out when git fails too
        packages = [folder for folder in find_packages(root, FileChanges()) if not has_own_launcher(folder)]
    return list(dict.fromkeys([here, root, *(folder for folder in packages if system.is_inside(folder, root))]))
