"""`hookline init` and `hookline uninstall`."""

from __future__ import annotations

import difflib
import os
from pathlib import Path

import click

from hookline import hosts
from hookline.base import paths
from hookline.cli.common import complain, say, say_table
from hookline.hosts.base import Host
from hookline.install import setup
from hookline.install.plan import Plan
from hookline.policy.discovery import find_root_to_set_up
from hookline.runtime import worker_pool

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
user_option = click.option("--user", is_flag=True, help="For you in every project, and not for this project.")


@click.command()
@click.option(
    "--host",
    "names",
    multiple=True,
    type=click.Choice(hosts.NAMES, case_sensitive=False),
    help="Register with this agent; repeat it for several. By default, with each that is found.",
)
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Turn this pack on; repeat it for several.")
@user_option
@dry_run_option
def init(names: tuple[str, ...], packs: tuple[str, ...], user: bool, dry_run: bool) -> None:
    """Set up .hookline/ in this project, and register it with the agents."""
    work = setup.Setup(Path.home().resolve() if user else project_root(), user)
    found = [hosts.load(name) for name in dict.fromkeys(names)] or setup.in_use(work.root)
    chosen = found or setup.every_host()
    work.install(chosen, packs)
    if not found:
        say("No agent was found on this machine, so Hookline registers with them all.")
    finish(work, dry_run, "Hookline is already set up; nothing changed.")
    if not dry_run:
        next_steps(chosen, user)
    for fault in work.faults:
        complain(fault)


@click.command()
@user_option
@dry_run_option
def uninstall(user: bool, dry_run: bool) -> None:
    """Remove what `init` added, and put back what it took out. Your own hooks and config stay."""
    work = setup.Setup(Path.home().resolve() if user else project_root(), user)
    work.uninstall()
    finish(work, dry_run, "Hookline is not set up here; nothing changed.")
    if not dry_run:
        worker_pool.stop(str(work.root))  # those of a user-level install, in any project, leave by themselves
        Path(paths.off_switch(str(work.root))).unlink(missing_ok=True)
        if work.plan.changes():
            say("Restart any agent that is running, as it may still have the old settings.")


def project_root() -> Path:
    return Path(find_root_to_set_up(os.getcwd()))


def finish(work: setup.Setup, dry_run: bool, if_nothing: str) -> None:
    if not dry_run:
        work.apply()
    if not work.plan.changes():
        say(if_nothing)
    elif dry_run:
        for name, old, new in work.plan.changes():
            lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), name, name, lineterm="")
            say("\n".join(lines))
    else:
        say(f"In {work.root}:", bold=True)
        say_table(_summary(work.plan), "  ")
    for remark in work.remarks:
        say(remark)
    if dry_run:
        say("This was a dry run; nothing changed.")


def next_steps(chosen: list[Host], user: bool) -> None:
    steps = [[host.title, host.settings.user_steps if user else host.settings.next_steps] for host in chosen]
    last = "run `hookline trust` in each project that has hooks of its own." if user else "commit the changed files."
    say("\nLeft for you to do:", bold=True)
    say_table([*(step for step in steps if step[1]), ["And", f"restart any agent that is running, and {last}"]], "  ")
    say("\nTry it: hookline fire pre-tool --shell 'git push --force'")


def _summary(plan: Plan) -> list[list[str]]:
    rows = []
    for name, old, new in plan.changes():
        target = os.path.realpath(plan.root / name)
        link = "" if target == os.path.normpath(plan.root / name) else f" (a link to {target})"
        rows.append(["created" if old is None else "removed" if new is None else "changed", name + link])
    return rows
