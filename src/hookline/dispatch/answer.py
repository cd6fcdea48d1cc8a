"""What handling a call gives: the reply for the agent, and the work that is left for the runtime to do."""

from collections.abc import Callable
from contextlib import suppress

from hookline.base.quick_typing import NamedTuple
from hookline.dispatch.reply import Reply
from hookline.engine.deadlines import Deadlines


class Answer(NamedTuple):
    reply: Reply
    jobs: tuple[Callable[[Deadlines], None], ...] = ()  # they may outlive the call, and the agent
    wait: float = 0  # how many seconds to give the jobs before replying
    blocks: bool = False  # the reply denies or asks
    after: tuple[Callable[[], None], ...] = ()  # small tasks for when the agent has its reply

    def tidy_up(self) -> None:
        for task in self.after:
            with suppress(Exception):
                task()
