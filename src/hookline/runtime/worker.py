"""A background process that keeps a project's hooks loaded, and answers its calls one at a time.

A worker is only a cache: without one, the one-shot path gives the same answers. It is two processes. This module is
the supervisor, and runner.py is the child that runs the hooks. worker_pool.py starts it.
"""

from __future__ import annotations

import os
import sys

from hookline.base import system
from hookline.base.system import posix_state
from hookline.runtime import background, log, supervisor, worker_pool
from hookline.runtime.call_record import ENGINE_TIMEOUT, CallRecord
from hookline.runtime.installation import Installation


def main() -> None:
    project_dir, entry, slot_text = sys.argv[1:4]
    role, shell_settings = sys.argv[4:]
    slot = int(slot_text)
    os.set_inheritable(worker_pool.LOCK_FD, False)
    system.close_descriptors_except(worker_pool.LOCK_FD)
    os.chdir(os.sep)  # so that the worker does not keep the project's folder in use
    log.capture(project_dir)
    installation = Installation(project_dir)
    record = CallRecord()

    # Imported only now, because `installation` has to see the engine's files first.
    from hookline.runtime.runner import Assignment, Runner
    from hookline.runtime.slow_calls import SlowCalls

    conditions = posix_state.describe(os.getpid(), shell_settings)
    assignment = Assignment(project_dir, entry, slot, role == worker_pool.EXTRA, conditions)
    pool_folder = worker_pool.folder(project_dir, entry)
    worker_pool.show_presence(pool_folder, slot)

    def serve(wakeup_fd: int) -> None:
        Runner(assignment, record, wakeup_fd, installation).serve()

    slow_calls = SlowCalls(record)
    try:
        supervisor.supervise(record, serve, slow_calls.check)
        while record.released:  # the runner has asked to be replaced
            system.reap_children()
            record.forget_earlier_calls()
            supervisor.supervise(record, serve, slow_calls.check)
    except background.Stopped:  # one more runner finishes the call, by reporting its hooks as stopped
        record.forget_earlier_calls()
        record.set_timeout(ENGINE_TIMEOUT)
        supervisor.supervise(record, serve)
    if worker_pool.holds_slot():  # otherwise the slot may be another worker's by now
        worker_pool.leave_slot(pool_folder, slot)


if __name__ == "__main__":
    main()
