"""Parse the arguments of a `cxas` command the way cxas itself does."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from hookline.packs.cxas.direct_writes import PROGRAMS
from hookline.shell import Command, Unknown


class KnownFlags(NamedTuple):
    with_value: tuple[str, ...] = ()
    without_value: tuple[str, ...] = ()

    def full_name(self, given: str) -> str:
        """cxas accepts any prefix of a flag that is not ambiguous, such as `--t` for `--to`."""
        names = [name for name in (*self.with_value, *self.without_value, "--help") if name.startswith(given)]
        if len(names) == 1:
            return names[0]
        return given


LOCATION_FLAGS = ("--project-id", "--location")
GLOBAL_FLAGS = KnownFlags(("--oauth-token",), ("--no-input",))
SUBCOMMAND_FLAGS = {
    "push": KnownFlags(
        (
            "--app-dir",
            "--to",
            "--env-file",
            "--app-name",
            "--display-name",
            "--version-name",
            "--version-description",
            *LOCATION_FLAGS,
        ),
        ("--create-version", "--overwrite"),
    ),
    "ci-test": KnownFlags(("--app-dir", "--display-name", "--env-file", *LOCATION_FLAGS)),
    "pull": KnownFlags(("--target-dir", "--version-id", *LOCATION_FLAGS), ("--overwrite",)),
    "deployments": KnownFlags(("--app-resource-name", "--app-dir", "--live-deployment-resource-name", *LOCATION_FLAGS)),
}


class CxasArguments(NamedTuple):
    operands: list[str]  # the subcommand comes first
    flags: dict[str, str]  # by their full names; if a flag is repeated, its last value

    @property
    def action(self) -> str:
        """`push`, `pull` or another subcommand. Empty if the command only prints help."""
        if not self.operands or "--help" in self.flags:
            return ""
        if self.operands[:2] == ["deployments", "promote"] and "--app-dir" in self.flags:
            return "push"
        return self.operands[0]


def parse(command: Command) -> CxasArguments:
    args = CxasArguments([], {})
    known = GLOBAL_FLAGS
    words = iter(command.argv[1:])
    for word in words:
        if not word.startswith("-"):
            args.operands.append(word)
            known = SUBCOMMAND_FLAGS.get(args.operands[0], KnownFlags())
            continue
        if word == "-h":
            args.flags["--help"] = ""
            continue
        given, equals, value = word.partition("=")
        name = known.full_name(given)
        if equals:
            args.flags[name] = type(word)(value)  # the value of an Unknown word stays Unknown
        elif name in known.with_value:
            args.flags[name] = next(words, "")
        else:
            args.flags[name] = ""
    return args


def is_cxas(command: Command, action: str) -> bool:
    return command.program in PROGRAMS and parse(command).action == action


def folder_of_flag(command: Command, flag: str) -> Path | None:
    """The folder that a flag names, by default the command's working folder. None if it is not known."""
    value = parse(command).flags.get(flag, ".")
    if isinstance(value, Unknown):
        return None
    if not command.cwd and not os.path.isabs(value):
        return None
    return Path(command.cwd or "/", value).resolve()
