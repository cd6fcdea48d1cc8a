"""`hookline fire`."""

from __future__ import annotations

import os
import shlex
from typing import Any

import click

from hookline import hosts, testing
from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.cli.common import complain, inspect, json_option, project_dir, say, say_json, say_table
from hookline.engine.calls import call_hook
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.model.event import Event
from hookline.model.event_types import EVENTS, TOOL_EVENTS
from hookline.model.verdict import Verdict
from hookline.policy.project import Project
from hookline.shell import Unknown


@click.command()
@click.argument(
    "name",
    metavar="[EVENT]",
    required=False,
    shell_complete=lambda _, __, typed: [e for e in EVENTS if e.startswith(typed)],
)
@click.option("--shell", metavar="LINE", help="As if the agent ran this line. It is read, never executed.")
@click.option("--file", metavar="PATH", help="As if the agent wrote this file.")
@click.option("--content", metavar="TEXT", default="", help="What it writes there.")
@click.option("--read", metavar="PATH", help="As if the agent read this file.")
@click.option("--prompt", metavar="TEXT", default="", help="As if you had typed this.")
@click.option("--host", type=click.Choice(hosts.NAMES), default="claude", help="As if it came from this agent.")
@json_option
def fire(name: str | None, as_json: bool, **given: Any) -> None:
    """Run the hooks on a made-up event, with no agent. EVENT is pre-tool by default."""
    folder = project_dir()
    event = testing.event(
        name or ("pre-prompt" if given["prompt"] else "pre-tool"), project_dir=folder, cwd=os.getcwd(), **given
    )
    if event.name in TOOL_EVENTS and not event.tool_name:
        raise HooklineError(f"{event.name} is about a tool. Give --shell, --file or --read.")
    found = inspect(folder, lambda project, deadlines: _fire(event, project, deadlines))
    if as_json:
        say_json(found)
    else:
        _show(found)
    if os.path.exists(paths.off_switch(folder)):
        complain("Hookline is off in this project, so an agent would get none of this. `hookline on` ends that.")


def _fire(event: Event, project: Project, deadlines: Deadlines) -> dict[str, Any]:
    judgement = project.judge(event, Engine(deadlines))
    event, verdict = judgement.event, judgement.verdict
    judgement.steps += [call_hook(call, deadlines) for call in judgement.background]
    commands = [
        {"argv": each.argv, "cwd": each.cwd, "unknown": [word for word in each.argv if isinstance(word, Unknown)]}
        for each in event.commands
        if each.argv
    ]
    return {
        "event": event.name,
        "cwd": event.cwd,
        **_plain(verdict),
        "commands": commands,
        "unreadable": event.reading and event.reading.error,
        "paths": event.paths,
        "hooks": [
            {"name": step.hook, "ms": round(step.seconds * 1e3, 2), **_plain(step.verdict)} for step in judgement.steps
        ],
        "notices": [notice.text for notice in project.notices],
    }


def _plain(verdict: Verdict) -> dict[str, Any]:
    fields = verdict._asdict()
    changes = fields.pop("input_changes")
    return {**fields, "input": verdict.input or changes, "decision": verdict.decision or "pass"}


def _show(found: dict[str, Any]) -> None:
    if found["commands"] or found["unreadable"]:
        say("Commands found:", bold=True)
        for command in found["commands"]:
            words = [f"<{word}>" if word in command["unknown"] else shlex.quote(word) for word in command["argv"]]
            place = "" if command["cwd"] == found["cwd"] else f"  (in {command['cwd'] or 'an unknown folder'})"
            say(f"  {' '.join(words)}{place}")
        if found["unreadable"]:
            say(f"  and a part that could not be read: {found['unreadable']}")
    if found["hooks"]:
        say("Hooks that ran:", bold=True)
        say_table([[hook["name"], *row] for hook in found["hooks"] for row in _rows(hook)], "  ")
    say("Verdict:", bold=True)
    say_table([[found["decision"], ", ".join(found["by"]) or "no hook objects"]], "  ")
    for notice in found["notices"]:
        complain(notice)


def _rows(said: dict[str, Any]) -> list[list[str]]:
    rows = [[said["decision"], said["reason"]]] if said["decision"] != "pass" else []
    rows += [["context", text] for text in said["context"] if text not in said["warnings"]]
    rows += [["warn", text] for text in said["warnings"]]
    rows += [["rewrite", f"{key} = {value!r}"] for key, value in (said["input"] or {}).items()]
    rows += [["export", name] for name in said["env"] or ()]
    return rows or [["pass", ""]]
