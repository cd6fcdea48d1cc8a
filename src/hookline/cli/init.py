"""`hookline init` and `hookline uninstall`."""

from __future__ import annotations

import difflib
import os
from pathlib import Path

import click

from hookline import git, hosts, places, project
from hookline.cli.common import complain, say, say_table
from hookline.errors import HooklineError
from hookline.install import setup
from hookline.install.plan import Plan
from hookline.runtime import slots

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command()
@click.option(
    "--host",
    "names",
    multiple=True,
    type=click.Choice([host.name for host in setup.registrable()], case_sensitive=False),
    help="Register with this agent; repeat it for several. By default, with each that is found.",
)
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Turn this pack on; repeat it for several.")
@dry_run_option
def init(names: tuple[str, ...], packs: tuple[str, ...], dry_run: bool) -> None:
    """Set up .hookline/ in this project, and register it with the agents."""
    root = _root()
    if root in (Path.home().resolve(), Path("/")):
        raise HooklineError(f"{root} is not a project: its settings apply to every folder. Run this in a project.")
    found = [hosts.load(name) for name in dict.fromkeys(names)] or setup.in_use(root)
    chosen = found or setup.registrable()
    work = setup.Setup(root)
    work.install(chosen, packs)
    if not found:
        say("No agent was found on this machine, so Hookline registers with them all.")
    _finish(work, dry_run, "Hookline is already set up; nothing changed.")
    if not dry_run:
        say("\nLeft for you to do:", bold=True)
        steps = [[host.title, host.settings.next_steps] for host in chosen if host.settings]
        say_table([*steps, ["Everyone", "restart an agent that is running, and commit the changed files."]], "  ")
        say("\nTry it: hookline fire pre-tool --shell 'git push --force'")
    for fault in work.faults:
        complain(fault)


@click.command()
@dry_run_option
def uninstall(dry_run: bool) -> None:
    """Remove what `init` added. Your own hooks and config stay."""
    root = _root()
    work = setup.Setup(root)
    work.uninstall()
    _finish(work, dry_run, "Hookline is not set up here; nothing changed.")
    if not dry_run:
        slots.stop(str(root))
        Path(places.off_switch(str(root))).unlink(missing_ok=True)
        if work.plan.changes():
            say("Restart any agent that is running here, as it may still have the old settings.")


def _root() -> Path:
    here = os.getcwd()
    top, found = git.top(here), project.find(here)
    if top == os.path.realpath(Path.home()):  # a repository of dotfiles
        top = None
    return Path(found if found and f"{found}/".startswith(f"{top or ''}/") else top or here)


def _finish(work: setup.Setup, dry_run: bool, if_nothing: str) -> None:
    if not dry_run:
        work.apply()
    if not work.plan.changes():
        say(if_nothing)
    elif dry_run:
        for name, old, new in work.plan.changes():
            lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), name, name, lineterm="")
            say("\n".join(lines))
        say("This was a dry run; nothing changed.")
    else:
        say(f"In {work.root}:", bold=True)
        say_table(_summary(work.plan), "  ")


def _summary(plan: Plan) -> list[list[str]]:
    rows = []
    for name, old, new in plan.changes():
        target = os.path.realpath(plan.root / name)
        link = "" if target == os.path.normpath(plan.root / name) else f" (a link to {target})"
        rows.append(["created" if old is None else "removed" if new is None else "changed", name + link])
    return rows
