"""Carry the variables that a session-start script sets out of its process."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from hookline.base.errors import HooklineError
from hookline.base.process import Finished
from hookline.hooks.interpreters import interpreter
from hookline.model.verdict import SILENCE, Verdict, export, warn

# A shell's own book-keeping, and HOME, which Hookline finds its state by.
NOT_CARRIED = {"_", "PWD", "OLDPWD", "SHLVL", "HOME"}

# The script is sourced, so that its variables can be listed when it ends. A script may set an EXIT trap of its own
# in place of this one, so they are also listed at `exit` and after its last line.
_SOURCING = r"""
hookline_save() { command -p env -0 >"$HOOKLINE_ENV_FILE.all"; }
hookline_exit() { set -- "${1:-$?}"; hookline_save; \exit "$1"; }
[ -z "${BASH_VERSION-}" ] || shopt -s expand_aliases
alias exit=hookline_exit
trap hookline_save EXIT
. "$0"
hookline_exit
"""
# In the file, an `export` statement is shell text, and NAME=value is taken as it stands.
_LINE = r"""(?m)^export (?:[^'"\\\n]|\\.|'[^']*'|"(?:\\.|[^"\\])*")*|^(\w+)=(["']?)(.*)\2$"""


def capture(
    start: Callable[[list[str]], Finished], argv: list[str], shell_script: bool, env: dict[str, str]
) -> tuple[Finished, Verdict]:
    """Run the script through `start`, which uses `env`, and return also a verdict that holds what it exported."""
    with tempfile.TemporaryDirectory() as folder:
        appended, listed = Path(folder, "env.sh"), Path(folder, "env.sh.all")
        appended.touch()
        env["HOOKLINE_ENV_FILE"] = env["CLAUDE_ENV_FILE"] = str(appended)
        sourcing = ["-c", _SOURCING]
        *words, file = argv
        done = start([*words, *sourcing, file] if shell_script else argv)
        verdict = _changes(listed, env)
        if shell_script and not listed.exists() and b"export " in Path(file).read_bytes():
            verdict = warn(f"What {file} exports is lost, since it ends in `exec`. Append to $HOOKLINE_ENV_FILE.")
        if text := appended.read_text("utf-8-sig", "replace"):
            appended.write_text("set -e\n" + re.sub(_LINE, _as_shell, text), "utf-8")
            if (reading := start([*interpreter(str(appended)), *sourcing, str(appended)])).code:
                raise HooklineError(f"what it wrote to $HOOKLINE_ENV_FILE cannot be read: {reading.stderr.strip()}")
            verdict = verdict.merge(_changes(listed, env))
    return done, verdict


def _as_shell(line: re.Match[str]) -> str:
    return f"export {line[1]}={shlex.quote(line[3])}" if line[1] else line[0]


def _changes(listed: Path, before: dict[str, str]) -> Verdict:
    if not listed.exists():
        return SILENCE
    pairs = (os.fsdecode(entry).partition("=") for entry in listed.read_bytes().split(b"\0"))
    after = {name: value for name, _, value in pairs if name.isidentifier() and name not in NOT_CARRIED}
    changed = {name: value for name, value in after.items() if before.get(name) != value}
    return export(**changed) if changed else SILENCE
