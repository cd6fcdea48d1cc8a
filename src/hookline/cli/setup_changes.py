"""Apply and show the changes that `init`, `import` and `uninstall` have planned."""

import difflib
import os

from hookline.cli.output import say, say_table
from hookline.hosts.base import Host
from hookline.install.plan import Plan
from hookline.install.setup import Setup


def apply_and_show(setup: Setup, dry_run: bool, if_unchanged: str) -> None:
    if not dry_run:
        setup.apply()
    if not setup.plan.changes():
        say(if_unchanged)
    elif dry_run:
        _show_diff(setup.plan)
    else:
        say(f"In {setup.root}:", bold=True)
        _show_files(setup.plan)
    for remark in setup.remarks:
        say(remark)
    if dry_run:
        say("This was a dry run; nothing changed.")


def show_next_steps(hosts: list[Host], user: bool) -> None:
    rows = []
    for host in hosts:
        steps = host.settings.user_steps if user else host.settings.next_steps
        if steps:
            rows.append([host.title, steps])
    last = "run `hookline trust` in each project that has its own hooks" if user else "commit the changed files"
    rows.append(["Then", f"restart any agent that is running, and {last}."])
    say("\nNext steps:", bold=True)
    say_table(rows, "  ")
    say("\nTry it: hookline fire pre-tool --shell 'git push --force'")


def _show_diff(plan: Plan) -> None:
    for name, old, new in plan.changes():
        lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), name, name, lineterm="")
        say("\n".join(lines))


def _show_files(plan: Plan) -> None:
    rows = []
    for name, old, new in plan.changes():
        shown = name
        target = os.path.realpath(plan.root / name)
        if target != os.path.normpath(plan.root / name):
            shown += f" (a link to {target})"
        rows.append([_action(old, new), shown])
    say_table(rows, "  ")


def _action(old: str | None, new: str | None) -> str:
    if old is None:
        return "created"
    if new is None:
        return "removed"
    return "changed"
