"""Run another program with a deadline and a bound on its output."""

import os
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from hookline.base import system
from hookline.base.errors import HooklineError

OUTPUT_LIMIT = 8 << 20


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str


def run(
    argv: Sequence[str], *, cwd: str, timeout: float, env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> Finished:
    """Run `argv` in a process group of its own, all of which is killed if it overruns.

    This waits for the program, not for its pipes to close: a child that it leaves in the background holds those.
    """
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
        )
    except OSError as error:
        raise HooklineError(f"could not start {error.filename or argv[0]}: {error.strerror}") from None
    with child:
        try:
            stdout, stderr = _exchange(child, memoryview(stdin), timeout)
        except BaseException:
            system.kill_group(child.pid)
            raise
    return Finished(child.returncode, stdout.decode("utf-8-sig", "replace"), stderr.decode("utf-8", "replace"))


def _exchange(child: subprocess.Popen[bytes], unsent: memoryview, timeout: float) -> list[bytearray]:
    assert child.stdin
    assert child.stdout
    assert child.stderr
    deadline = time.monotonic() + timeout
    output = {child.stdout: bytearray(), child.stderr: bytearray()}
    readers, writers = list(output), [child.stdin]
    os.set_blocking(child.stdin.fileno(), False)
    nap = 0.00002
    while True:
        ended = child.poll() is not None
        # With both pipes closed, the exit is nearly always microseconds away.
        nap = 0.02 if readers else min(nap * 2, 0.02)
        readable, writable, _ = select.select(readers, writers, [], 0 if ended else nap)
        for stream in readable:
            chunk = stream.read(1 << 20)
            output[stream] += chunk
            if not chunk:
                readers.remove(stream)
                nap = 0.00002
        if writable:
            sent = len(unsent)
            with suppress(BrokenPipeError):  # a script need not read its input
                sent = child.stdin.write(unsent) or 0
            if not (unsent := unsent[sent:]):
                writers.pop().close()
        if sum(map(len, output.values())) > OUTPUT_LIMIT:
            raise HooklineError(f"it wrote more than {OUTPUT_LIMIT >> 20} MiB of output, and was stopped")
        if ended:
            return list(output.values())
        if time.monotonic() > deadline:
            raise HooklineError(f"it timed out after {timeout:g} s, and was stopped")
