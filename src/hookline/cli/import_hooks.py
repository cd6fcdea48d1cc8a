"""`hookline import`."""

import click

from hookline import hosts
from hookline.cli.options import dry_run_option
from hookline.cli.output import complain, say, say_table
from hookline.cli.project import install_root
from hookline.cli.setup_changes import apply_and_show, show_next_steps
from hookline.install.adopt import SOURCE, adopt
from hookline.install.setup import Setup, in_use


@click.command("import")
@dry_run_option
def import_hooks(dry_run: bool) -> None:
    """Make your Claude Code hooks run in every agent.

    This moves the command hooks in .claude/settings.json into Hookline's config.
    """
    source = hosts.load(SOURCE)
    setup = Setup(install_root(user=False))
    registered = setup.registered()
    others = [host for host in registered or in_use(setup.root) if host.name != source.name]
    chosen = [source, *others]
    setup.install(chosen, ())

    rows = []
    for result in adopt(setup, source.settings.file):
        if result["left"]:
            rows.append(["skipped", result["event"], f"{result['command']}\n{result['left']}".strip()])
        else:
            rows.append(["imported", result["event"], f"{result['command']}\nas {result['name']}"])
    if not rows:
        say(f"There are no hooks to import in {source.settings.file}.")
        return
    say_table(rows)
    apply_and_show(setup, dry_run, "Nothing changed.")
    if not registered and not dry_run:
        show_next_steps(chosen, user=False)
    for fault in setup.faults:
        complain(fault)
