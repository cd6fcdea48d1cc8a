"""Run a script hook or an imported command, and turn its exit status into a verdict."""

import json
import os
import re
from contextlib import suppress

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
        saved_at = _saved_at(file)
        words = interpreter(file)
        finished, exported = _start([*words, file], event, env, is_shell(words))
        # If the script was being saved as it started, the interpreter may have read it empty, and found no objection.
        if finished.code == DENY_STATUS or finished.stdout or _saved_at(file) == saved_at:
            break
    else:
        raise HooklineError("its file kept changing while it ran. Try again")
    stderr = finished.stderr.strip()
    shown = system.relative_path(file, event.project_dir)
    if finished.code == 0:
        return script_replies.read(finished.stdout, event, shown).merge(warn(stderr)).merge(exported)
    if finished.code == DENY_STATUS and not _is_interpreter_error(stderr, file):
        return deny(stderr or finished.stdout.strip())
    raise _failure(finished)


def run_imported(name: str, command: str, event: HookEvent) -> Verdict:
    """The exit status means what it does in Claude Code, which honours a denial in the output after any status."""
    finished, exported = _start(system.shell_argv(command), event, script_input.environment(event), False)
    if finished.code == 0:
        return script_replies.read(finished.stdout, event, name).merge(exported)
    if finished.code == DENY_STATUS:
        return deny(finished.stderr.strip())
    with suppress(HooklineError):
        verdict = script_replies.read(finished.stdout, event, name)
        if verdict.decision == "deny":
            return verdict
    raise _failure(finished)


def _saved_at(file: str) -> int | None:
    with suppress(OSError):
        return os.stat(file).st_mtime_ns
    return None


def _start(argv: list[str], event: HookEvent, env: dict[str, str], is_shell_script: bool) -> tuple[Finished, Verdict]:
    """Run a program on the event. Returns how it ended, and a verdict that holds what it exported."""
    payload = json.dumps(script_input.payload(event), ensure_ascii=False, separators=(",", ":"))
    stdin = payload.encode(errors="replace") + b"\n"

    def execute(argv: list[str]) -> Finished:
        return process.run(argv, cwd=event.work_dir, env=env, stdin=stdin, timeout=event.timeout)

    if not event.event_type.can_export:
        return execute(argv), SILENCE
    from hookline.hooks import exports  # it imports tempfile and pathlib, which are slow to import

    return exports.capture(execute, argv, is_shell_script, env)


def _failure(finished: Finished) -> HooklineError:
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
