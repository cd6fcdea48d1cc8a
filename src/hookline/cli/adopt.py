"""`hookline import`."""

from __future__ import annotations

import click

from hookline import hosts
from hookline.cli.common import complain, say, say_table
from hookline.cli.init import dry_run_option, finish, next_steps, project_root
from hookline.install import setup
from hookline.install.adopt import SOURCE, adopt


@click.command("import")
@dry_run_option
def import_hooks(dry_run: bool) -> None:
    """Take over the command hooks in .claude/settings.json, so that they run on every agent."""
    source = hosts.load(SOURCE)
    work = setup.Setup(project_root())
    first = not work.registered()
    chosen = list({host.name: host for host in [source, *(work.registered() or setup.in_use(work.root))]}.values())
    work.install(chosen, ())
    report = adopt(work, source.settings.file)
    if not report:
        say(f"There are no hooks to import in {source.settings.file}.")
        return
    say_table(
        [
            ["left", each["event"], f"{each['command']}\n{each['left']}".strip()]
            if each["left"]
            else ["imported", each["event"], f"{each['command']}\nas {each['name']}"]
            for each in report
        ]
    )
    finish(work, dry_run, "Nothing changed.")
    if first and not dry_run:
        next_steps(chosen, user=False)
    for fault in work.faults:
        complain(fault)
