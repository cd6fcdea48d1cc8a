"""The cxas commands of a shell line, including those in the scripts that it runs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hookline import Event, Verdict, ask
from hookline.packs.cxas import SKILL, projects
from hookline.packs.cxas.command_line import CxasArguments, is_cxas, parse
from hookline.packs.cxas.direct_writes import all_commands, scripts_around
from hookline.packs.cxas.runner import UNEXPANDED
from hookline.shell import Command

# These scripts of SCRAPI's skill take the app and its folder from the active project's gecx-config.json.
SCRIPTS_FOR_ACTIVE_PROJECT = ("gate-check.py", "configure.py")
SETUP_SCRIPT = "setup-project.py"  # this one pulls into a folder that its arguments name, under the workspace


class Call(NamedTuple):
    command: Command
    """With the values filled in that one of SCRAPI's scripts would give it."""
    place: Command
    """The entry of `event.commands` that shows when it runs."""
    is_from_skill: bool = False

    def soften(self, verdict: Verdict | None) -> Verdict | None:
        """Turn a denial into an ask if the command may not run at all."""
        if verdict is None or verdict.decision != "deny" or not self.command.guessed:
            return verdict
        return ask(f"This line may run `cxas {parse(self.command).action}`. {verdict.reason}")


def calls_in(event: Event, action: str) -> list[Call]:
    """The commands that run `cxas ACTION`. One that a script only may run is left out if it is listed already."""
    calls: list[Call] = []
    found = [(command, place) for command, place in all_commands(event) if is_cxas(command, action)]
    for command, place in sorted(found, key=lambda each: each[0].guessed):
        script = _skill_script(command, event.commands)
        filled = _as_the_skill_runs_it(command, script, event.work_dir) if script else command
        if filled and not (filled.guessed and any(_is_same(filled, call.command) for call in calls)):
            calls.append(Call(filled, place, is_from_skill=bool(script)))
    return calls


def _is_same(one: Command, other: Command) -> bool:
    return (one.argv, one.cwd) == (other.argv, other.cwd)


def _skill_script(command: Command, line: Sequence[Command]) -> str:
    """The name of the script of SCRAPI's skill that the command is in, or empty."""
    scripts = scripts_around(command)
    if not scripts:
        return ""
    script = Path(_folder_of_script(scripts[-1], line), scripts[-1]).resolve()
    is_in_skill = script.parent.parent.name == os.path.basename(SKILL)
    if is_in_skill and script.name in (*SCRIPTS_FOR_ACTIVE_PROJECT, SETUP_SCRIPT):
        return script.name
    return ""


def _folder_of_script(word: str, line: Sequence[Command]) -> str:
    """The folder in which the line names this script."""
    return next((command.cwd or "" for command in line if word in command.argv), "")


def _as_the_skill_runs_it(command: Command, script: str, workspace: str) -> Command | None:
    """None if the script would stop before it, because no app has been deployed."""
    args = parse(command)
    if script == SETUP_SCRIPT:
        return _pull_under(workspace, command, args)
    project = projects.find_as_the_skill_does(workspace, command.cwd, os.environ | dict(command.env))
    if not project or not project.resource:
        return None
    if args.action == "push":
        return command._replace(argv=("cxas", "push", "--to", project.resource, "--app-dir", str(project.app_dir)))
    return command._replace(argv=("cxas", "pull", project.resource, "--target-dir", str(project.app_dir)))


def _pull_under(workspace: str, command: Command, args: CxasArguments) -> Command:
    """The folder is WORKSPACE/NAME/cxas_app, and the script finds the workspace in a way that cannot be followed."""
    folder = Path(args.flags.get("--target-dir", ""))
    if not set(folder.parent.name).isdisjoint(UNEXPANDED):
        return command
    target = os.path.join(workspace, folder.parent.name, folder.name)
    return command._replace(argv=("cxas", *args.operands, "--target-dir", target), cwd=workspace)
