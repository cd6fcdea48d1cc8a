"""Run hooks in a child process, and enforce their deadlines from outside it."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hookline.base import system, user_code
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any
from hookline.engine.deadlines import Deadlines
from hookline.runtime.call_record import CallRecord

POLL_INTERVAL = 0.05  # seconds between two checks on a child that is in a call
ORPHAN_TIMEOUT = 590  # seconds after which the system ends a call, in case its supervisor has been killed
EXIT_TIMEOUT = 10  # seconds for the threads and `atexit` functions that handlers leave
EXIT_PATIENCE = 1.0  # seconds for which the caller waits for `atexit` functions


def run_once(
    work: Callable[[CallRecord], Callable[[], None] | None],
    while_slow: Callable[[], None] | None = None,
    is_copy: bool = False,
) -> CallRecord:
    """Run `work` in a supervised child. If the record is still in progress afterwards, the work could not finish.

    `work` may return a last task, which nobody waits for. `is_copy` is as in `user_code.finish`.
    On a system that cannot fork, `work` is pickled, so it must not be a lambda or a local function.
    """
    record = CallRecord()
    record.begin()
    if system.CAN_FORK:
        supervise(record, lambda wakeup_fd: _do_work(work, is_copy, record), while_slow)
    else:
        from hookline.runtime import spawning

        spawning.run(record, partial(_do_work, work, is_copy), while_slow)
    return record


def _do_work(work: Callable[[CallRecord], Callable[[], None] | None], is_copy: bool, record: CallRecord) -> None:
    system.set_kill_timer(ORPHAN_TIMEOUT)
    last_task = work(record)
    user_code.find_outputs()
    user_code.flush()
    record.set_timeout(EXIT_PATIENCE)
    record.released = True
    record.finish()
    if not user_code.has_quick_exit_work():
        system.close_private_descriptors()
    system.set_last_kill_timer(EXIT_TIMEOUT)
    if last_task:
        last_task()
    user_code.finish(is_copy)


def run_for_result(work: Callable[[Deadlines], Any]) -> Any:
    """Run `work` in a supervised child, and return its result, which must be fit for JSON.

    A HooklineError or a ValueError in the child is raised here as a HooklineError.
    """
    record = run_once(partial(_save_result, work))
    result = record.load("result")
    if result is None:
        raise HooklineError(record.load("error") or "the hooks could not be run.")
    return json.loads(result)


def _save_result(work: Callable[[Deadlines], Any], record: CallRecord) -> None:
    try:
        record.check()
        record.save("result", json.dumps(work(record)))
    except (HooklineError, ValueError) as error:
        record.save("error", str(error))


def supervise(record: CallRecord, work: Callable[[int], None], while_slow: Callable[[], None] | None = None) -> None:
    """Run `work` in a child. Each time that the child is lost during a call, run it in a new one to finish the call.

    `work` gets a descriptor to pass to `wake_up`. `while_slow` is called at each check on a call that takes long.
    This also returns when the child has set `record.released` and closed its private descriptors.
    """
    system.reset_child_signal()
    record.released = False
    while True:
        exit_code = _run_child(record, work, while_slow)
        if record.released or not record.in_progress:
            return
        try_again = record.record_crash(_describe_exit(exit_code))
        if not try_again:
            return


def wake_up(wakeup_fd: int) -> None:
    """In a child that has been idle: tell the supervisor that a call has begun, which has an earlier deadline."""
    with suppress(BlockingIOError):
        os.write(wakeup_fd, b"!")


def _run_child(record: CallRecord, work: Callable[[int], None], while_slow: Callable[[], None] | None) -> int | None:
    """Returns the child's exit code, or None if it was killed for passing its deadline, or has been released."""
    reader, writer = os.pipe()

    def in_child() -> None:
        os.close(reader)
        system.start_process_group()  # so that the programs that a hung handler has started are killed with it
        system.set_nonblocking(writer)
        system.keep_from_forks(lambda: [writer])
        system.before_fork(user_code.flush)
        work(writer)

    child = system.fork(in_child)
    os.close(writer)
    try:
        return _watch_child(child, reader, record, while_slow)
    except BaseException:
        system.stop_child(child)
        raise
    finally:
        os.close(reader)


def _watch_child(child: int, wakeup_fd: int, record: CallRecord, while_slow: Callable[[], None] | None) -> int | None:
    pipe_is_open = True  # the wake-up pipe ends when the child exits, unless a handler has closed or passed it on
    while pipe_is_open or record.in_progress:
        exit_code = system.poll_child(child)
        if exit_code is not None:
            return exit_code

        now = time.monotonic()
        if record.released and now > record.deadline:
            return None
        if now > record.deadline:
            system.kill_child(child)
            return None
        if while_slow and record.in_progress and now > record.started() + POLL_INTERVAL:
            while_slow()

        timeout = POLL_INTERVAL
        if not record.in_progress:
            timeout = max(POLL_INTERVAL, record.deadline - now)
        if not pipe_is_open:
            time.sleep(timeout)
        elif system.wait_readable(wakeup_fd, timeout):
            if os.read(wakeup_fd, 4096):
                # Most calls are over by then, and need not wake this process one by one.
                system.wait_for_end(wakeup_fd, POLL_INTERVAL)
            elif record.released:
                return None
            else:
                pipe_is_open = False
    return system.wait_for_child(child)


def _describe_exit(exit_code: int | None) -> str | None:
    if exit_code is None:
        return None
    if exit_code < 0:
        return f"Python was killed by signal {-exit_code}"
    return f"it ended Python with status {exit_code}"
