"""Read a `cxas` command as cxas itself does, and run cxas the way that command runs it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hookline.packs.cxas import Options, writes
from hookline.packs.deploy import running
from hookline.shell import Command, Inside, Unknown

_PLACE = ("--project-id", "--location")
# For each subcommand, the options that take a value and those that do not.
OPTIONS = {
    "": (("--oauth-token",), ("--no-input", "--help")),
    "push": (
        (
            "--app-dir",
            "--to",
            "--env-file",
            "--app-name",
            "--display-name",
            "--version-name",
            "--version-description",
            *_PLACE,
        ),
        ("--create-version", "--overwrite", "--help"),
    ),
    "ci-test": (("--app-dir", "--display-name", "--env-file", *_PLACE), ("--help",)),
    "pull": (("--target-dir", "--version-id", *_PLACE), ("--overwrite", "--help")),
    "deployments": (("--app-resource-name", "--app-dir", "--live-deployment-resource-name", *_PLACE), ("--help",)),
}
# Wrappers that have a part in when or how often the command runs, and none in which cxas it is.
NOT_REPEATED = {"xargs", "parallel", "find", "watch", "time", "timeout", "nohup", "setsid", "flock", "sudo", "doas"}
NOT_REPEATED |= {"command", "exec", "builtin", "nice", "stdbuf"}
# Wrappers that a check may run before the user has approved the line.
LAUNCHERS = re.compile(r"env|uvx?|pipx|poetry|pipenv|pdm|hatch|pixi|conda|mamba|micromamba|python[\d.]*")


class Line(NamedTuple):
    operands: list[str]  # the subcommand first
    flags: dict[str, str]  # by their full names; of a repeated one, the last

    @property
    def action(self) -> str:
        """push, pull or another subcommand; empty if it only asks for help."""
        action = self.operands[0] if self.operands and "--help" not in self.flags else ""
        return (
            "push"
            if self.operands[:2] == ["deployments", "promote"] and action and "--app-dir" in self.flags
            else action
        )


def parse(command: Command) -> Line:
    line = Line([], {})
    words = iter(command.argv[1:])
    for word in words:
        if not word.startswith("-"):
            line.operands.append(word)
            continue
        valued, plain = OPTIONS.get(line.operands[0] if line.operands else "", ((), ("--help",)))
        given, equals, value = ("--help" if word == "-h" else word).partition("=")
        names = [name for name in (*valued, *plain) if name.startswith(given)]  # any unique start will do
        name = names[0] if len(names) == 1 else given
        line.flags[name] = type(word)(value) if equals else next(words, "") if name in valued else ""
    return line


def does(command: Command, action: str) -> bool:
    return command.program in writes.PROGRAMS and parse(command).action == action


def folder(command: Command, flag: str) -> Path | None:
    """The folder that a flag names, by default the command's own; None if that cannot be known."""
    given = parse(command).flags.get(flag, ".")
    known = not isinstance(given, Unknown) and (command.cwd or given.startswith("/"))
    return Path(command.cwd or "/", given).resolve() if known else None


class Runner(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    stranger: str = ""  # a program in it that is the line's own choice, and must not run until the line is approved


def runner(
    options: Options, folders: Sequence[str], command: Command | None = None, line: Sequence[Command] = ()
) -> Runner:
    """With no command to go by, a virtualenv in one of `folders` is preferred to the PATH."""
    env = dict(os.environ)
    if command is None or isinstance(command.argv[0], Unknown):
        own = [path for folder in folders if os.access(path := f"{folder}/.venv/bin/cxas", os.X_OK)]
        return Runner(running.words(options.get("program", "")) or own[:1] or ["cxas"], folders[0], env)
    for name, value in command.env:
        if "$" not in (known := os.path.expandvars(value) if isinstance(value, Unknown) else value) or known is value:
            env[name] = known
    if venv := dict(command.env).get("VIRTUAL_ENV"):  # the line has sourced its `activate`
        env["PATH"] = f"{venv}/bin:{env.get('PATH', '')}"
    token = parse(command).flags.get("--oauth-token")
    globals_ = ["--oauth-token", token] if token and not isinstance(token, Unknown) else []
    if "program" in options:
        words = running.words(options["program"])
        looked_up = [word for word in words[:1] if "/" not in word]
        return Runner([*words, *globals_], folders[0], env, _stranger(looked_up, folders[0], env))
    words, cwd = [command.argv[0]], command.cwd
    stranger = _stranger(words, cwd or folders[0], env)
    for depth, step in reversed(list(enumerate(command.via))):
        if isinstance(step, Inside) or os.path.basename(step[0]) in NOT_REPEATED:
            continue
        words[:0] = step
        # A wrapper may change folder, as `uv --directory` does, so it has to start where it did.
        cwd = next(
            (each.cwd for each in line if each.via == command.via[:depth] and each.argv[: len(step)] == step), cwd
        )
        known_wrapper = LAUNCHERS.fullmatch(os.path.basename(step[0]))
        stranger = stranger or (_stranger(step[:1], cwd or folders[0], env) if known_wrapper else step[0])
    return Runner([*words, *globals_], cwd or folders[0], env, stranger)


def _stranger(programs: Sequence[str], cwd: str, env: dict[str, str]) -> str:
    """The first that is neither on the user's own PATH nor in a virtualenv."""
    own = {Path(each).resolve() for each in os.get_exec_path() if os.path.isabs(each)}
    path = os.pathsep.join(os.path.join(cwd, each) for each in os.get_exec_path(env))
    for program in programs:
        if found := os.path.join(cwd, program) if "/" in program else shutil.which(program, path=path):
            home = Path(os.path.normpath(found)).parent
            in_venv = home.name == "bin" and (home.parent.name == ".venv" or (home.parent / "pyvenv.cfg").is_file())
            if not in_venv and home.resolve() not in own:
                return os.path.normpath(found)
    return ""
