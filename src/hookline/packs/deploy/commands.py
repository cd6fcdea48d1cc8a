"""`hookline deploy`."""

from __future__ import annotations

import difflib
import json
import os
from typing import Any

import click

from hookline import HooklineError, pack_options, printable, project_dir, work_dir
from hookline.packs.deploy import generic, guards, trees
from hookline.packs.deploy.compare import compare
from hookline.packs.deploy.record import Site, opened
from hookline.packs.deploy.sync import sync as run_sync

STATES = {
    "drifted": f"changed on the platform; `{guards.SYNC}` merges it in",
    "conflicts": f"changed on both sides; settle it with `{guards.SYNC} --keep local|platform`",
    "doubtful": "differs, and there is no record of which side changed; settle it in the same way",
    "undone": "has lost a change that was synced earlier; settle it in the same way",
    "edited": "edited here, and not pushed yet",
}
only_option = click.option("--only", metavar="NAME", help="Only the guard or app of this name.")


@click.group()
def deploy() -> None:
    """Compare a deployed folder with the platform, and merge the platform's changes in."""


@deploy.command()
@only_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(only: str | None, as_json: bool) -> None:
    """Show what has changed on each side. Exits with 1 if a push would be held."""
    found = [_status(site) for site in _sites(only)]
    if as_json:
        click.echo(json.dumps(found, indent=2))
    for each in () if as_json else found:
        click.secho(printable(f"{each['name']}: {each['folder']} against {each['target']}"), bold=True)
        for state, text in STATES.items():
            for path in each[state]:
                click.secho(printable(f"{path}: {text}"), fg=None if state == "edited" else "yellow")
                for line in each["diffs"][path]:
                    click.secho(printable(f"    {line}"), fg={"+": "green", "-": "red"}.get(line[:1]))
        if not each["diffs"]:
            click.echo("In sync.")
    raise SystemExit(any(each[state] for each in found for state in STATES if state != "edited"))


@deploy.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--keep", type=click.Choice(["local", "platform"]), help="Settle these files, or all, for this side.")
@only_option
def sync(files: tuple[str, ...], keep: str | None, only: str | None) -> None:
    """Merge the platform's changes into the local files. Exits with 1 if a conflict is left."""
    if files and not keep:
        raise HooklineError("files go with --keep local or --keep platform.")
    sites, unsettled = _sites(only), False
    for site in sites:
        paths = [path for file in files if (path := _within(site, file, alone=len(sites) == 1))]
        outcome = run_sync(site, keep=keep if paths or not files else None, paths=paths)
        lines = [*guards.summary(site, outcome), *site.after_sync()]
        click.echo(printable("\n".join(lines) or f"{site.name} has all of the platform's changes."))
        unsettled = unsettled or bool(outcome.unsettled)
    raise SystemExit(unsettled)


def _within(site: Site, file: str, alone: bool) -> str | None:
    """A file may be named from here, from the project's root, or from the deployed folder."""
    for start in os.getcwd(), site.project_dir:
        if (path := os.path.realpath(os.path.join(start, file))).startswith(f"{site.folder}/"):
            return path.removeprefix(f"{site.folder}/")
    return file if alone or os.path.exists(f"{site.folder}/{file}") else None


def _sites(only: str | None) -> list[Site]:
    root = project_dir()
    here = work_dir(root, os.getcwd())
    tables = (pack_options(root, "deploy") or {}).get("guards", ())
    sites = [generic.site(table, root, here) for table in tables if "pull" in table]
    if (options := pack_options(root, "cxas")) is not None:
        from hookline.packs.cxas.apps import sites as cxas_sites

        sites += cxas_sites(root, here, options)
    if not sites:
        raise HooklineError(
            "nothing is deployed from here. It takes a [[deploy]] with `pull`, or the cxas pack and an app."
        )
    if not (chosen := [site for site in sites if only in (None, site.name)]):
        raise HooklineError(f'there is no "{only}". Choose from: {", ".join(site.name for site in sites)}.')
    return chosen


def _status(site: Site) -> dict[str, Any]:
    with opened(site) as record:
        platform, local = site.export(), trees.read(site.folder, site.scope)
        found = compare(site, record, local, platform)._asdict()
    found |= {
        "conflicts": list(record.conflicts),
        "drifted": [p for p in found["drifted"] if p not in record.conflicts],
    }
    diffs = {path: _diff(path, platform, "platform", local, "local") for paths in found.values() for path in paths}
    diffs |= {path: _diff(path, record.base or {}, "last seen", platform, "platform") for path in found["drifted"]}
    return {"name": site.name, "folder": os.path.relpath(site.folder), "target": site.target, **found, "diffs": diffs}


def _diff(path: str, old: trees.Tree, old_name: str, new: trees.Tree, new_name: str) -> list[str]:
    texts = [trees.canonical(path, tree.get(path, b"")) for tree in (old, new)]
    if any(b"\0" in text for text in texts):
        return ["(not text)"]
    names = [name + " (no such file)" * (path not in tree) for name, tree in ((old_name, old), (new_name, new))]
    before, after = (text.decode(errors="replace").splitlines() for text in texts)
    return list(difflib.unified_diff(before, after, names[0], names[1], lineterm=""))
