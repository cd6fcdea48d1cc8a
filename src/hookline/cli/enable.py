"""`hookline enable` and `hookline disable`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click
import tomlkit

from hookline import config
from hookline.cli.common import inspect, project_dir, say
from hookline.errors import HooklineError, suggest
from hookline.hooks.script_files import OFF
from hookline.install.plan import Plan
from hookline.project import Project, names_of
from hookline.watch import Watch


@click.command()
@click.argument("name")
def disable(name: str) -> None:
    """Switch off a hook, or a whole pack or handler file, in config.toml."""
    folder = project_dir()
    disabled = config.load(folder).get("disabled", [])
    if name not in disabled:
        _called(folder, name)
        _set_disabled(folder, name, True)
    say(f"{name} is disabled.")


@click.command()
@click.argument("name")
def enable(name: str) -> None:
    """Switch a hook back on."""
    folder = project_dir()
    disabled = config.load(folder).get("disabled", [])
    for hook in _called(folder, name, required=name not in disabled):
        if group := next((other for other in hook["names"] if other != name and other in disabled), None):
            raise HooklineError(f"all of {group} is disabled. Run `hookline enable {group}`.")
        if hook["file"].endswith(OFF) and not os.path.lexists(target := hook["file"].removesuffix(OFF)):
            os.rename(hook["file"], target)
    if name in disabled:
        _set_disabled(folder, name, False)
    say(f"{name} is enabled.")


def _called(folder: str, name: str, required: bool = True) -> list[dict[str, Any]]:
    def look(project: Project, watch: Watch) -> list[dict[str, Any]]:
        return [{"names": names_of(hook), "file": hook.file} for hook in project.hooks]

    hooks = inspect(folder, look)
    called = [hook for hook in hooks if name in hook["names"]]
    if required and not called:
        known = dict.fromkeys(each for hook in hooks for each in hook["names"])
        raise HooklineError(f'there is no hook "{name}". {suggest(name, known)}')
    return called


def _set_disabled(folder: str, name: str, off: bool) -> None:
    plan = Plan(Path(folder))
    old = plan.read(config.FILE) or ""
    bom = "\ufeff" if old.startswith("\ufeff") else ""
    document: Any = tomlkit.parse(old.removeprefix(bom).replace("\r\n", "\n"))
    if off:
        document.setdefault("disabled", tomlkit.array()).append(name)
    while not off and name in document["disabled"]:
        document["disabled"].remove(name)
    if not document["disabled"]:
        del document["disabled"]
    new = tomlkit.dumps(document)
    plan.write(config.FILE, bom + (new.replace("\n", "\r\n") if "\r\n" in old else new))
    plan.apply(keep=[])
