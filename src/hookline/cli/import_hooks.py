"""`hookline import`."""

import click

from hookline import hosts
from hookline.cli.options import dry_run_option
from hookline.cli.output import complain, say, say_table
from hookline.cli.project import install_root
from hookline.cli.setup_changes import apply_and_show, show_next_steps
from hookline.install import transaction
from hookline.install.agents import in_use
from hookline.install.importing import SOURCE, Outcome, import_entries
from hookline.install.setup import Setup


@click.command("import")
@dry_run_option
def import_hooks(dry_run: bool) -> None:
    """Make your Claude Code hooks run in every agent.

    This moves the command hooks in .claude/settings.json into Hookline's config.
    """
    source = hosts.load(SOURCE)
    root = install_root(user=False)
    with transaction.exclusive(root, dry_run):
        setup = Setup(root)
        registered = setup.registered()
        chosen = [source, *(host for host in registered or in_use(root) if host is not source)]
        setup.install(chosen, ())
        outcomes = import_entries(setup, source.settings.file)
        if not outcomes:
            say(f"There are no hooks to import in {source.settings.file}.")
            return
        say_table(list(map(_row, outcomes)))
        apply_and_show(setup, dry_run, "Nothing changed.")
    if not dry_run and (setup.updated or not registered):
        show_next_steps(setup, chosen)
    for fault in setup.faults:
        complain(fault)


def _row(outcome: Outcome) -> list[str]:
    entry = outcome.entry
    if outcome.obstacle:
        return ["skipped", entry.event, f"{entry.command}\n{outcome.obstacle}".strip()]
    return ["imported", entry.event, f"{entry.command}\nas {outcome.name}"]
