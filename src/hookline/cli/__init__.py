"""The `hookline` command. Each subcommand is a module, imported when it is used."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

import click

from hookline.base.errors import HooklineError
from hookline.base.version import __version__
from hookline.runtime import launch_script

# Each command, and the module and name where it is.
COMMANDS = {
    "init": "init:init",
    "uninstall": "init:uninstall",
    "list": "listing:listing",
    "fire": "fire:fire",
    "test": "test:test",
    "doctor": "doctor:doctor",
    "log": "log:log",
    "replay": "replay:replay",
    "report": "report:report",
    "enable": "enable:enable",
    "disable": "enable:disable",
    "on": "switch:on",
    "off": "switch:off",
    "approve": "approve:approve",
    "import": "adopt:import_hooks",
    "trust": "trust:trust_project",
    "worker": "worker:worker",
    "dispatch": "dispatch:dispatch",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *_from_packs()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return _from_packs().get(cmd_name)
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (HooklineError, OSError) as error:
            from hookline.cli.common import printable

            raise click.ClickException(printable(str(error))) from None


def _from_packs() -> dict[str, click.Command]:
    from hookline.hooks import packs

    return {str(command.name): command for name in packs.names() for command in packs.find(name).commands()}


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="hookline")
def cli() -> None:
    """Write a hook once, and it runs in every coding agent. Start with `hookline init` in your project."""


def main() -> None:
    launch_script.refresh()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    cli(prog_name="hookline")
