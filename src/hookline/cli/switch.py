"""`hookline off` and `hookline on`."""

from __future__ import annotations

from pathlib import Path

import click

from hookline.base import paths
from hookline.cli.common import project_dir, say


@click.command()
def off() -> None:
    """Turn all hooks off, in this project and on this machine."""
    switch = Path(paths.off_switch(project_dir()))
    paths.make(str(switch.parent))
    switch.touch(0o600)
    say("Hookline is off in this project, and says so at the start of each session. `hookline on` ends that.")


@click.command()
def on() -> None:
    """Undo `hookline off`."""
    Path(paths.off_switch(project_dir())).unlink(missing_ok=True)
    say("Hookline is on.")
