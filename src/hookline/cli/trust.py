"""`hookline trust`."""

import sys
from pathlib import Path

import click

from hookline.base.errors import HooklineError
from hookline.base.file_changes import FileChanges
from hookline.cli.options import json_option
from hookline.cli.output import say, say_json, say_table
from hookline.cli.project import project_dir
from hookline.policy import trust


@click.command("trust")
@click.option("--yes", is_flag=True, help="Trust the hooks without asking for confirmation.")
@click.option("--revoke", is_flag=True, help="Stop trusting this project.")
@click.option("--list", "show_list", is_flag=True, help="Show the trusted projects.")
@json_option
def trust_project(yes: bool, revoke: bool, show_list: bool, as_json: bool) -> None:
    """Review and trust this project's hooks. Your user-level install runs them only after that."""
    if show_list or as_json:
        _list_projects(as_json)
    elif revoke:
        _revoke(project_dir())
    else:
        _review(project_dir(), yes)


def _list_projects(as_json: bool) -> None:
    statuses = {folder: trust.status(folder, FileChanges()) for folder in trust.store().read()}
    if as_json:
        say_json([{"project": folder, "standing": status} for folder, status in statuses.items()])
    elif statuses:
        say_table([[status, folder] for folder, status in statuses.items()])
    else:
        say("No project is trusted.")


def _revoke(folder: str) -> None:
    with trust.store().edit() as trusted:
        was_trusted = trusted.pop(folder, None) is not None
    if was_trusted:
        say(f"{folder} is no longer trusted.")
    else:
        say(f"{folder} was not trusted; nothing changed.")


def _review(folder: str, yes: bool) -> None:
    current = trust.digests(folder, FileChanges())
    previous = trust.store().read().get(folder) or {}
    if "" in current:  # the mark that `digests` leaves when it stops at the limit
        raise HooklineError(
            f"this project's hook folders have more than {trust.MOST_FILES} files. Move out those that are not hooks."
        )
    if trust.are_same_hooks(previous, current):
        say("This project's hooks are already trusted." if current else "This project has no hooks to trust.")
        return
    _show_changes(Path(folder), current, previous)
    if not yes:
        _confirm()
    with trust.store().edit() as trusted:
        trusted[folder] = current
    say(f"{folder} is trusted until its hooks change.")


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise HooklineError("cannot ask you without a terminal. Read the files above, then run `hookline trust --yes`.")
    click.confirm("Allow these hooks to run on this machine, with your permissions?", abort=True)


def _show_changes(root: Path, current: trust.Digests, previous: trust.Digests) -> None:
    """Show the text of the files. To list the hooks in them, Hookline would have to run them."""
    for name in sorted(previous.keys() - current.keys()):
        say(f"== {name} (removed)", bold=True)
    for name, digest in current.items():
        if digest != previous.get(name) and not trust.is_own_launcher(name, digest):
            change = "changed" if name in previous else "new"
            say(f"== {name} ({change})", bold=True)
            _show_file(root / name)


def _show_file(file: Path) -> None:
    data = file.read_bytes() if file.is_file() else b""
    if b"\0" in data:
        say(f"    ({len(data):,} bytes, not text)")
        return
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip()
    say("    " + text.replace("\n", "\n    "))
