"""Find out which variables a session-start script exports, or writes to $HOOKLINE_ENV_FILE."""

import codecs
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.process import Finished
from hookline.hooks.interpreters import interpreter
from hookline.model.verdict import SILENCE, Verdict, export, warn

Execute = Callable[[list[str]], Finished]  # runs an argv

# The shell sets most of these itself. HOME must not change, because Hookline's state is under it.
IGNORED_VARIABLES = {"_", "PWD", "OLDPWD", "SHLVL", "HOME", system.HOME_VARIABLE}

# For an `env` that lacks -0, as on older macOS. Python may set LC_CTYPE as it starts, so it is given the real value.
_LIST_IN_PYTHON = """
import os, sys
os.environ.pop("LC_CTYPE", None)
if sys.argv[1]:
    os.environ["LC_CTYPE"] = sys.argv[1]
sys.stdout.buffer.write(os.fsencode("".join(f"{name}={value}\\0" for name, value in os.environ.items())))
"""
_LIST = f'{shlex.join([sys.executable, "-IS", "-c", _LIST_IN_PYTHON])} "${{LC_CTYPE-}}"'
if not system.IS_WINDOWS:  # Git Bash's `env` would list the PATH in a form that no Windows program can read
    _LIST = f"command -p env -0 2>/dev/null || {_LIST}"

# Shell text that sources the script in $0, and lists its variables in a file when it ends. The script may replace
# the EXIT trap with its own, so they are also listed at `exit` and after its last line.
_SAVING = f'hookline_save() {{ {{ {_LIST}; }} >"$HOOKLINE_ENV_FILE.all"; }}'
_SOURCING = r"""
hookline_exit() { set -- "${1:-$?}"; hookline_save; \exit "$1"; }
[ -z "${BASH_VERSION-}" ] || shopt -s expand_aliases
alias exit=hookline_exit
trap hookline_save EXIT
. "$0"
hookline_exit
"""
# A statement in the file. One that starts with `export` is shell text, and may span lines. In NAME=value, the value
# is literal, apart from the quotes around it.
_STATEMENT = (
    r"""(?m)^export (?:[^'"\\\n]|\\.|'[^']*'|"(?:\\.|[^"\\])*")*"""
    r"""|^(?P<name>\w+)=(?P<quote>["']?)(?P<value>.*)(?P=quote)$"""
)


def capture(execute: Execute, argv: list[str], is_shell_script: bool, env: dict[str, str]) -> tuple[Finished, Verdict]:
    """Run a script, and also return a verdict with its exports. `env` must be the dict that `execute` uses."""
    with tempfile.TemporaryDirectory() as folder:
        env_file = Path(folder, "env.sh")
        listing = Path(folder, "env.sh.all")  # the name that _SAVING writes to
        env_file.touch()
        env["HOOKLINE_ENV_FILE"] = env["CLAUDE_ENV_FILE"] = str(env_file)
        if is_shell_script:
            finished = execute(_sourcing(argv))
            verdict = _exports_of_shell_script(argv[-1], listing, env)
        else:
            finished = execute(argv)
            verdict = SILENCE
        text = _read_env_file(env_file)
        if text and system.IS_WINDOWS and not is_shell_script:  # there may be no shell to source it
            verdict = _exports_without_shell(text)
        elif text:
            _source_env_file(execute, env_file, text)
            verdict = verdict.merge(_changed_variables(listing, env))
    return finished, verdict


def _read_env_file(env_file: Path) -> str:
    if env_file.read_bytes().startswith(codecs.BOM_UTF16_LE):  # as Windows PowerShell's >> writes it
        return env_file.read_text("utf-16", "replace")
    return env_file.read_text("utf-8-sig", "replace")


def _exports_without_shell(text: str) -> Verdict:
    values = {}
    for line in filter(str.strip, text.splitlines()):
        assignment = line.removeprefix("export ")
        statement = re.fullmatch(_STATEMENT, assignment.rstrip())
        needs_shell = assignment != line and re.search(r"[$`\\]", assignment)
        if statement and statement["name"] and not needs_shell:
            values[statement["name"]] = statement["value"]
        elif not line.startswith("#"):
            raise HooklineError(f"on Windows, a line in $HOOKLINE_ENV_FILE must be NAME=value, and not: {line}")
    return export(**{name: value for name, value in values.items() if name not in IGNORED_VARIABLES})


def _sourcing(argv: list[str]) -> list[str]:
    """Turn the argv that runs a shell script into one that sources it and lists its variables."""
    *shell, script = argv
    return [*shell, "-c", _SAVING + _SOURCING, script]


def _exports_of_shell_script(script: str, listing: Path, env: dict[str, str]) -> Verdict:
    if not listing.exists() and b"export " in Path(script).read_bytes():
        return warn(
            f"The variables that {script} exports are lost, because it ends in `exec`. "
            "Append them to $HOOKLINE_ENV_FILE instead."
        )
    return _changed_variables(listing, env)


def _source_env_file(execute: Execute, env_file: Path, text: str) -> None:
    env_file.write_text("set -e\n" + re.sub(_STATEMENT, _as_export, text), "utf-8", newline="\n")
    finished = execute(_sourcing([*interpreter(str(env_file)), str(env_file)]))
    if finished.code:
        raise HooklineError(f"what it wrote to $HOOKLINE_ENV_FILE cannot be read: {finished.stderr.strip()}")


def _as_export(statement: re.Match[str]) -> str:
    if statement["name"]:
        return f"export {statement['name']}={shlex.quote(statement['value'])}"
    return statement[0]


def _changed_variables(listing: Path, before: dict[str, str]) -> Verdict:
    if not listing.exists():
        return SILENCE
    entries = listing.read_bytes()
    if not entries:
        raise HooklineError("its variables could not be listed, so what it exported is lost")
    changed = {}
    for entry in entries.split(b"\0"):
        name, _, value = os.fsdecode(entry).partition("=")
        if name.isidentifier() and name not in IGNORED_VARIABLES and before.get(name) != value:
            changed[name] = value
    if not changed:
        return SILENCE
    return export(**changed)
