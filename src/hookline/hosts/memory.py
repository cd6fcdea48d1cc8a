"""What adapters remember during a session, so that they can recognise a later call as the result of an earlier one."""

from __future__ import annotations

import os
from contextlib import suppress

from hookline.base import paths
from hookline.base.store import Store
from hookline.hosts import tool_calls
from hookline.hosts.base import Decoded, Incoming
from hookline.model.event import Event
from hookline.model.verdict import Verdict

LONGEST_LIST = 50


def save(store: Store, key: str, value: object) -> None:
    with store.edit() as memory:
        memory[key] = value


def append(store: Store, key: str, item: object) -> None:
    """Add to the list `key`, of which only the newest items are kept."""
    with store.edit() as memory:
        memory[key] = [*memory.get(key, ()), item][-LONGEST_LIST:]


def take(store: Store, key: str, item: str) -> bool:
    """Remove `item` from the list `key`, and say whether it was there."""
    if item not in store.read().get(key, ()):  # the usual case, which needs no lock
        return False
    with store.edit() as memory:
        if item not in memory.get(key, ()):
            return False
        memory[key].remove(item)
    return True


# A tool call that spawns a sub-agent already counts as its start. Some agents then send their own event for it too.
# Each such call leaves an empty file, which is several times as quick as an edit of the store.


def note_spawn(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    if event.event_type.subject == "tool call" and verdict.decision != "deny" and tool_calls.starts_subagent(event):
        paths.make(os.path.dirname(incoming.memory.path))
        marker = _marker_prefix(incoming) + os.urandom(8).hex()
        os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))


def subagent_start_unless_spawned(incoming: Incoming) -> Decoded:
    """The agent's own event counts only for a sub-agent that was started in some other way, such as by a skill."""
    if _take_spawn(incoming):
        return Decoded(incoming.event("subagent-start", only_for_imported=True))
    return Decoded(incoming.event("subagent-start"))


def forget_spawns(incoming: Incoming) -> None:
    """Call it at a new prompt. A spawn call that the user refused must not hide the start of the next sub-agent."""
    while _take_spawn(incoming):
        pass


def _marker_prefix(incoming: Incoming) -> str:
    return f"{incoming.memory.path}.spawned-"


def _take_spawn(incoming: Incoming) -> bool:
    """Remove one marker, and say whether there was one. Of two processes that try the same one, only one succeeds."""
    folder, prefix = os.path.split(_marker_prefix(incoming))
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return False
    for name in names:
        if name.startswith(prefix):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, name))
                return True
    return False


# Some agents send the reason for a denied stop through their prompt event, as if the user had typed it.


def note_denied_response(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    if event.name == "post-response" and verdict.decision == "deny":
        note_feedback(incoming, verdict.reason)


def note_feedback(incoming: Incoming, reason: str) -> None:
    append(_feedback_store(incoming), "feedback", reason.strip())


def feedback(incoming: Incoming) -> list[str]:
    """The reasons that were given for denied stops."""
    return list(_feedback_store(incoming).read().get("feedback", ()))


def prompt_unless_feedback(incoming: Incoming, prompt: str, files: dict[str, bool]) -> Decoded:
    if prompt.strip() in feedback(incoming):
        return Decoded(incoming.event("pre-prompt", prompt=prompt, only_for_imported=True))
    return Decoded(incoming.event("pre-prompt", prompt=prompt, named_files=files))


def _feedback_store(incoming: Incoming) -> Store:
    """A file of its own, because a user-level install and a project's must each recognise the other's feedback."""
    return Store(os.path.join(os.path.dirname(incoming.memory.path), "feedback.json"))
