"""`hookline deploy status` and `hookline deploy sync`."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import click

from hookline import (
    HooklineError,
    is_inside,
    json_option,
    lazy,
    pack_options,
    project_dir,
    relative_path,
    say,
    say_json,
    with_slashes,
    work_dir,
)
from hookline.packs.deploy import handlers, messages, trees
from hookline.packs.deploy.compare import compare
from hookline.packs.deploy.record import Site, open_record
from hookline.packs.deploy.sync import Side, sync_site

# The packs that deploy something, each with the function that lists its sites. The cxas pack is built on this one, so
# it is only named here, and loaded if it is on.
SITE_SOURCES = {
    "deploy": handlers.sites_for_cli,
    "cxas": lazy("hookline.packs.cxas.sites", "sites_for_cli"),
}

_CHOOSE_A_SIDE = f"choose a side with `{messages.SYNC_COMMAND} --keep local|platform`"
# The keys are also those of `status --json`. A file in any state but "edited" stops a push.
STATES = {
    "drifted": f"changed on the platform; `{messages.SYNC_COMMAND}` merges the change",
    "conflicts": f"changed both here and on the platform; {_CHOOSE_A_SIDE}",
    "doubtful": f"differs, and there is no record of which side changed; {_CHOOSE_A_SIDE}",
    "undone": f"has lost a change that was synced earlier; {_CHOOSE_A_SIDE}",
    "edited": "edited here, and not pushed yet",
}
DIFF_COLOURS = {"+": "green", "-": "red"}

only_option = click.option("--only", metavar="NAME", help="Use only the [[deploy]] table or cxas app with this name.")


class Status(NamedTuple):
    site: Site
    paths: dict[str, list[str]]  # the files in each of STATES
    diffs: dict[str, list[str]]  # the lines of each file's diff

    @property
    def folder(self) -> str:
        return os.path.relpath(self.site.folder)

    @property
    def stops_a_push(self) -> bool:
        return any(paths for state, paths in self.paths.items() if state != "edited")

    def as_json(self) -> dict[str, Any]:
        site = self.site
        return {"name": site.name, "folder": self.folder, "target": site.target, **self.paths, "diffs": self.diffs}


def commands() -> list[click.Command]:
    return [deploy]


@click.group()
def deploy() -> None:
    """Compare a folder with what is deployed, and merge changes."""


@deploy.command()
@only_option
@json_option
def status(only: str | None, as_json: bool) -> None:
    """Show what changed locally and on the platform.

    The exit code is 1 if a push would be denied or would need your approval.
    """
    statuses = [_status(site) for site in _sites(only)]
    if as_json:
        say_json([each.as_json() for each in statuses])
    else:
        for each in statuses:
            _print_status(each)
    if any(each.stops_a_push for each in statuses):
        raise SystemExit(1)


@deploy.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--keep",
    type=click.Choice(["local", "platform"]),
    help="Resolve conflicts by keeping this side: in the given files, or in all files if none is given.",
)
@only_option
def sync(files: tuple[str, ...], keep: Side | None, only: str | None) -> None:
    """Merge the platform's changes into the local files.

    The exit code is 1 if a conflict remains.
    """
    if files and not keep:
        raise HooklineError("when you name files, also give --keep local or --keep platform.")
    sites = _sites(only)
    conflicts_remain = False
    for site in sites:
        paths = _paths_in_site(site, files, is_only_site=len(sites) == 1)
        side = keep
        if files and not paths:  # the files belong to another site
            side = None
        result = sync_site(site, keep=side, paths=paths)
        lines = [*messages.sync_summary(site, result), *site.after_sync()]
        say("\n".join(lines) or f"{site.name} has all of the platform's changes.")
        if result.unresolved:
            conflicts_remain = True
    if conflicts_remain:
        raise SystemExit(1)


def _sites(only: str | None) -> list[Site]:
    root = project_dir()
    checkout = work_dir(root, os.getcwd())
    sites: list[Site] = []
    for pack, list_sites in SITE_SOURCES.items():
        options = pack_options(root, pack)
        if options is not None:
            sites += list_sites(root, checkout, options)
    if not sites:
        raise HooklineError(
            "nothing is deployed from this project. Add a [[deploy]] table with `pull` to the config, "
            "or turn on the cxas pack in a project that has an app."
        )
    if only is None:
        return sites
    chosen = [site for site in sites if site.name == only]
    if not chosen:
        raise HooklineError(f'there is no "{only}". Choose from: {", ".join(site.name for site in sites)}.')
    return chosen


def _paths_in_site(site: Site, files: Sequence[str], is_only_site: bool) -> list[str]:
    paths = [_path_in_site(site, file, is_only_site) for file in files]
    return [path for path in paths if path]


def _path_in_site(site: Site, file: str, is_only_site: bool) -> str | None:
    """The user may give a path relative to the current folder, to the project, or to the deployed folder."""
    for start in os.getcwd(), site.project_dir:
        path = os.path.realpath(os.path.join(start, file))
        if path != site.folder and is_inside(path, site.folder):
            return with_slashes(relative_path(path, site.folder))
    if is_only_site or os.path.exists(os.path.join(site.folder, file.lstrip("/"))):
        return file
    return None


def _status(site: Site) -> Status:
    with open_record(site) as record:
        platform = site.export()
        local = site.read_local()
        comparison = compare(site, record, local, platform)
    paths = {
        "drifted": [path for path in comparison.drifted if path not in record.conflicts],
        "doubtful": comparison.doubtful,
        "undone": comparison.undone,
        "edited": comparison.edited,
        "conflicts": list(record.conflicts),
    }
    diffs = {}
    for state, state_paths in paths.items():
        for path in state_paths:
            if state == "drifted":
                diffs[path] = _diff(path, record.base, "last seen", platform, "platform")
            elif path not in diffs:
                diffs[path] = _diff(path, platform, "platform", local, "local")
    return Status(site, paths, diffs)


def _diff(path: str, old: trees.Tree, old_label: str, new: trees.Tree, new_label: str) -> list[str]:
    old_data = trees.canonical(path, old.get(path, b""))
    new_data = trees.canonical(path, new.get(path, b""))
    if trees.is_binary(old_data) or trees.is_binary(new_data):
        return ["(not text)"]
    if path not in old:
        old_label += " (no such file)"
    if path not in new:
        new_label += " (no such file)"
    old_lines = old_data.decode(errors="replace").splitlines()
    new_lines = new_data.decode(errors="replace").splitlines()
    return list(difflib.unified_diff(old_lines, new_lines, old_label, new_label, lineterm=""))


def _print_status(status: Status) -> None:
    say(f"{status.site.name}: {status.folder} compared with {status.site.target}", bold=True)
    for state, description in STATES.items():
        colour = None if state == "edited" else "yellow"
        for path in status.paths[state]:
            say(f"{path}: {description}", fg=colour)
            for line in status.diffs[path]:
                say(f"    {line}", fg=DIFF_COLOURS.get(line[:1]))
    if not status.diffs:
        say("In sync.")
