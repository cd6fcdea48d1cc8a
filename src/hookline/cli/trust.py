"""`hookline trust`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.cli.common import json_option, project_dir, say, say_json, say_table
from hookline.hosts.registration import LAUNCHER
from hookline.policy import trust


@click.command("trust")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--revoke", is_flag=True, help="Stop trusting this project.")
@click.option("--list", "listing", is_flag=True, help="Show the trusted projects.")
@json_option
def trust_project(yes: bool, revoke: bool, listing: bool, as_json: bool) -> None:
    """Look at this project's hooks, and let your user-level install run them."""
    if listing or as_json:
        found = [{"project": each, "standing": trust.status(each, FileChanges())} for each in trust.store().read()]
        if as_json:
            say_json(found)
        else:
            say_table([[each["standing"], each["project"]] for each in found] or [["No project is trusted."]])
        return
    folder = project_dir()
    if revoke:
        with trust.store().edit() as trusted:
            say(f"{folder} is no longer trusted." if trusted.pop(folder, None) is not None else "It was not trusted.")
        return
    now, before = trust.digests(folder, FileChanges()), trust.store().read().get(folder)
    if "" in now:
        raise HooklineError(f"there are more than {trust.MOST_FILES} files among this project's hooks.")
    if now == (before or {}):
        say("This project's hooks are trusted as they are." if now else "This project has no hooks to trust.")
        return
    _show(Path(folder), now, before or {})
    if not (yes or sys.stdin.isatty()):
        raise HooklineError("there is no terminal to ask in. Having read the above, run `hookline trust --yes`.")
    if not yes:
        click.confirm("Run these on this machine, as you?", abort=True)
    with trust.store().edit() as trusted:
        trusted[folder] = now
    say(f"{folder} is trusted, until its hooks change.")


def _show(root: Path, now: trust.Digests, before: trust.Digests) -> None:
    """The text itself, since loading it to list the hooks would run it."""
    for name in sorted(before.keys() - now.keys()):
        say(f"== {name} (removed)", bold=True)
    for name in [name for name in now if now[name] != before.get(name) and name != LAUNCHER]:
        say(f"== {name} ({'changed' if name in before else 'new'})", bold=True)
        data = (root / name).read_bytes() if (root / name).is_file() else b""
        text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip()
        say(f"    ({len(data):,} bytes, not text)" if b"\0" in data else "    " + text.replace("\n", "\n    "))
