"""Run another program with a timeout and a limit on its output."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from hookline.base import system
from hookline.base.errors import HooklineError

OUTPUT_LIMIT = 8 << 20
NOT_FOUND_STATUS = 127  # how a shell, or `env`, says that a program is not installed

# Seconds between two checks on whether the program has ended.
_SHORTEST_POLL = 0.00002
_LONGEST_POLL = 0.02


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str


def run(
    argv: Sequence[str], *, cwd: str, timeout: float, env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> Finished:
    """Run `argv` in a process group of its own. If it times out, the whole group is killed.

    This waits for the program, not for its pipes to close: a child that it leaves in the background holds those.
    """
    system.reset_child_signal()
    try:
        child = system.start_program(argv, cwd, env, stdin)
    except OSError as error:
        message = f"could not start {error.filename or argv[0]}: {error.strerror}"
        if isinstance(error, FileNotFoundError) and error.filename == argv[0]:
            raise HooklineError(message, code="program-missing") from None
        raise HooklineError(message) from None
    system.running_programs.add(child.pid)
    with child:
        try:
            stdout, stderr = _communicate(child, stdin, timeout)
        except BaseException:
            system.kill_group(child.pid)
            raise
        finally:
            system.running_programs.discard(child.pid)
    return Finished(child.returncode, stdout.decode("utf-8-sig", "replace"), stderr.decode("utf-8", "replace"))


def _communicate(child: subprocess.Popen[bytes], stdin: bytes, timeout: float) -> tuple[bytearray, bytearray]:
    """Feed the program and collect its standard output and standard error, until it ends."""
    assert child.stdout
    deadline = time.monotonic() + timeout
    stdout, stderr = bytearray(), bytearray()
    open_outputs = {child.stdout.fileno(): stdout}
    if child.stderr:
        open_outputs[child.stderr.fileno()] = stderr
    open_inputs = [child.stdin.fileno()] if child.stdin else []
    unsent = memoryview(stdin)
    exit_poll = _SHORTEST_POLL
    while True:
        ended = _has_ended(child)
        if ended:
            wait = 0.0  # only read what it has left in the pipes
        elif open_outputs:
            wait = _LONGEST_POLL
        else:  # both pipes are closed, so the exit is nearly always microseconds away
            exit_poll = min(exit_poll * 2, _LONGEST_POLL)
            wait = exit_poll
        readable, writable = system.wait_for_pipes(list(open_outputs), open_inputs, wait)

        for fd in readable:
            chunk = os.read(fd, 1 << 20)
            if chunk:
                open_outputs[fd].extend(chunk)
            else:
                del open_outputs[fd]
        if writable and child.stdin:
            unsent = _send_some(child.stdin, unsent)
            if not unsent:
                open_inputs.clear()
                child.stdin.close()

        if len(stdout) + len(stderr) > OUTPUT_LIMIT:
            raise HooklineError(f"it wrote more than {OUTPUT_LIMIT >> 20} MiB of output, and was stopped")
        if ended:
            return stdout, stderr
        if time.monotonic() > deadline:
            raise HooklineError(f"it timed out after {timeout:g} s, and was stopped")


def _has_ended(child: subprocess.Popen[bytes]) -> bool:
    """An exit status that has been lost must not be taken for 0, and so a denial for no objection."""
    try:
        child.returncode = system.poll_program(child)
    except ChildProcessError:
        raise HooklineError("its exit status was lost, because a handler ignores or waits for all children") from None
    return child.returncode is not None


def _send_some(pipe: IO[bytes], data: memoryview) -> memoryview:
    """Write as much as the pipe takes without blocking, and return the rest."""
    try:
        sent = pipe.write(data) or 0
    except BrokenPipeError:  # a script need not read its input
        sent = len(data)
    return data[sent:]
