"""What a worker's supervisor does for the launcher while a call takes long."""

import time

from hookline.dispatch.reply import Reply
from hookline.runtime import background, channel, worker_pool
from hookline.runtime.call_record import CallRecord

HEARTBEAT_INTERVAL = 1.0  # seconds; the launcher gives up after three without one


def reply_after(seconds: float, reply: Reply, channel_name: str, record: CallRecord) -> None:
    """In the runner: have the supervisor send this reply, if the call is still going on so long after it began."""
    # They are saved as one, so that the reply can never reach the launcher of a later call.
    record.save("reply", (channel_name, reply.text))
    record.reply_due = record.started() + seconds


class SlowCalls:
    def __init__(self, record: CallRecord) -> None:
        self._record = record
        self._last_heartbeat = 0.0
        self._last_early_reply = 0.0

    def check(self) -> None:
        """Raises `background.Stopped` if the agent has its reply, and the worker has been told to exit."""
        now, started = time.monotonic(), self._record.started()
        if self._last_early_reply > started:
            if not worker_pool.holds_slot():
                raise background.Stopped
        elif now > self._record.reply_due:
            self._last_early_reply = now
            self._reply_early()
        elif self._last_heartbeat < started or now > self._last_heartbeat + HEARTBEAT_INTERVAL:
            self._last_heartbeat = now
            self._send_heartbeat()

    def _reply_early(self) -> None:
        saved = self._record.load("reply")
        if saved:
            channel_name, text = saved
            channel.send_reply(channel_name, Reply(text))

    def _send_heartbeat(self) -> None:
        channel_name = self._record.load("channel")
        if channel_name:
            channel.send_heartbeat(channel_name)
