"""`hookline list`."""

import json
from typing import Any

import click

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.cli.options import json_option
from hookline.cli.output import complain, say, say_json, say_table, shorten
from hookline.cli.project import project_dir
from hookline.doctor.hook_list import HookList, ListedHook, load_hook_list
from hookline.doctor.loading import is_untrusted


@click.command("list")
@json_option
def list_hooks(as_json: bool) -> None:
    """Show the project's hooks, in the order in which they run."""
    folder = project_dir()
    found = load_hook_list(folder)
    off = paths.is_off(folder)
    if as_json:
        say_json(_list_json(found, folder, off))
    elif found.hooks:
        say_table([["EVENT", "HOOK", "KIND", "STATE", "MATCHES"], *map(_row, found.hooks)])
    elif not found.problems:
        say("There are no hooks yet. Put a script in .hookline/hooks/pre-tool/, or a rule in .hookline/config.toml.")
    if off:
        complain("Hookline is off in this project. Run `hookline on` to turn it back on.")
    if is_untrusted(found.trust_status):
        complain("this project's hooks are not listed, because they are not trusted. Run `hookline trust` to see them.")
    for notice in found.notices:
        complain(notice)
    if found.problems:
        raise HooklineError("\n".join(found.problems))


def _list_json(found: HookList, folder: str, off: bool) -> dict[str, Any]:
    return {
        "project": folder,
        "standing": found.trust_status,
        "off": off,
        "log": paths.log(folder),
        "hooks": [hook._asdict() for hook in found.hooks],
        "problems": found.problems,
        "notices": found.notices,
    }


def _row(hook: ListedHook) -> list[str]:
    match = " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in hook.match.items())
    return [hook.event, hook.name, hook.kind, _state(hook), shorten(match, 70, "...")]


def _state(hook: ListedHook) -> str:
    if not hook.enabled:
        return "off"
    if hook.background:
        return "background"
    return "on"
