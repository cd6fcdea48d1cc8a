"""Apply and show the changes that `init`, `import` and `uninstall` have planned."""

import difflib
import os

from hookline import hosts
from hookline.cli.output import say, say_table
from hookline.hosts.base import Host
from hookline.install.agents import MOST_USED, most_used
from hookline.install.managed import ManagedSetup
from hookline.install.setup import Setup


def hosts_when_none_is_found(user: bool) -> list[Host]:
    """The agents to register with, after telling the user how to add the others."""
    chosen = most_used()
    titles = ", ".join(host.title for host in chosen)
    others = ", ".join(name for name in hosts.NAMES if name not in MOST_USED)
    command = "hookline init --user" if user else "hookline init"
    say(f"No agent was found on this machine, so Hookline registers with the most used: {titles}.")
    say(f"To add another, run `{command} --host NAME`. The names are: {others}.")
    return chosen


def apply_and_show(setup: Setup | ManagedSetup, dry_run: bool, if_unchanged: str) -> None:
    if not dry_run:
        setup.apply()
    if not setup.changes():
        say(if_unchanged)
    elif dry_run:
        _show_diff(setup)
    else:
        say(f"In {setup.root}:", bold=True)
        _show_files(setup)
    for remark in setup.remarks:
        say(remark)
    if dry_run:
        say("This was a dry run; nothing changed.")


def show_next_steps(setup: Setup, chosen: list[Host]) -> None:
    user = setup.user
    if setup.updated:
        titles = ", ".join(host.title for host in setup.updated)
        say(f"\nHookline's entries for {titles} have changed.", bold=True)
        say("An agent that has you review its hooks skips them until you, and each teammate, approve the hooks again.")
    rows = []
    for host in [*chosen, *(host for host in setup.updated if host not in chosen)]:
        steps = host.settings.user_steps if user else host.settings.next_steps
        if steps:
            rows.append([host.title, steps])
    last = "run `hookline trust` in each project that has its own hooks" if user else "commit the changed files"
    rows.append(["Then", f"restart any agent that is running, and {last}."])
    say("\nNext steps:", bold=True)
    say_table(rows, "  ")
    say("\nTry it: hookline fire pre-tool --shell 'git push --force'")


def _show_diff(setup: Setup | ManagedSetup) -> None:
    for name, old, new in setup.changes():
        lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), name, name, lineterm="")
        say("\n".join(lines))


def _show_files(setup: Setup | ManagedSetup) -> None:
    rows = []
    for name, old, new in setup.changes():
        shown = name
        target = os.path.realpath(setup.root / name)
        if target != os.path.normpath(setup.root / name):
            shown += f" (a link to {target})"
        rows.append([_action(old, new), shown])
    say_table(rows, "  ")


def _action(old: str | None, new: str | None) -> str:
    if old is None:
        return "created"
    if new is None:
        return "removed"
    return "changed"
