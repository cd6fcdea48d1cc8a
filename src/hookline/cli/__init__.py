"""The `hookline` command. Each subcommand has its own module, which is imported only when it is used."""

import sys
from functools import cache
from typing import Any

import click

from hookline.base.errors import HooklineError
from hookline.base.lazy import import_name, lazy
from hookline.base.version import __version__
from hookline.runtime import engines

# The module and function of each command, in the order in which --help lists them.
COMMANDS = {
    "init": "init:init",
    "uninstall": "uninstall:uninstall",
    "update": "update:update",
    "list": "list_hooks:list_hooks",
    "fire": "fire:fire",
    "test": "test:test",
    "doctor": "doctor:doctor",
    "log": "log:log",
    "replay": "replay:replay",
    "report": "report:report",
    "enable": "enable:enable",
    "disable": "disable:disable",
    "on": "on_off:on",
    "off": "on_off:off",
    "approve": "approve:approve",
    "import": "import_hooks:import_hooks",
    "trust": "trust:trust_project",
    "worker": "worker:worker",
    "dispatch": "dispatch:dispatch",
}

# `hookline dispatch` and `hookline --version` have to start quickly, and need none of these.
_printable = lazy("hookline.cli.output", "printable")
_complain = lazy("hookline.cli.output", "complain")
_ask_each_pack = lazy("hookline.hooks.packs", "ask_each")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *_pack_commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return _pack_commands().get(cmd_name)
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = import_name(f"{__name__}.{module}", name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """An expected error in any command is shown as a message, with no traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as in `hookline log | head`; click exits quietly
            raise
        except (HooklineError, OSError) as error:
            raise click.ClickException(_printable(str(error))) from None


@cache
def _pack_commands() -> dict[str, click.Command]:
    by_pack = _ask_each_pack(lambda pack: list(pack.commands()), _complain)
    return {str(command.name): command for commands in by_pack.values() for command in commands}


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="hookline")
def cli() -> None:
    """Write a hook once, and it runs in every coding agent. Start with `hookline init` in your project."""


def main() -> None:
    engines.announce()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    cli(prog_name="hookline", windows_expand_args=False)  # or click would expand the * and $NAME in a --shell line
