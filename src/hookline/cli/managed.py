"""`hookline init --managed` and `hookline uninstall --managed`."""

import os
from collections.abc import Sequence
from pathlib import Path

from hookline import hosts
from hookline.base.errors import HooklineError
from hookline.cli.output import complain, say, say_table
from hookline.cli.setup_changes import apply_and_show
from hookline.doctor import managed as checks
from hookline.install import transaction
from hookline.install.agents import every_host
from hookline.install.managed import CONFIG, ManagedSetup, manageable_hosts
from hookline.runtime import engines


def check_options(managed: bool, user: bool, output: Path | None) -> None:
    if managed and user:
        raise HooklineError("--managed and --user are two different installs. Give one of them.")
    if output and not managed:
        raise HooklineError("--output is for the files of a managed install. Add --managed.")


def init(host_names: Sequence[str], packs: Sequence[str], output: Path | None, dry_run: bool) -> None:
    """The default is every agent, because a user may install one later."""
    root = _root(output)
    chosen = manageable_hosts()
    if host_names and "all" not in host_names:
        chosen = list(map(hosts.load, host_names))
    with transaction.exclusive(root, dry_run):
        setup = ManagedSetup(root)
        setup.install(chosen, packs, os.fsdecode(engines.this_record()))
        apply_and_show(setup, dry_run, "The managed install is already set up; nothing changed.")
    if not dry_run:
        _show_next_steps(root, output)
    covered = [host for host in manageable_hosts() if setup.is_registered(host)]
    left_out = [host.title for host in every_host() if host not in covered]
    if left_out:
        say(f"\nManaged hooks do not run in: {', '.join(left_out)}.")
    for fault in setup.faults:
        complain(fault)
    if not output:
        for finding in checks.check_engine(engines.this_record()):
            complain(f"{finding.where}: {finding.text}")


def uninstall(output: Path | None, dry_run: bool) -> None:
    root = _root(output)
    with transaction.exclusive(root, dry_run):
        setup = ManagedSetup(root)
        setup.uninstall()
        apply_and_show(setup, dry_run, "There is no managed install here; nothing changed.")
    if setup.changes() and not dry_run and not output:
        say("Restart any agent that is running, because its old entries deny every call.")


def _root(output: Path | None) -> Path:
    return (output or Path(os.sep)).resolve()


def _show_next_steps(root: Path, output: Path | None) -> None:
    rows = [["First", f"put your rules in {root / CONFIG}."]]
    if output:
        rows.append(["Then", "on each machine, install Hookline in /opt/hookline, and copy these files to / as root."])
    else:
        rows.append(["Then", "restart any agent that is running, and run `hookline doctor` as one of the users."])
    say("\nNext steps:", bold=True)
    say_table(rows, "  ")
