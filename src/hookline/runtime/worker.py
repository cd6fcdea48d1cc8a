"""A resident process that answers a project's calls one at a time. It is only ever a cache.

It is two processes: this module's `main` is the keeper, and `Runner` is in its child.
"""

from __future__ import annotations

import gc
import marshal
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from hookline.base import paths
from hookline.base.file_changes import stamp
from hookline.runtime import channel, keeper, log, payload, slots
from hookline.runtime.channel import Channel
from hookline.runtime.installation import Installation
from hookline.runtime.payload import Payload
from hookline.runtime.trail import OWN_TIME, Trail

if TYPE_CHECKING:
    from hookline.dispatch.call import Answer
    from hookline.policy.project import Project

IDLE_LIMIT = 15 * 60.0
SPARE_IDLE_LIMIT = 10.0  # for the workers that were started because the first was busy
LOOK_ROUND = 2.0  # seconds between an idle worker's checks that it is still wanted
STAND_BACK = 0.0004  # seconds after a reply; the launcher wakes on this core, and is to finish first
LARGE = 4 << 20  # after a payload of this size the worker does not stay idle, so as to give the memory back


class Runner:
    def __init__(
        self, project_dir: str, entry: str, slot: int, trail: Trail, ring: int, installation: Installation
    ) -> None:
        self.project_dir, self.slot, self.trail, self.ring = project_dir, slot, trail, ring
        self.entry, self.folder = entry, slots.folder(project_dir, entry)
        self.installation = installation
        self.keeper = os.getppid()
        self.idle_limit = SPARE_IDLE_LIMIT if slot else float(os.environ.get("HOOKLINE_WORKER_IDLE", IDLE_LIMIT))
        self.project: Project | None = None
        self.environments: dict[bytes, dict[str, str]] = {}  # by the shell's listing of them
        self.environment: dict[str, str] | None = None  # the one that is in force
        self.replies: deque[tuple[float, str]] = deque()
        self.packed = b""  # the same, for the trail
        self.answered: Answer | None = None  # the last call's, until its chores are done
        self.outdated = False
        self.calls = 0

    def serve(self) -> None:
        import hookline.dispatch.call  # noqa: F401 - now, and not during the first call
        from hookline import shell  # noqa: F401 - now, and not during the first call

        if self.trail.busy:
            self._resume()
        slots.sweep(self.folder, self.slot)
        while self._wait_for(current := self._offer()):
            self._take_call(current)
            if current.filed:
                self.replies.append((time.monotonic(), f"{current.name}.reply"))
            current.close()
        current.close()

    def _offer(self) -> Channel:
        """Get ready for the next call first, and only then tidy up after the last."""
        (current := Channel(self.folder, self.slot)).offer()
        self._rest()
        return current

    def _wait_for(self, current: Channel) -> bool:
        """Whether a launcher has taken the channel. If not, the worker should leave."""
        leave_at = time.monotonic() + self.idle_limit
        while not ((self.outdated or not self._wanted() or time.monotonic() > leave_at) and current.withdraw()):
            self.trail.allow(LOOK_ROUND + OWN_TIME)
            if current.called(min(LOOK_ROUND, self.idle_limit)) or not current.on_offer():
                return True
            self._remove_replies()
        return False

    def _wanted(self) -> bool:
        present = (
            self.project_dir,
            __file__,
            paths.user_launcher() if self.entry == "user" else f"{self.project_dir}/.hookline",
        )
        return os.getppid() == self.keeper and os.fstat(slots.LOCK_FD).st_nlink > 0 and all(map(stamp, present))

    def _take_call(self, current: Channel) -> None:
        current.acknowledge()
        self.trail.begin()
        self.trail.write("channel", current.name)
        with suppress(BlockingIOError):
            os.write(self.ring, b"!")
        with suppress(channel.Gone):
            host, native, listing, start = current.header()
            if not host:  # only `hookline worker stop`, making the worker look up
                raise channel.Gone
            # The launcher is now starting `cat`, which takes longer than these checks.
            self.outdated = self.outdated or self.installation.changed()
            # Each shell lists its variables in a way of its own, so the listing is only a key to what `env` says.
            if environment := self.environments.get(listing):
                self._enter(environment)
            given = payload.read(current.fd, start)
            if self.outdated:
                current.hand_back(given.data)
            else:
                if not environment:
                    if len(self.environments) >= 32:
                        self.environments.clear()
                    self._enter(environment := self.environments.setdefault(listing, current.environment()))
                self.trail.write("call", host, native, self.packed, given.data, given.problem)
                self._answer(current.reply, host.decode(), native.decode(), given)
        self.trail.finish()  # not after an exception: the keeper then starts another runner, to finish the call

    def _enter(self, environment: dict[str, str]) -> None:
        if environment is not self.environment:
            os.environ.clear()
            os.environ.update(environment)
            time.tzset()
            self.environment, self.packed = environment, marshal.dumps(environment)
        os.chdir(self.project_dir)
        signal.alarm(keeper.LAST_RESORT)
        if self.project and self.project.outdated():
            self.project = None

    def _answer(self, reply: Callable[[str], None], host: str, native: str, given: Payload) -> None:
        from hookline.dispatch.call import Call, dispatch

        answer = dispatch(Call(self.project_dir, host, native, self.entry, given), self._load, self.trail)
        if answer.jobs and answer.wait:
            keeper.detach(answer.jobs, answer.wait)
        reply(answer.reply)
        self.trail.finish()
        self.calls += 1
        self.answered = answer
        time.sleep(STAND_BACK)
        if len(given.data) > LARGE:
            self.idle_limit = min(self.idle_limit, LOOK_ROUND)

    def _load(self) -> Project:
        from hookline.policy.project import Project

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
            self._enter(marshal.loads(environment))
            self._answer(partial(channel.reply_to, name), host.decode(), native.decode(), Payload(data, problem))
        else:
            channel.say(name, "lost")
            self.trail.finish()

    def _rest(self) -> None:
        """Undo what a hook may have done to this process, now that nobody is waiting."""
        if answer := self.answered:
            self.answered = None
            if answer.jobs and not answer.wait:
                keeper.detach(answer.jobs)
            answer.tidy_up()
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


def main() -> None:
    project_dir, entry, slot = sys.argv[1], sys.argv[2], int(sys.argv[3])
    os.set_inheritable(slots.LOCK_FD, False)
    os.closerange(slots.LOCK_FD + 1, 1024)
    os.chdir("/")
    log.capture(project_dir)
    installation, trail = Installation(), Trail()

    def heartbeat() -> None:
        for name in trail.find("channel") or ():
            channel.say(name, "")

    keeper.keep(trail, lambda ring: Runner(project_dir, entry, slot, trail, ring, installation).serve(), heartbeat)
    if os.fstat(slots.LOCK_FD).st_nlink:  # or else the slot may be another worker's by now
        slots.sweep(slots.folder(project_dir, entry), slot)


if __name__ == "__main__":
    main()
