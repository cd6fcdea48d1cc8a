"""`hookline uninstall`."""

from pathlib import Path

import click

from hookline.base import paths
from hookline.cli import managed as managed_install
from hookline.cli.options import dry_run_option, managed_option, output_option, user_option
from hookline.cli.output import say
from hookline.cli.project import install_root
from hookline.cli.setup_changes import apply_and_show
from hookline.dispatch import approvals
from hookline.install import transaction
from hookline.install.setup import Setup
from hookline.runtime import running


@click.command()
@user_option
@managed_option
@output_option
@dry_run_option
def uninstall(user: bool, managed: bool, output: Path | None, dry_run: bool) -> None:
    """Remove what `init` added, and restore what it removed. Your own hooks and config are kept."""
    managed_install.check_options(managed, user, output)
    if managed:
        managed_install.uninstall(output, dry_run)
        return
    root = install_root(user)
    with transaction.exclusive(root, dry_run):
        setup = Setup(root, user)
        setup.uninstall()
        apply_and_show(setup, dry_run, "Hookline is not set up here; nothing changed.")
    if dry_run:
        return
    running.stop(str(setup.root))  # a user-level install's workers in other folders exit by themselves
    paths.remove_copies(paths.off_switch(str(setup.root)))
    approvals.forget_all(str(setup.root))
    if setup.changes():
        say("Restart any agent that is running, because it may still use the old settings.")
