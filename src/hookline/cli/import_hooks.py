"""`hookline import`."""

from pathlib import Path

import click

from hookline import hosts
from hookline.cli.options import dry_run_option
from hookline.cli.output import complain, say, say_table
from hookline.cli.project import install_root
from hookline.cli.setup_changes import apply_and_show, hosts_when_none_is_found, show_next_steps
from hookline.hosts import hook_formats
from hookline.install import import_tables, importing, transaction
from hookline.install.agents import every_host, in_use
from hookline.install.importing import Outcome
from hookline.install.setup import Setup
from hookline.runtime import engines


@click.command("import")
@click.option(
    "--from",
    "plugin",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Import the hooks of the Claude Code plugin in this folder.",
)
@click.option("--user", is_flag=True, help="Import from your personal agent settings, for all your projects.")
@dry_run_option
def import_hooks(plugin: Path | None, user: bool, dry_run: bool) -> None:
    """Make the hooks that you already have run in every agent.

    This moves the command hooks in the settings of Claude Code, Gemini CLI, Codex, Cursor and Copilot into
    Hookline's config.
    """
    root = install_root(user)
    with transaction.exclusive(root, dry_run):
        setup = Setup(root, user)
        registered = setup.registered()
        wanted = [*(registered or in_use(root)), *([] if plugin else importing.hosts_with_hooks(setup))]
        chosen = [host for host in every_host() if host in wanted] or hosts_when_none_is_found(user)
        setup.install(chosen, ())
        outcomes = importing.import_plugin(setup, plugin) if plugin else importing.import_settings(setup)
        _show(outcomes, setup)
        has_imported = any(outcome.name for outcome in outcomes)
        if has_imported:
            _note_new_approvals(outcomes, setup)
            apply_and_show(setup, dry_run, "Nothing changed.")
    if not plugin:
        for hint in importing.other_places(setup):
            say(hint)
    if not has_imported or dry_run:
        return
    if not user and not registered:
        engines.use_in(str(setup.root))
    if setup.updated or chosen != registered:
        show_next_steps(setup, chosen)
    for fault in setup.faults:
        complain(fault)


def _note_new_approvals(outcomes: list[Outcome], setup: Setup) -> None:
    for name in dict.fromkeys(outcome.entry.host for outcome in outcomes if outcome.name):
        if hook_formats.load(name).approved_by_position and hosts.load(name) not in setup.updated:
            setup.updated.append(hosts.load(name))


def _show(outcomes: list[Outcome], setup: Setup) -> None:
    if not outcomes:
        say("There are no hooks to import in the agents' settings.")
    for file in dict.fromkeys(outcome.entry.file for outcome in outcomes):
        say(f"From {setup.shown(file)}:", bold=True)
        say_table([_row(outcome) for outcome in outcomes if outcome.entry.file == file], "  ")


def _row(outcome: Outcome) -> list[str]:
    entry = outcome.entry
    line = import_tables.shell_line(entry)
    if outcome.obstacle:
        return ["skipped", entry.event, f"{line}\n{outcome.obstacle}".strip()]
    return ["imported", entry.event, f"{line}\nas {outcome.name}"]
