"""`hookline list`."""

import json
from itertools import groupby
from typing import Any

import click

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.cli.options import json_option
from hookline.cli.output import complain, say, say_json, say_table, shorten
from hookline.cli.project import project_dir
from hookline.doctor.hook_list import HookList, ListedHook, load_hook_list
from hookline.doctor.loading import is_untrusted
from hookline.engine.sources import MANAGED

MAX_WIDTH = 70  # of the last column
_PLAIN_SOURCES = ("project", "project, off in .hookline/config.toml")


@click.command("list")
@click.option("--all", "each_rule", is_flag=True, help="Show each rule of a pack's groups on a line of its own.")
@json_option
def list_hooks(each_rule: bool, as_json: bool) -> None:
    """Show the project's hooks, in the order in which they run."""
    folder = project_dir()
    found = load_hook_list(folder)
    off = paths.is_off(folder)
    if as_json:
        say_json(_list_json(found, folder, off))
    elif found.hooks:
        _show_table(found.hooks, each_rule)
    elif not found.problems:
        say("There are no hooks yet. Put a script in .hookline/hooks/pre-tool/, or a rule in .hookline/config.toml.")
    if off:
        complain("Hookline is off in this project. Run `hookline on` to turn it back on.")
        if any(hook.name.startswith(MANAGED.prefix) for hook in found.hooks):
            complain("the managed hooks still run.")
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


def _show_table(hooks: list[ListedHook], each_rule: bool) -> None:
    rows = [["EVENT", "HOOK", "KIND", "STATE", "SOURCE", "MATCHES"], *_rows(hooks, each_rule)]
    if all(_source(hook) in _PLAIN_SOURCES for hook in hooks):  # the column would say nothing
        rows = [[*start, matches] for *start, _, matches in rows]
    say_table(rows)


def _rows(hooks: list[ListedHook], each_rule: bool) -> list[list[str]]:
    if each_rule:
        return list(map(_row, hooks))
    rows = []
    for group, neighbours in groupby(hooks, key=_group):
        if group:
            rows.append(_group_row(*group, list(neighbours)))
        else:
            rows += map(_row, neighbours)
    return rows


def _group(hook: ListedHook) -> tuple[str, str] | None:
    """The event and the name of the group, such as `safety.terraform`, if the hook is in one."""
    prefix, colon, name = hook.name.rpartition(":")
    pack, *parts = name.split(".")
    if hook.kind != "pack" or len(parts) < 2:
        return None
    return hook.event, f"{prefix}{colon}{pack}.{parts[0]}"


def _group_row(event: str, group: str, hooks: list[ListedHook]) -> list[str]:
    states = {hook.name.removeprefix(f"{group}."): _state(hook) for hook in hooks}
    source = _source(*hooks)
    if len(set(states.values())) == 1:
        rules = shorten(f"rules: {', '.join(states)}", MAX_WIDTH, "...")
        return [event, group, "pack", _state(hooks[0]), source, rules]
    names = [name if state == "on" else f"{name} ({state})" for name, state in states.items()]
    return [event, group, "pack", "mixed", source, f"rules: {', '.join(names)}"]


def _row(hook: ListedHook) -> list[str]:
    match = " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in hook.match.items())
    return [hook.event, hook.name, hook.kind, _state(hook), _source(hook), shorten(match, MAX_WIDTH, "...")]


def _source(*hooks: ListedHook) -> str:
    """Where the hooks of one row come from, and who has locked them or switched them off."""
    first = hooks[0]
    parts = [f"{first.source} ({first.policy})" if first.policy else first.source]
    if any(hook.locked for hook in hooks):
        parts.append("locked" if all(hook.locked for hook in hooks) else "partly locked")
    parts += dict.fromkeys(f"off in {hook.disabled_by}" for hook in hooks if hook.disabled_by)
    if any(hook.replaced_by for hook in hooks):
        parts.append("runs as the shared one")
    return ", ".join(parts)


def _state(hook: ListedHook) -> str:
    if not hook.enabled:
        return "off"
    if hook.mode == "audit":
        return "audit"
    if hook.background:
        return "background"
    return "on"
