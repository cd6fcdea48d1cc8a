"""The child process of a worker: it waits for calls and runs the hooks.

The supervisor replaces it if it is lost, or if it asks to be. It loads the hooks only once, since nothing can undo
all that a handler may have done to its process.
"""

from __future__ import annotations

import gc
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

# These are imported now, so that no new runner has to wait for them.
import hookline.config.check
import hookline.hooks.modules
import hookline.shell  # noqa: F401
from hookline.base import paths, system, user_code
from hookline.base.errors import HooklineError
from hookline.base.system import posix_input, posix_state, posix_worker
from hookline.dispatch import reports
from hookline.dispatch.call import Answer, Call, dispatch
from hookline.dispatch.reply import Reply
from hookline.policy.project import Project
from hookline.runtime import background, channel, environment, log, slow_calls, supervisor, worker_pool
from hookline.runtime.bell import Bell
from hookline.runtime.call_record import ENGINE_TIMEOUT, CallRecord
from hookline.runtime.channel import Channel, Header
from hookline.runtime.installation import Installation
from hookline.runtime.leftovers import MEMORY_LIMIT, Leftovers
from hookline.runtime.payload import Payload, read_payload

# Times are in seconds.
IDLE_TIMEOUT = 15 * 60.0
EXTRA_WORKER_IDLE_TIMEOUT = 10.0  # for the workers that were started because the first one was busy
IDLE_CHECK_INTERVAL = 2.0  # how often an idle worker checks whether it should exit
PAUSE_AFTER_REPLY = 0.0008  # the launcher wakes up on the same core, and should finish before the clean-up starts
REPLY_FILE_LIFETIME = 5.0
EARLY_CHECK_LIFETIME = 0.02  # a launcher that takes longer from its ring to its call is checked again
LARGE_PAYLOAD = 4 << 20  # bytes; after such a payload the worker exits as soon as it is idle, to give the memory back

LEAK_NOTICE = (
    f"the worker grew by more than {MEMORY_LIMIT >> 20} MiB while handlers ran, which is the limit, and was restarted. "
    "If this happens often, look for a handler that keeps data from one call to the next."
)


class Assignment(NamedTuple):
    """What a worker is for. It stays the same from one runner to the next."""

    project_dir: str
    entry: str
    slot: int
    is_extra: bool
    conditions: list[object]  # as `posix_state.describe` gives them; a caller must have the same


class SavedCall(NamedTuple):
    """What a new runner needs to finish a call. It is kept in the call record, as a plain tuple."""

    host: str
    native: str
    variables: bytes
    payload: bytes


class ReplyFile(NamedTuple):
    channel_name: str
    remove_at: float


class Runner:
    def __init__(self, assignment: Assignment, record: CallRecord, wakeup_fd: int, installation: Installation) -> None:
        self.project_dir = assignment.project_dir
        self.entry = assignment.entry
        self.slot = assignment.slot
        self.conditions = assignment.conditions
        self.kind = worker_pool.kind_of(assignment.conditions)
        self.record = record
        self.wakeup_fd = wakeup_fd
        self.installation = installation
        self.pool_folder = worker_pool.folder(self.project_dir, self.entry)
        self.supervisor_pid = posix_worker.parent_pid()
        self.idle_timeout = _idle_timeout(assignment)
        self.idle_since = time.monotonic()
        self.environments = environment.Environments()
        self.inputs = posix_input.Inputs()
        self.channel: Channel | None = None
        self.project: Project | None = None
        self.project_identity = (0, 0)  # of the folder that the hooks were loaded in
        self.loading_set_variables = False
        self.leftovers: Leftovers | None = None  # only where there are handlers
        self.last_answer: Answer | None = None  # until the work that follows its reply is done
        self.reply_files: deque[ReplyFile] = deque()
        self.upgraded = False  # whether Hookline's own files have changed since the worker started
        self.checked_caller: int | None = None  # the process that has passed `_check_early` for the current call
        self.is_spent = False  # whether this process is no longer like a new one
        self.calls = worker_pool.count_calls(self.pool_folder, self.slot)

    def serve(self) -> None:
        """Answer calls until it is time to exit, or to be replaced."""
        gc.freeze()  # so that there are few objects to search for the handlers' files
        system.keep_from_forks(self._private_descriptors)
        if log.is_full():
            log.capture(self.project_dir)
        if self.record.in_progress:
            self._finish_interrupted_call()
        if worker_pool.holds_slot():  # otherwise the slot may be another worker's by now
            worker_pool.clean_slot(self.pool_folder, self.slot)
        self._answer_calls()
        if self.is_spent:
            self._clean_up()
            self.record.set_timeout(ENGINE_TIMEOUT)
            self.record.released = True  # from here on, the record is the next runner's
            system.close_private_descriptors()
        system.set_last_kill_timer(supervisor.EXIT_TIMEOUT)
        with suppress(OSError):
            os.chdir(self.project_dir)
        user_code.finish()

    def _answer_calls(self) -> None:
        while not self.is_spent:
            # Be ready for the next call first, and only then clean up after the last one.
            current = self.channel = Channel(self.pool_folder, self.slot, self.inputs.reach)
            current.offer()
            self._clean_up()
            if not self._wait_for_call(current):
                self._close(current)
                return
            self._handle_call(current)
            if self.record.in_progress:  # the next runner will finish it, through the same channel
                return
            if current.used_reply_file:
                self.reply_files.append(ReplyFile(current.name, time.monotonic() + REPLY_FILE_LIFETIME))
            self._close(current)

    def _close(self, current: Channel) -> None:
        self.channel = None
        current.close()

    def _private_descriptors(self) -> list[int]:
        if self.channel:
            return [worker_pool.LOCK_FD, *self.channel.descriptors()]
        return [worker_pool.LOCK_FD]

    def _count_own_descriptors(self) -> int:
        return len(self._private_descriptors()) + self.installation.count_descriptors()

    # Between calls

    def _wait_for_call(self, current: Channel) -> bool:
        """Returns True when a launcher has claimed the channel, and False when the worker should exit."""
        idle_until = self.idle_since + self.idle_timeout
        interval = min(IDLE_CHECK_INTERVAL, self.idle_timeout)
        # Where the launcher has to start `cat`, the checks are made while it does that, and a bell would gain nothing.
        with closing(Bell(self.pool_folder, is_wanted=self.inputs.reach == "any")) as bell:
            while True:
                should_exit = self.upgraded or not self._is_needed() or time.monotonic() > idle_until
                if should_exit and current.withdraw():
                    return False
                self.record.set_timeout(IDLE_CHECK_INTERVAL + ENGINE_TIMEOUT)
                if self._wait_for_claim(current, bell, time.monotonic() + interval):
                    return True
                self._remove_old_reply_files()
                system.reap_detached()
                self.upgraded = self.upgraded or self.installation.changed(look_at_files=True)

    def _wait_for_claim(self, current: Channel, bell: Bell, deadline: float) -> bool:
        self.checked_caller = None
        while True:
            caller = bell.wait(current.input_fd, max(0, deadline - time.monotonic()))
            if caller and self._check_early(caller) and current.wait_for_input(EARLY_CHECK_LIFETIME):
                self.checked_caller = caller
                return True
            if current.wait_for_input(0):
                return True
            if time.monotonic() >= deadline:
                return current.wait_if_claimed()

    def _check_early(self, pid: int) -> bool:
        """Make the checks that need only the id of a launcher that is on its way. Returns whether all have passed."""
        if not self.project or self.project.broken_hooks or self.project.changes.stamps_changed():
            return False
        return self._can_answer(pid, shell_settings="")

    def _is_needed(self) -> bool:
        """False once the supervisor, the slot, the project, its hooks or Hookline itself is gone."""
        if posix_worker.parent_pid() != self.supervisor_pid or not worker_pool.holds_slot():
            return False
        if not os.path.exists(__file__):
            return False
        if self.entry == "managed":
            return os.path.exists(self.project_dir) and os.path.exists(paths.managed_launcher())
        if self.entry == "user":
            return os.path.exists(self.project_dir) and os.path.exists(paths.user_launcher())
        return os.path.exists(os.path.join(self.project_dir, ".hookline"))

    def _clean_up(self) -> None:
        """Do what the last call left for after its reply."""
        answer = self.last_answer
        if answer:
            self.last_answer = None
            if answer.jobs and not answer.wait:
                background.start(self.project_dir, answer.jobs)
            answer.tidy_up()
        system.cancel_kill_timer()
        os.chdir(os.sep)
        self._remove_old_reply_files()
        system.reap_detached()
        worker_pool.write_status(self.kind, self.supervisor_pid, self.calls)

    def _remove_old_reply_files(self) -> None:
        while self.reply_files and self.reply_files[0].remove_at < time.monotonic():
            channel.remove_reply_file(self.reply_files.popleft().channel_name)

    # During a call

    def _handle_call(self, current: Channel) -> None:
        current.acknowledge()
        self.record.begin()
        self.record.save("channel", current.name)
        supervisor.wake_up(self.wakeup_fd)
        # Any other exception leaves the call in progress, so the supervisor starts a new runner to finish it.
        try:
            self._read_and_answer(current)
        except channel.NoCaller:
            self.record.finish()

    def _read_and_answer(self, current: Channel) -> None:
        header = current.read_header()
        if header.pid != self.checked_caller:
            self.checked_caller = None
        can_answer = current.is_held_by(header.pid)
        if can_answer and not self.checked_caller:
            can_answer = self._can_answer(header.pid, header.shell_settings)
        variables = self.environments.find(header.exports)
        if can_answer and variables:
            self._prepare_process(variables)
        if not (can_answer or header.sends_payload):
            current.decline()
            self.record.finish()
            return

        payload = self._read_payload(header, current)
        if payload.error:  # no hook will run, and the launcher may still be sending
            self._answer(header.host, header.native, payload, current.reply)
            return
        if can_answer and not variables:
            variables = current.request_environment()
            if variables:
                self.environments.add(header.exports, variables)
                self._prepare_process(variables)
        if not (can_answer and variables):
            current.hand_back(payload.data)
            self.record.finish()
            return

        serialized = environment.serialize(variables) if self.is_spent else self.environments.serialized
        self.record.save("call", tuple(SavedCall(header.host, header.native, serialized, payload.data)))
        if not self.is_spent:
            self._answer(header.host, header.native, payload, current.reply)

    def _read_payload(self, header: Header, current: Channel) -> Payload:
        if header.sends_payload:
            return read_payload(current.input_fd, header.payload_start)
        fd = self.inputs.open(header.pid, channel.LAUNCHER_INPUT_FD)
        if fd is None:
            current.request_payload()
            return read_payload(current.input_fd)
        try:
            return read_payload(fd)
        finally:
            os.close(fd)

    def _can_answer(self, pid: int, shell_settings: str) -> bool:
        """Whether Hookline is unchanged, and the caller sees the same project and has the same conditions."""
        self.upgraded = self.upgraded or self.installation.changed()
        if self.upgraded:
            return False
        try:
            return (
                posix_state.is_working_in(pid, self.project_dir)
                and posix_state.describe(pid, shell_settings) == self.conditions
            )
        except OSError:
            return False

    def _finish_interrupted_call(self) -> None:
        """Finish the call during which the last runner was lost or gave way."""
        channel_name = self.record.load("channel") or ""
        fields = self.record.load("call")
        if fields is None:  # that runner had not read all of the call, and the part that it had read is gone
            channel.send_lost(channel_name)
            self.record.finish()
            return
        saved = SavedCall(*fields)
        self._prepare_process(environment.deserialize(saved.variables))
        payload = Payload(saved.payload)
        self._answer(saved.host, saved.native, payload, partial(channel.send_reply, channel_name))

    def _prepare_process(self, variables: environment.Variables) -> None:
        """Make this process like the one that the one-shot path would start for the call, or set `is_spent`."""
        os.chdir(self.project_dir)
        system.set_kill_timer(supervisor.ORPHAN_TIMEOUT)
        if variables is not self.environments.applied and variables != self.environments.applied:
            # A module that was imported during a call may have kept the value of any variable.
            if self.loading_set_variables or user_code.imported_in_call:
                self.is_spent = True
                return
            self.environments.apply(variables)
            if self.leftovers:
                self.leftovers.accept()
        if self.project and self._is_outdated(self.project):
            self.is_spent = True

    def _is_outdated(self, project: Project) -> bool:
        if posix_state.identity(os.curdir) != self.project_identity:
            return True
        if self.checked_caller:
            return project.changes.changed_apart_from_stamps()
        return project.outdated()

    def _answer(self, host: str, native: str, payload: Payload, send_reply: Callable[[Reply], None]) -> None:
        call = Call(self.project_dir, host, native, self.entry, payload.parse)
        answer = dispatch(call, self._load_project, self.record)
        if answer.jobs and answer.wait:
            self._run_awaited_jobs(answer)
        send_reply(answer.reply)
        self.record.finish()
        self.calls += 1
        self.last_answer = answer
        time.sleep(PAUSE_AFTER_REPLY)
        self.idle_since = time.monotonic()
        is_large = len(payload.data) > LARGE_PAYLOAD or bool(payload.error)
        if is_large:
            self.idle_timeout = min(self.idle_timeout, IDLE_CHECK_INTERVAL)
        if user_code.called:
            self._check_leftovers(call, is_large)
        if log.is_full():
            self.is_spent = True

    def _run_awaited_jobs(self, answer: Answer) -> None:
        """A worker outlives the agent and has deadlines, so these need no process of their own."""
        slow_calls.reply_after(answer.wait, answer.reply, self.record.load("channel"), self.record)
        deadlines = self.record if worker_pool.holds_slot() else background.Refusal(background.STOPPED)
        with system.stop_programs_on_request():
            for job in answer.jobs:
                job(deadlines)

    def _check_leftovers(self, call: Call, payload_was_large: bool) -> None:
        user_code.called = False
        system.reap_children()
        if not (self.project and self.leftovers):
            return
        if self.leftovers.found():
            self.is_spent = True
        if self.leftovers.uses_too_much_memory():
            self.is_spent = True
            if not payload_was_large:
                with suppress(OSError, HooklineError):
                    reports.report(call, self.project, LEAK_NOTICE)

    def _load_project(self) -> Project:
        if self.project is None:
            self.project_identity = posix_state.identity(os.curdir)
            self.project = Project(self.project_dir, self.record, self.entry)
            self.project.changes.watch()
            gc.collect()
            user_code.find_outputs()
            user_code.flush()
            gc.freeze()  # otherwise a garbage collection in some later call would walk through all of it
            if user_code.loaded:
                self.loading_set_variables = dict(os.environ) != self.environments.applied
                self.leftovers = Leftovers(self._count_own_descriptors)
        return self.project


def _idle_timeout(assignment: Assignment) -> float:
    if assignment.is_extra:
        return EXTRA_WORKER_IDLE_TIMEOUT
    return float(os.environ.get("HOOKLINE_WORKER_IDLE", IDLE_TIMEOUT))
