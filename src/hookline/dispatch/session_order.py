"""Run a session's start before its first prompt, on an agent that sends the two at the same time.

Otherwise the prompt's hooks would lack what the session's hooks export. Whichever call comes first runs the start.
"""

from collections.abc import Callable
from contextlib import ExitStack

from hookline.base import system
from hookline.base.store import Store
from hookline.dispatch.answer import Answer
from hookline.dispatch.reply import Reply
from hookline.engine.deadlines import TIME_LIMIT
from hookline.hosts.base import Host, Incoming


def answer_in_order(incoming: Incoming, host: Host, answer: Callable[[Incoming], Answer]) -> Answer:
    """For the session's start, a prompt, and the session's end."""
    event_name = host.event_for(incoming.native)
    store = Store(incoming.memory.path.removesuffix(".json") + "-start.json")
    with ExitStack() as stack:
        try:
            with store.edit() as state:
                state.setdefault("phase", "new")
            # The store's own lock is for short edits, and would not wait for slow hooks.
            stack.enter_context(system.locked(store.path + ".running", TIME_LIMIT))
        except OSError:  # with nowhere to write, nothing can be exported either
            return answer(incoming)
        state = store.read()
        if event_name == "session-start":
            started = Answer(Reply(state["reply"])) if "reply" in state else answer(incoming)
            _save(store, phase="started")
            return started
        start = None
        if event_name == "session-end":
            _save(store, phase="ended")
        elif state["phase"] != "started":
            start = answer(_start_call(incoming, host, "resume" if state["phase"] == "ended" else "startup"))
            _save(store, phase="started", reply=start.reply.text)  # the agent's own call for the start gets this reply
    answered = answer(incoming)
    if start is None:
        return answered
    return answered._replace(jobs=start.jobs + answered.jobs, after=start.after + answered.after)


def _start_call(prompt: Incoming, host: Host, source: str) -> Incoming:
    native = next(native for native, name in host.events.items() if name == "session-start")
    payload = {key: value for key, value in prompt.payload.items() if key != "prompt"}
    return prompt._replace(native=native, payload=payload | {"hook_event_name": native, "source": source})


def _save(store: Store, **state: str) -> None:
    with store.edit() as stored:
        stored.clear()
        stored.update(state)
