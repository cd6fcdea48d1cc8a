"""`hookline init`."""

from pathlib import Path

import click

from hookline import hosts
from hookline.cli import managed as managed_install
from hookline.cli.options import dry_run_option, managed_option, output_option, user_option
from hookline.cli.output import complain
from hookline.cli.project import install_root
from hookline.cli.setup_changes import apply_and_show, hosts_when_none_is_found, show_next_steps
from hookline.install import transaction
from hookline.install.agents import in_use
from hookline.install.setup import Setup
from hookline.runtime import engines


@click.command()
@click.option(
    "--host",
    "host_names",
    multiple=True,
    type=click.Choice([*hosts.NAMES, "all"], case_sensitive=False),
    help="Register with this agent, or with all. You can repeat this option. The default is every agent that is found.",
)
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Turn on this pack. You can repeat this option.")
@user_option
@managed_option
@output_option
@dry_run_option
def init(
    host_names: tuple[str, ...], packs: tuple[str, ...], user: bool, managed: bool, output: Path | None, dry_run: bool
) -> None:
    """Set up Hookline in this project. This creates .hookline/, and registers Hookline with your agents."""
    managed_install.check_options(managed, user, output)
    if managed:
        managed_install.init(host_names, packs, output, dry_run)
        return
    root = install_root(user)
    if "all" in host_names:
        host_names = hosts.NAMES
    found = [hosts.load(name) for name in dict.fromkeys(host_names)] or in_use(root)
    with transaction.exclusive(root, dry_run):
        setup = Setup(root, user)
        chosen = found or setup.registered() or hosts_when_none_is_found(user)
        setup.install(chosen, packs)
        apply_and_show(setup, dry_run, "Hookline is already set up; nothing changed.")
    if not dry_run:
        if not user:
            engines.use_in(str(setup.root))
        show_next_steps(setup, chosen)
    for fault in setup.faults:
        complain(fault)
