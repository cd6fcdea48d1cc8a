"""`hookline off` and `hookline on`."""

import os
from pathlib import Path

import click

from hookline.base import paths
from hookline.cli.output import say
from hookline.cli.project import project_dir
from hookline.journal import actions
from hookline.runtime import running


@click.command()
def off() -> None:
    """Turn off all hooks in this project, on this machine only. Managed hooks stay on."""
    switch = Path(paths.off_switch(project_dir()))
    paths.make(str(switch.parent))
    switch.touch(0o600)
    actions.write(project_dir(), "off")
    running.stop(project_dir())
    say("Hookline is off in this project. Each session starts with a reminder until you run `hookline on`.")
    if os.path.exists(paths.managed_launcher()):
        say("The managed hooks stay on. Only an administrator can turn them off.")


@click.command()
def on() -> None:
    """Turn the hooks back on after `hookline off`."""
    paths.remove_copies(paths.off_switch(project_dir()))
    actions.write(project_dir(), "on")
    say("Hookline is on.")
