"""Answer one call on a system that cannot fork. The child leaves the reply in the call's record, for its parent."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import partial

from hookline.base import user_code
from hookline.base.quick_typing import NoReturn
from hookline.runtime import DENIED_STATUS, log, supervisor
from hookline.runtime.call_record import CallRecord
from hookline.runtime.payload import Payload, read_payload


def main(host: str, native: str, entry: str, denies_by_status: bool) -> NoReturn:
    """The current folder is the project's."""
    project_dir = os.getcwd()
    payload = read_payload(0)
    reply_fd, denial_fd = os.dup(1), os.dup(2)  # from here on, both outputs go to the log
    log.capture(project_dir)
    work = partial(_answer, project_dir, host, native, entry, Payload(payload.data, payload.error))
    record = supervisor.run_once(work)
    if record.in_progress:
        os._exit(1)

    text, denial, job_files, wait = record.load("answer")
    if job_files:
        from hookline.runtime import spawned_jobs

        spawned_jobs.start(project_dir, job_files, wait)
    _write(reply_fd, _as_ascii(text))
    if denial and denies_by_status:
        _write(denial_fd, denial)
        os._exit(DENIED_STATUS)
    os._exit(0)


def _answer(
    project_dir: str, host: str, native: str, entry: str, payload: Payload, record: CallRecord
) -> Callable[[], None]:
    # Only the child needs these.
    from hookline.dispatch.call import Call, dispatch
    from hookline.policy.project import Project

    def load() -> Project:
        project = Project(project_dir, record, entry)
        user_code.find_outputs()
        return project

    log.capture(project_dir)
    answer = dispatch(Call(project_dir, host, native, entry, payload.parse), load, record)
    job_files = []
    if answer.jobs:
        from hookline.runtime import saved_jobs

        job_files = saved_jobs.save(project_dir, entry, answer.jobs)
    record.save("answer", (answer.reply.text, answer.reply.denial, job_files, answer.wait))
    return answer.tidy_up


def _as_ascii(reply: str) -> str:
    """A shell between Hookline and the agent may read the reply in the console's code page."""
    if reply.isascii():
        return reply
    return json.dumps(json.loads(reply), separators=(",", ":"))


def _write(fd: int, text: str) -> None:
    with open(fd, "wb", closefd=False) as pipe:
        pipe.write(text.encode())
