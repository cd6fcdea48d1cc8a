"""The child process of a worker: it waits for calls and runs the hooks. The supervisor replaces it if it is lost."""

from __future__ import annotations

import gc
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import hookline.shell  # noqa: F401 - imported now, so that the first call does not wait for it
from hookline.base import paths, system
from hookline.base.system import posix_worker
from hookline.dispatch.call import Answer, Call, dispatch
from hookline.dispatch.reply import Reply
from hookline.policy.project import Project
from hookline.runtime import channel, environment, log, supervisor, worker_pool
from hookline.runtime.call_record import ENGINE_TIMEOUT, CallRecord
from hookline.runtime.channel import Channel
from hookline.runtime.installation import Installation
from hookline.runtime.payload import Payload, read_payload

# Times are in seconds.
IDLE_TIMEOUT = 15 * 60.0
EXTRA_WORKER_IDLE_TIMEOUT = 10.0  # for the workers that were started because the first one was busy
IDLE_CHECK_INTERVAL = 2.0  # how often an idle worker checks whether it should exit
PAUSE_AFTER_REPLY = 0.0004  # the launcher wakes up on the same core, and should finish before the clean-up starts
REPLY_FILE_LIFETIME = 5.0
LARGE_PAYLOAD = 4 << 20  # bytes; after such a payload the worker exits as soon as it is idle, to give the memory back


class SavedCall(NamedTuple):
    """What a new runner needs to finish a call. It is kept in the call record, as a plain tuple."""

    host: str
    native: str
    variables: bytes
    payload: bytes
    payload_error: str


class ReplyFile(NamedTuple):
    channel_name: str
    remove_at: float


class Runner:
    def __init__(
        self, project_dir: str, entry: str, slot: int, record: CallRecord, wakeup_fd: int, installation: Installation
    ) -> None:
        self.project_dir = project_dir
        self.entry = entry
        self.slot = slot
        self.record = record
        self.wakeup_fd = wakeup_fd
        self.installation = installation
        self.pool_folder = worker_pool.folder(project_dir, entry)
        self.supervisor_pid = posix_worker.parent_pid()
        self.idle_timeout = _idle_timeout(slot)
        self.environments = environment.Environments()
        self.project: Project | None = None
        self.last_answer: Answer | None = None  # until the work that follows its reply is done
        self.reply_files: deque[ReplyFile] = deque()
        self.upgraded = False  # whether Hookline's own files have changed since the worker started
        self.calls = 0

    def serve(self) -> None:
        """Answer calls until it is time to exit."""
        if self.record.in_progress:
            self._finish_interrupted_call()
        worker_pool.clean_slot(self.pool_folder, self.slot)
        while True:
            # Be ready for the next call first, and only then clean up after the last one.
            current = Channel(self.pool_folder, self.slot)
            current.offer()
            self._clean_up()
            if not self._wait_for_call(current):
                current.close()
                return
            self._handle_call(current)
            if current.used_reply_file:
                self.reply_files.append(ReplyFile(current.name, time.monotonic() + REPLY_FILE_LIFETIME))
            current.close()

    # Between calls

    def _wait_for_call(self, current: Channel) -> bool:
        """Returns True when a launcher has claimed the channel, and False when the worker should exit."""
        idle_until = time.monotonic() + self.idle_timeout
        while True:
            should_exit = self.upgraded or not self._is_needed() or time.monotonic() > idle_until
            if should_exit and current.withdraw():
                return False
            self.record.set_timeout(IDLE_CHECK_INTERVAL + ENGINE_TIMEOUT)
            if current.wait_for_claim(min(IDLE_CHECK_INTERVAL, self.idle_timeout)):
                return True
            self._remove_old_reply_files()

    def _is_needed(self) -> bool:
        """False once the supervisor, the slot, the project, its hooks or Hookline itself is gone."""
        if posix_worker.parent_pid() != self.supervisor_pid or not worker_pool.holds_slot():
            return False
        if not os.path.exists(__file__):
            return False
        if self.entry == "user":
            return os.path.exists(self.project_dir) and os.path.exists(paths.user_launcher())
        return os.path.exists(os.path.join(self.project_dir, ".hookline"))

    def _clean_up(self) -> None:
        """Do what the last call left for after its reply, and undo what its hooks may have done to this process."""
        answer = self.last_answer
        if answer:
            self.last_answer = None
            if answer.jobs and not answer.wait:
                supervisor.run_in_background(answer.jobs)
            answer.tidy_up()
        system.cancel_kill_timer()
        os.chdir(os.sep)
        self.environments.detect_changes()
        if log.is_full():
            log.capture(self.project_dir)
        self._remove_old_reply_files()
        worker_pool.write_status(self.supervisor_pid, os.getpid(), self.calls)

    def _remove_old_reply_files(self) -> None:
        while self.reply_files and self.reply_files[0].remove_at < time.monotonic():
            channel.remove_reply_file(self.reply_files.popleft().channel_name)

    # During a call

    def _handle_call(self, current: Channel) -> None:
        current.acknowledge()
        self.record.begin()
        self.record.save("channel", current.name)
        supervisor.wake_up(self.wakeup_fd)
        with suppress(channel.NoCaller):
            self._read_and_answer(current)
        # Any other exception leaves the call in progress, so the supervisor starts a new runner to finish it.
        self.record.finish()

    def _read_and_answer(self, current: Channel) -> None:
        header = current.read_header()
        # The launcher is now starting `cat` to send the payload. That takes longer than these checks, so they are free.
        if not self.upgraded:
            self.upgraded = self.installation.changed()
        variables = self.environments.find(header.exports)
        if variables:
            self._prepare_process(variables)

        payload = read_payload(current.input_fd, header.payload_start)
        if self.upgraded:
            current.hand_back(payload.data)
            return
        if not variables:
            variables = current.request_environment()
            self.environments.add(header.exports, variables)
            self._prepare_process(variables)

        saved = SavedCall(header.host, header.native, self.environments.serialized, payload.data, payload.error)
        self.record.save("call", tuple(saved))
        self._answer(header.host, header.native, payload, current.reply)

    def _finish_interrupted_call(self) -> None:
        """Finish the call during which the last runner was lost."""
        channel_name = self.record.load("channel") or ""
        fields = self.record.load("call")
        if fields is None:  # that runner had not read all of the call, and the part that it had read is gone
            channel.send_lost(channel_name)
            self.record.finish()
            return
        saved = SavedCall(*fields)
        self._prepare_process(environment.deserialize(saved.variables))
        payload = Payload(saved.payload, saved.payload_error)
        self._answer(saved.host, saved.native, payload, partial(channel.send_reply, channel_name))

    def _prepare_process(self, variables: environment.Variables) -> None:
        """Make this process like the one that the one-shot path would start for the call."""
        self.environments.apply(variables)
        os.chdir(self.project_dir)
        system.set_kill_timer(supervisor.ORPHAN_TIMEOUT)
        if self.project and self.project.outdated():
            self.project = None

    def _answer(self, host: str, native: str, payload: Payload, send_reply: Callable[[Reply], None]) -> None:
        call = Call(self.project_dir, host, native, self.entry, payload.parse)
        answer = dispatch(call, self._load_project, self.record)
        if answer.jobs and answer.wait:
            supervisor.run_in_background(answer.jobs, answer.wait)
        send_reply(answer.reply)
        self.record.finish()
        self.calls += 1
        self.last_answer = answer
        time.sleep(PAUSE_AFTER_REPLY)
        if len(payload.data) > LARGE_PAYLOAD:
            self.idle_timeout = min(self.idle_timeout, IDLE_CHECK_INTERVAL)

    def _load_project(self) -> Project:
        if self.project is None:
            gc.unfreeze()
            self.project = Project(self.project_dir, self.record, self.entry)
            gc.collect()
            gc.freeze()  # otherwise a garbage collection in some later call would walk through all of it
        return self.project


def _idle_timeout(slot: int) -> float:
    if slot > 0:
        return EXTRA_WORKER_IDLE_TIMEOUT
    return float(os.environ.get("HOOKLINE_WORKER_IDLE", IDLE_TIMEOUT))
