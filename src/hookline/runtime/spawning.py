"""The supervised child of supervisor.py on a system that cannot fork: a new Python, which is sent its work pickled."""

from __future__ import annotations

import _pickle  # what `pickle` uses, without the rest of that module
import sys
import time
from collections.abc import Callable

from hookline.base import system
from hookline.runtime import PYTHON_FLAGS
from hookline.runtime.call_record import CallRecord

_POLL_INTERVAL = 0.05  # seconds
_CHILD = (
    "from hookline.runtime import quick_start; quick_start.prepare(); "
    "from hookline.runtime import spawned_child; spawned_child.main()"
)


def run(record: CallRecord, work: Callable[[CallRecord], None], while_slow: Callable[[], None] | None) -> None:
    """Run `work` in a child. Each time that the child is lost before the call is finished, run it in a new one."""
    record.save("work", _pickle.dumps(work))
    while True:
        exit_code = _run_child(record, while_slow)
        if record.released or not record.in_progress:
            return
        cause = None if exit_code is None else f"it ended Python with status {exit_code}"
        if not record.record_crash(cause):
            return


def _run_child(record: CallRecord, while_slow: Callable[[], None] | None) -> int | None:
    """Returns the child's exit code, or None if it was killed for passing its deadline, or has been released."""
    child = system.start_child([sys.executable, *PYTHON_FLAGS, "-c", _CHILD, record.name])
    try:
        while True:
            exit_code: int | None = system.wait_for_program(child, _POLL_INTERVAL)
            if exit_code is not None:
                return exit_code
            if time.monotonic() > record.deadline:
                if not record.released:
                    system.kill_group(child.pid)
                    child.wait()
                return None
            if while_slow and record.in_progress:
                while_slow()
    except BaseException:
        system.kill_group(child.pid)
        raise
