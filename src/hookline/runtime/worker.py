"""A resident process that answers a project's calls one at a time. It is only ever a cache.

It is two processes: this module's `main` is the keeper, and `Runner` is in its child.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from hookline import places
from hookline.inputs import Inputs, stamp
from hookline.runtime import channel, keeper, log, note, payload, slots
from hookline.runtime.channel import Channel
from hookline.runtime.payload import Payload
from hookline.runtime.trail import OWN_TIME, Trail

if TYPE_CHECKING:
    from hookline.project import Project

IDLE_LIMIT = 15 * 60.0
SPARE_IDLE_LIMIT = 10.0  # for the workers that were started because the first was busy
LOOK_ROUND = 2.0  # seconds between an idle worker's checks that it is still wanted
LARGE = 4 << 20  # after a payload of this size the worker does not stay idle, so as to give the memory back


class Runner:
    def __init__(self, project_dir: str, entry: str, slot: int, trail: Trail, ring: int, installation: Inputs) -> None:
        self.project_dir, self.slot, self.trail, self.ring = project_dir, slot, trail, ring
        self.entry, self.folder = entry, slots.folder(project_dir, entry)
        self.installation = installation
        self.keeper = os.getppid()
        self.idle_limit = SPARE_IDLE_LIMIT if slot else float(os.environ.get("HOOKLINE_WORKER_IDLE", IDLE_LIMIT))
        self.project: Project | None = None
        self.environments: dict[bytes, dict[str, str]] = {}  # by the shell's listing of them
        self.environment: dict[str, str] | None = None  # the one that is in force
        self.replies: deque[tuple[float, str]] = deque()
        self.calls = 0

    def serve(self) -> None:
        from hookline import dispatch, shell  # noqa: F401 - now, and not during the first call

        if self.trail.busy:
            self._resume()
        slots.sweep(self.folder, self.slot)
        current = self._new_channel()
        current.offer()
        self._rest()
        idle_since = time.monotonic()
        while self._wanted() and time.monotonic() < idle_since + self.idle_limit:
            self.trail.allow(LOOK_ROUND + OWN_TIME)
            if current.called(min(LOOK_ROUND, self.idle_limit)) or (not current.on_offer() and current.called(1)):
                following = self._take_call(current)
                idle_since = time.monotonic()
            elif not current.on_offer():  # a launcher took it, and was killed
                following = self._new_channel()
                following.offer()
            else:
                self._remove_replies()
                continue
            current.close()
            if following is None:
                return
            current = following
            self._rest()

    def _wanted(self) -> bool:
        present = (
            self.project_dir,
            __file__,
            places.user_launcher() if self.entry == "user" else f"{self.project_dir}/.hookline",
        )
        return os.getppid() == self.keeper and os.fstat(slots.LOCK_FD).st_nlink > 0 and all(map(stamp, present))

    def _new_channel(self) -> Channel:
        return Channel(self.folder, self.slot)

    def _take_call(self, current: Channel) -> Channel | None:
        """Answer a call, and return the channel for the next, or None if the worker should leave."""
        self.trail.begin()
        self.trail.write("channel", current.name)
        following = None
        try:
            host, native, listing = current.fields(3)[:3]
            if self.installation.changed() or os.getppid() != self.keeper or not os.fstat(slots.LOCK_FD).st_nlink:
                channel.say(current.name, "no")
                return None
            if not host:
                raise channel.Gone
            environment = self._environment(current, listing)
            channel.say(current.name, "go")
            # The launcher now starts `cat`, which takes longer than all of this.
            with suppress(BlockingIOError):
                os.write(self.ring, b"!")
            with suppress(OSError):  # with the disk full, this call is the worker's last
                following = self._new_channel()
            current.expect_much()
            self._enter(environment)
            if self.project and self.project.outdated():
                self.project = None
            given = payload.read(current.fd)
            self.trail.write("call", host.decode(), native.decode(), environment, given.data, given.problem)
            self._answer(current.name, host.decode(), native.decode(), given, following)
        except channel.Gone:
            following = self._new_channel()
            following.offer()
        finally:
            if not sys.exception():  # otherwise the keeper starts another runner, to finish the call
                self.trail.finish()
        return following

    def _environment(self, current: Channel, listing: bytes) -> dict[str, str]:
        """Each shell lists its variables in a way of its own, so the listing is only a key to what `env` says."""
        if listing not in self.environments:
            channel.say(current.name, "env")
            pairs = (os.fsdecode(entry).partition("=") for entry in current.fields(None))
            if len(self.environments) >= 32:
                self.environments.clear()
            self.environments[listing] = {name: value for name, _, value in pairs if name}
        return self.environments[listing]

    def _enter(self, environment: dict[str, str]) -> None:
        if environment is not self.environment:
            os.environ.clear()
            os.environ.update(environment)
            time.tzset()
            self.environment = environment
        os.chdir(self.project_dir)
        signal.alarm(keeper.LAST_RESORT)

    def _answer(self, name: str, host: str, native: str, given: Payload, following: Channel | None) -> None:
        from hookline.dispatch import Call, dispatch

        answer = dispatch(Call(self.project_dir, host, native, self.entry, given), self._load, self.trail)
        if answer.jobs and answer.wait:
            keeper.detach(answer.jobs, answer.wait)
        if file := channel.reply(name, answer.reply):
            self.replies.append((time.monotonic(), file))
        self.trail.finish()
        if following:
            following.offer()
        if answer.jobs and not answer.wait:
            keeper.detach(answer.jobs)
        answer.tidy_up()
        self.calls += 1
        if len(given.data) > LARGE:
            self.idle_limit = min(self.idle_limit, LOOK_ROUND)

    def _load(self) -> Project:
        from hookline.project import Project

        if self.project is None:
            gc.unfreeze()
            self.project = Project(self.project_dir, self.trail, self.entry)
            gc.collect()
            gc.freeze()  # or a collection in some later call would go through all of it
        return self.project

    def _resume(self) -> None:
        """Finish the call that the last runner died in."""
        (name,) = self.trail.find("channel") or ("",)
        if call := self.trail.find("call"):
            host, native, environment, data, problem = call
            self._enter(environment)
            self._answer(name, host, native, Payload(data, problem), None)
        else:
            channel.say(name, "no")
            self.trail.finish()

    def _rest(self) -> None:
        """Undo what a hook may have done to this process, now that nobody is waiting."""
        signal.alarm(0)
        os.chdir("/")
        if self.environment is not None and self.environment != dict(os.environ):
            self.environment = None
        if log.is_full():
            log.capture(self.project_dir)
        self._remove_replies()
        slots.report(pid=self.keeper, runner=os.getpid(), calls=self.calls)

    def _remove_replies(self) -> None:
        while self.replies and self.replies[0][0] < time.monotonic() - 5:
            with suppress(FileNotFoundError):
                os.unlink(self.replies.popleft()[1])


def _installation() -> Inputs:
    """The files that an upgrade, or the installation of a pack, would change."""
    inputs = Inputs()
    package = os.path.dirname(note.HERE)
    inputs.note(os.path.dirname(package))
    for folder, _, names in os.walk(package):
        if not folder.endswith(("__pycache__", "/cli", "/install")):
            for name in names:
                inputs.note(f"{folder}/{name}")
    note.refresh()
    inputs.note(note.path())
    return inputs


def main() -> None:
    project_dir, entry, slot = sys.argv[1], sys.argv[2], int(sys.argv[3])
    os.set_inheritable(slots.LOCK_FD, False)
    os.closerange(slots.LOCK_FD + 1, 1024)
    os.chdir("/")
    log.capture(project_dir)
    installation, trail = _installation(), Trail()

    def heartbeat() -> None:
        for name in trail.find("channel") or ():
            channel.say(name, "")

    keeper.keep(trail, lambda ring: Runner(project_dir, entry, slot, trail, ring, installation).serve(), heartbeat)
    if os.fstat(slots.LOCK_FD).st_nlink:  # or else the slot may be another worker's by now
        slots.sweep(slots.folder(project_dir, entry), slot)


if __name__ == "__main__":
    main()
