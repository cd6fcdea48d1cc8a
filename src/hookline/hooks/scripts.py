"""Run a script hook, and turn its exit status into a verdict."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from hookline.base import process, system
from hookline.base.errors import HooklineError
from hookline.base.process import Finished
from hookline.hooks import script_input, script_replies
from hookline.hooks.interpreters import interpreter, is_shell
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict, deny, warn

DENY_STATUS = 2
_MOST_TRIES = 5


def run_script(file: str, scorpiox: bool, event: HookEvent) -> Verdict:
    env = script_input.scorpiox_environment(event) if scorpiox else script_input.environment(event)
    for _ in range(_MOST_TRIES):
        before = _time_and_size(file)
        words = interpreter(file)
        finished, exported = start([*words, file], event, script_input.payload(event), env, is_shell(words))
        # If the script was being saved as it started, the interpreter may have read it empty, and found no objection.
        if finished.code == DENY_STATUS or finished.stdout or _time_and_size(file) == before:
            break
    else:
        raise HooklineError("its file kept changing while it ran. Try again")
    stderr = finished.stderr.strip()
    shown = system.relative_path(file, event.project_dir)
    if finished.code == 0:
        verdict = script_replies.read(finished.stdout, event, script_replies.Speaker(shown, script_input.AGENT))
        if verdict.halt:  # as with halt() in a handler, the call that set it off does not run
            verdict = verdict.merge(deny(verdict.halt))
        return verdict.merge(warn(stderr)).merge(exported)
    if finished.code == DENY_STATUS and not _is_interpreter_error(stderr, file):
        return deny(stderr or finished.stdout.strip())
    raise failure(finished)


def _time_and_size(file: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size
    return None


def start(
    argv: list[str], event: HookEvent, payload: dict[str, Any], env: dict[str, str], is_shell_script: bool = False
) -> tuple[Finished, Verdict]:
    """Run a program in the folder `env["PWD"]`. Returns how it ended, and a verdict that holds what it exported."""
    stdin = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"

    def execute(argv: list[str]) -> Finished:
        return process.run(argv, cwd=env["PWD"], env=env, stdin=stdin, timeout=event.timeout)

    if not event.event_type.can_export:
        return execute(argv), SILENCE
    from hookline.hooks import exports  # it imports tempfile and pathlib, which are slow to import

    return exports.capture(execute, argv, is_shell_script, env)


def failure(finished: Finished) -> HooklineError:
    message = f"it exited with {finished.code}"
    if finished.code < 0:
        message = f"it was killed by signal {-finished.code}"
    output = finished.stderr.strip() or finished.stdout.strip()
    if output:
        message += f": {output[-2000:]}"
    if finished.code == process.NOT_FOUND_STATUS:
        return HooklineError(message, code="program-missing")
    return HooklineError(message)


def _is_interpreter_error(stderr: str, file: str) -> bool:
    """Shells, Python and argparse all exit with 2 on their own errors. As a denial, that would block every prompt."""
    last_line = stderr.rpartition("\n")[2]
    shell_syntax_error = bool(re.match(rf"{re.escape(file)}: ?(line )?\d+: ", last_line))
    python_file_missing = ": can't open file " in last_line
    argparse_error = stderr.startswith("usage: ") and ": error: " in last_line
    return shell_syntax_error or python_file_missing or argparse_error
