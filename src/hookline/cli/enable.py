"""`hookline enable` and `hookline disable`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click

from hookline import config, places
from hookline.cli.common import inspect, project_dir, say
from hookline.errors import HooklineError, suggest
from hookline.hooks.script_files import OFF
from hookline.install import toml
from hookline.install.plan import Plan
from hookline.layer import USER_PREFIX, names_of
from hookline.project import Project
from hookline.watch import Watch


@click.command()
@click.argument("name")
def disable(name: str) -> None:
    """Switch off a hook, or a whole pack or handler file, in config.toml."""
    file, own_name = _config_of(name)
    if own_name not in config.load(file).get("disabled", []):
        _called(name)
        _set_disabled(file, own_name, True)
    say(f"{name} is disabled.")


@click.command()
@click.argument("name")
def enable(name: str) -> None:
    """Switch a hook back on."""
    file, own_name = _config_of(name)
    disabled = config.load(file).get("disabled", [])
    for hook in _called(name, required=own_name not in disabled):
        group = hook["names"][0]
        if group != name and group.removeprefix(USER_PREFIX) in disabled:
            raise HooklineError(f"all of {group} is disabled. Run `hookline enable {group}`.")
        if hook["file"].endswith(OFF) and not os.path.lexists(target := hook["file"].removesuffix(OFF)):
            os.rename(hook["file"], target)
    if own_name in disabled:
        _set_disabled(file, own_name, False)
    say(f"{name} is enabled.")


def _config_of(name: str) -> tuple[str, str]:
    """The config that has the say over a hook, and what the hook is called there."""
    if name.startswith(USER_PREFIX):
        return f"{places.user()}/config.toml", name.removeprefix(USER_PREFIX)
    return f"{project_dir()}/{config.FILE}", name


def _called(name: str, required: bool = True) -> list[dict[str, Any]]:
    def look(project: Project, watch: Watch) -> list[dict[str, Any]]:
        return [{"names": names_of(hook), "file": hook.file} for hook in project.hooks]

    hooks = inspect(project_dir(), look, "user" if name.startswith(USER_PREFIX) else None)
    called = [hook for hook in hooks if name in hook["names"]]
    if required and not called:
        known = dict.fromkeys(each for hook in hooks for each in hook["names"])
        raise HooklineError(f'there is no hook "{name}". {suggest(name, known)}')
    return called


def _set_disabled(file: str, name: str, off: bool) -> None:
    plan = Plan(Path("/"))
    plan.write(file, toml.with_disabled(plan.read(file) or "", name, off))
    plan.apply(keep=[])
