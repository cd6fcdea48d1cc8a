"""`hookline list`."""

from __future__ import annotations

import json
import os
from typing import Any

import click

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.cli.common import cautious_entry, complain, inspect, json_option, project_dir, say, say_json, say_table
from hookline.engine.deadlines import Deadlines
from hookline.model.event_types import EVENTS
from hookline.policy.project import Project


@click.command("list")
@json_option
def listing(as_json: bool) -> None:
    """Show the project's hooks, in the order in which they run."""
    folder = project_dir()
    found = inspect(folder, survey, cautious_entry())
    if as_json:
        say_json(found)
    elif found["hooks"]:
        say_table([["EVENT", "HOOK", "KIND", "STATE", "MATCHES"], *map(_row, found["hooks"])])
    elif not found["problems"]:
        say("No hooks yet. Put a script in .hookline/hooks/pre-tool/, or a rule in .hookline/config.toml.")
    if found["off"]:
        complain("Hookline is off in this project. `hookline on` ends that.")
    if found["standing"] in ("unknown", "changed"):
        complain("this project's own hooks are not listed, as they are not trusted. `hookline trust` shows them.")
    for notice in found["notices"]:
        complain(notice)
    if found["problems"]:
        raise HooklineError("\n".join(found["problems"]))


def survey(project: Project, deadlines: Deadlines) -> dict[str, Any]:
    hooks = [
        {
            "name": hook.name,
            "event": hook.event,
            "kind": hook.kind,
            "file": hook.file.removeprefix(f"{project.folder}/"),
            "enabled": hook.enabled,
            "match": dict(hook.matcher.keys),
            "timeout": hook.timeout,
            "on_failure": hook.on_failure,
            "background": hook.background,
        }
        for event in EVENTS
        for hook in project.hooks
        if hook.event == event and not hook.problem
    ]
    return {
        "project": project.folder,
        "standing": project.trust_status,
        "off": os.path.exists(paths.off_switch(project.folder)),
        "log": paths.log(project.folder),
        "hooks": hooks,
        "problems": project.problems(),
        "notices": [notice.text for notice in project.notices],
    }


def _row(hook: dict[str, Any]) -> list[str]:
    state = "off" if not hook["enabled"] else "background" if hook["background"] else "on"
    match = " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in hook["match"].items())
    return [hook["event"], hook["name"], hook["kind"], state, match if len(match) <= 70 else match[:67] + "..."]
