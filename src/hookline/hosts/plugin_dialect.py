"""The payloads and replies that the plugins in plugins/ have in common."""

from hookline.hosts import dialect, tool_calls
from hookline.hosts.base import Decoded, Incoming, Json, if_given, present
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import Verdict


def identity(payload: Json, reply: Json) -> object:
    """A user-level plugin and a project's send the same `call` for one event, even if the first has changed it."""
    return [payload.get("session_id"), payload.get("call") or payload]


def stop(incoming: Incoming, name: EventName) -> Decoded:
    """The end of an agent's turn, from a plugin that has counted the tokens and the time itself."""
    keys = ("response", "repeated", "response_tokens", "duration_ms")
    return Decoded(incoming.event(name, **{key: incoming.payload[key] for key in keys if key in incoming.payload}))


def encode(incoming: Incoming, event: Event, verdict: Verdict, new_input: Json | None) -> Json:
    """Claude Code's reply, with a key for each change that it has none for. `new_input` is in the agent's terms."""
    reply = dialect.encode(incoming, event, verdict, new_input) | present(env=verdict.env)
    if verdict.input and event.name != "pre-tool":
        reply |= if_given(updatedPrompt=verdict.input.get("prompt"), updatedResponse=verdict.input.get("response"))
    if verdict.output is not None:
        reply["updatedToolOutput"] = tool_calls.result_text(event, verdict)
    return reply
