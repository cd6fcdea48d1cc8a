"""Limits how many times the agent can run a command in one session."""

import os
from dataclasses import dataclass

from hookline import Event, Pack, Verdict, deny, hook, session_state


@dataclass
class Options:
    command: str = "terraform plan"
    limit: int = 5


def hooks(project_dir: str, options: Options) -> None:
    @hook("pre-tool", command=options.command)
    def limit(event: Event) -> Verdict | None:
        with session_state(event, "quota").edit() as state:
            state["used"] = state.get("used", 0) + 1
        if state["used"] > options.limit:
            return deny(f"`{options.command}` has run {options.limit} times.")
        return None


def checks(project_dir: str, options: Options) -> list[str]:
    if options.limit < 1:
        return ["limit is below 1, so the command can never run. Raise it."]
    return []


def commands() -> list:
    import click

    @click.command()
    def quota() -> None:
        """Say what the quota pack is for."""
        click.echo(__doc__)

    return [quota]


pack = Pack(
    hooks,
    Options,
    detect=lambda project_dir: os.path.exists(os.path.join(project_dir, "main.tf")),
    checks=checks,
    commands=commands,
)
