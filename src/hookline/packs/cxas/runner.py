"""Work out how to run cxas for a check: the same way as the agent's shell line, such as through `uv run`.

The checks run before the user has approved the line, so they must not run a program that only the line chose.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hookline import is_executable, project_state
from hookline.packs.cxas import Options
from hookline.packs.cxas.command_line import parse
from hookline.packs.cxas.direct_writes import scripts_around
from hookline.shell import Command, Inside, Unknown

# These wrappers affect when or how often a command runs, but not which cxas it is. The checks leave them out.
SKIPPED_WRAPPERS = {"xargs", "parallel", "find", "watch", "time", "timeout", "nohup", "setsid", "flock", "sudo", "doas"}
SKIPPED_WRAPPERS |= {"command", "exec", "builtin", "nice", "stdbuf"}
# The wrappers that a check may run before the user has approved the line.
LAUNCHERS = re.compile(r"env|uvx?|pipx|poetry|pipenv|pdm|hatch|pixi|conda|mamba|micromamba|python[\d.]*")
# The characters that show where an `Unknown` word has a part that was not expanded.
UNEXPANDED = "$`…"


class UntrustedProgram(Exception):
    """A check would have to run a program that the user has not approved."""


class Runner(NamedTuple):
    argv: list[str]  # the words before the subcommand
    cwd: str
    env: dict[str, str]
    untrusted_program: str = ""  # a program in `argv` that must not run until the user has approved the line

    def require_trusted(self) -> None:
        if self.untrusted_program:
            raise UntrustedProgram(
                f"This cannot be checked without running {self.untrusted_program}, which nobody has approved. "
                "Use a cxas that is on the PATH or in a virtualenv, or set `program` in [packs.cxas]."
            )


def default_runner(options: Options, folders: Sequence[str]) -> Runner:
    """The `program` option, or else the cxas in the .venv of one of `folders`, or else the one on the PATH."""
    argv = _split_program(options.get("program", "")) or [_venv_cxas(folders) or "cxas"]
    return Runner(argv, folders[0], dict(os.environ))


def runner_like(command: Command, line: Sequence[Command], options: Options, folders: Sequence[str]) -> Runner:
    """Run cxas the way `command` does. `line` has all the commands of the shell line."""
    if "program" not in options and _is_under_unknown_program(command):
        return default_runner(options, folders)._replace(untrusted_program="the program that starts cxas")
    if isinstance(command.argv[0], Unknown):
        return default_runner(options, folders)
    env = _environment(command)
    if "program" in options:
        runner = _configured_runner(options["program"], folders[0], env)
    else:
        runner = _runner_with_wrappers(command, line, folders[0], env)
        if runner.argv == ["cxas"] and not _find_program("cxas", runner.cwd, env):
            runner = _from_virtualenv(runner, command, line, folders)
    token = parse(command).flags.get("--oauth-token")
    if token and not isinstance(token, Unknown):
        return runner._replace(argv=[*runner.argv, "--oauth-token", token])
    return runner


def _is_under_unknown_program(command: Command) -> bool:
    """As in `some-tool cxas push`. That program may set credentials or a sandbox, so cxas must not run without it."""
    places = [step for step in command.via if isinstance(step, Inside)]
    return command.guessed and len(places) > len(scripts_around(command))


def remember(project_dir: str, runner: Runner) -> None:
    """Store how a line ran cxas, without its token and variables. Call this only after the line has run."""
    argv = runner.argv
    if "--oauth-token" in argv:
        argv = argv[: argv.index("--oauth-token")]
    argv = [word for word in argv if not re.match(r"\w+=", word)]
    with project_state(project_dir, "cxas").edit() as stored:
        stored.update(argv=argv, cwd=runner.cwd, path=runner.env.get("PATH", ""))


def default_or_remembered_runner(project_dir: str, options: Options, folders: Sequence[str]) -> Runner:
    """For when there is no cxas command to copy. If no cxas can be found, run it the way the last line did."""
    runner = default_runner(options, folders)
    stored = project_state(project_dir, "cxas").read()
    is_missing = runner.argv == ["cxas"] and not shutil.which("cxas")
    if is_missing and stored and os.path.isdir(stored["cwd"]):
        return Runner(stored["argv"], stored["cwd"], runner.env | {"PATH": stored["path"]})
    return runner


def _split_program(program: str) -> list[str]:
    return [os.path.expanduser(word) for word in shlex.split(program)]


def _venv_cxas(folders: Sequence[str]) -> str | None:
    for folder in folders:
        path = os.path.join(folder, ".venv", "bin", "cxas")
        if is_executable(path):
            return path
    return None


def _environment(command: Command) -> dict[str, str]:
    """Our own environment, plus the variables that the line sets. One whose value cannot be known is left out."""
    env = dict(os.environ)
    for name, value in command.env:
        if not isinstance(value, Unknown):
            env[name] = value
            continue
        expanded = os.path.expandvars(value)
        if expanded != value and set(expanded).isdisjoint(UNEXPANDED):
            env[name] = expanded
    venv = dict(command.env).get("VIRTUAL_ENV")
    if venv and not isinstance(venv, Unknown):  # the line has sourced the virtualenv's `activate`
        env["PATH"] = os.path.join(venv, "bin") + os.pathsep + env.get("PATH", "")
    return env


def _configured_runner(program: str, cwd: str, env: dict[str, str]) -> Runner:
    """A path in the config is trusted. A bare name is still checked, because the line may have changed the PATH."""
    argv = _split_program(program)
    if not argv or "/" in argv[0]:
        return Runner(argv, cwd, env)
    return Runner(argv, cwd, env, _path_if_untrusted(argv[0], cwd, env))


def _runner_with_wrappers(command: Command, line: Sequence[Command], default_cwd: str, env: dict[str, str]) -> Runner:
    argv = [command.argv[0]]
    cwd = command.cwd or default_cwd
    untrusted = _path_if_untrusted(argv[0], cwd, env)
    for wrapper, wrapper_command in _wrappers_from_inside(command, line):
        argv = [*wrapper, *argv]
        if wrapper_command:  # a wrapper may change the folder, as `uv --directory` does, so start where it started
            cwd = wrapper_command.cwd or default_cwd
        untrusted = untrusted or _wrapper_if_untrusted(wrapper[0], cwd, env)
    return Runner(argv, cwd, env, untrusted)


def _from_virtualenv(runner: Runner, command: Command, line: Sequence[Command], folders: Sequence[str]) -> Runner:
    """For a cxas that is not on the PATH. A script may look beside its own Python, or in the project's .venv."""
    scripts = scripts_around(command)
    for python in line:
        if python.script in scripts and "/" in python.argv[0]:
            program = os.path.join(python.cwd or runner.cwd, os.path.dirname(python.argv[0]), "cxas")
            return Runner([program], runner.cwd, runner.env, _path_if_untrusted(program, runner.cwd, runner.env))
    return runner._replace(argv=[_venv_cxas(folders) or "cxas"])


def _wrappers_from_inside(
    command: Command, line: Sequence[Command]
) -> Iterator[tuple[tuple[str, ...], Command | None]]:
    """The words of each wrapper that a check has to repeat, and the wrapper's own entry in the line's commands."""
    for depth, wrapper in reversed(list(enumerate(command.via))):
        if isinstance(wrapper, Inside) or os.path.basename(wrapper[0]) in SKIPPED_WRAPPERS:
            continue
        outer_wrappers = command.via[:depth]
        entries = (each for each in line if each.via == outer_wrappers and each.argv[: len(wrapper)] == wrapper)
        yield wrapper, next(entries, None)


def _wrapper_if_untrusted(program: str, cwd: str, env: dict[str, str]) -> str:
    if not LAUNCHERS.fullmatch(os.path.basename(program)):
        return program
    return _path_if_untrusted(program, cwd, env)


def _path_if_untrusted(program: str, cwd: str, env: dict[str, str]) -> str:
    """The program's path, if it is neither on the user's own PATH nor in a virtualenv. Otherwise empty."""
    found = _find_program(program, cwd, env)
    if not found:
        return ""
    path = os.path.normpath(found)
    folder = Path(path).parent
    users_folders = {Path(entry).resolve() for entry in os.get_exec_path() if os.path.isabs(entry)}
    if _is_venv_bin(folder) or folder.resolve() in users_folders:
        return ""
    return path


def _find_program(program: str, cwd: str, env: dict[str, str]) -> str | None:
    if "/" in program:
        return os.path.join(cwd, program)
    search_path = os.pathsep.join(os.path.join(cwd, entry) for entry in os.get_exec_path(env))
    return shutil.which(program, path=search_path)


def _is_venv_bin(folder: Path) -> bool:
    venv = folder.parent
    return folder.name == "bin" and (venv.name == ".venv" or (venv / "pyvenv.cfg").is_file())
