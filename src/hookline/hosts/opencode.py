"""OpenCode. It has no command hooks, so opencode.js forwards its plugin hooks and applies Claude Code's replies."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping

from hookline.hosts import base, claude, patch
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool, present
from hookline.hosts.transcript import dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

EVENTS = {
    "session.created": "session-start",
    "chat.message": "pre-prompt",
    "tool.execute.before": "pre-tool",
    "tool.execute.after": "post-tool",
    "message.part.updated": "post-tool",  # the only sign that a tool has thrown an error
    "session.idle": "post-response",
    "subagent.idle": "subagent-stop",
    "session.compacting": "pre-compact",
    "permission.asked": "notification",
    "dispose": "session-end",
}
_FILE = {"filePath": "file_path"}
TOOLS = {
    "bash": Tool("Bash", folder_keys=("workdir",)),
    "read": Tool("Read", _FILE),
    "write": Tool("Write", _FILE),
    "edit": Tool("Edit", _FILE | {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"}),
    "grep": Tool("Grep"),
    "glob": Tool("Glob"),
    "list": Tool("LS"),
    "webfetch": Tool("WebFetch"),
    "websearch": Tool("WebSearch"),
    "task": Tool("Agent"),
}


def decode(incoming: Incoming) -> list[Event]:
    payload = incoming.payload
    match incoming.native:
        case "tool.execute.before":
            return base.before_tool(*_calls(incoming, "pre-tool"))
        case "message.part.updated" if not dig(payload, "properties", "part", "state", "error"):
            return []
        case "tool.execute.after" | "message.part.updated":
            return base.after_tool(*_calls(incoming, "post-tool", **_result(payload)))
        case "chat.message":
            return base.unless_feedback(incoming, _typed(payload["output"]))
        case "session.idle":
            return _stop(incoming)
        case "subagent.idle":
            return [incoming.event("subagent-stop", response=incoming.text("text"), repeated=bool(payload["round"]))]
        case "session.compacting":
            return base.compaction(incoming)
        case "permission.asked":
            message = f"OpenCode needs your permission to use {dig(payload, 'properties', 'permission')}"
            return [incoming.event("notification", source="permission_prompt", message=message)]
    return [incoming.event(EVENTS[incoming.native], source=incoming.text("source"))]


def _flat(incoming: Incoming) -> Incoming:
    """With the tool call under the keys that the other agents use."""
    call = incoming.payload.get("input") or dig(incoming.payload, "properties", "part") or {}
    arguments = dig(incoming.payload, "output", "args") or call.get("args") or dig(call, "state", "input")
    own = {"tool_name": call.get("tool"), "tool_input": arguments, "tool_use_id": call.get("callID")}
    return incoming._replace(payload=incoming.payload | own)


def _calls(incoming: Incoming, name: str, **fields: object) -> list[Event]:
    event = base.tool_event(_flat(incoming), name, TOOLS, **fields)
    return patch.split(event, event.tool_input["patchText"]) if "patchText" in event.tool_input else [event]


def _result(payload: Json) -> Json:
    output, code = dig(payload, "output", "output"), dig(payload, "output", "metadata", "exit")
    if dig(payload, "input", "tool") != "bash":
        return {"tool_response": output, "error": dig(payload, "properties", "part", "state", "error") or ""}
    return {"tool_response": base.shell_response(output), "exit_code": code, "error": base.shell_error(code, output)}


def _typed(message: Json) -> str:
    return "\n".join(part["text"] for part in message["parts"] if part["type"] == "text" and not part.get("synthetic"))


def _stop(incoming: Incoming) -> list[Event]:
    messages, prompts = incoming.payload.get("messages", []), incoming.payload.get("prompts", [])
    if messages and dig(messages[-1], "error", "name") == "MessageAbortedError":  # the user pressed stop
        return []
    own = [each for each in prompts if _typed(each).strip() not in base.feedback(incoming)]
    told: Json = {"response": incoming.text("text"), "repeated": own[-1:] != prompts[-1:]}
    if own:
        since = own[-1]["message"]["time"]["created"]
        turn = [each["tokens"] for each in messages if each["time"]["created"] >= since]
        told["response_tokens"] = sum(tokens["output"] + tokens["reasoning"] for tokens in turn)
        told["duration_ms"] = round(time.time() * 1000 - since)
    return [incoming.event("post-response", **told)]


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if event.name == "post-response" and verdict.decision:
        base.note_feedback(incoming, verdict.reason)
    new_input = verdict.input and base.native_input(_flat(incoming), TOOLS, verdict.input)
    return claude.reply(incoming, event, verdict, new_input) | present(env=verdict.env)


def plugin(commands: Mapping[str, str]) -> str:
    with open(f"{os.path.dirname(__file__)}/opencode.js", encoding="utf-8") as file:
        return file.read().replace("@COMMANDS@", json.dumps(commands, indent=2))


HOST = Host(
    name="opencode",
    title="OpenCode",
    verified="1.19.5",
    events=EVENTS,
    decode=decode,
    encode=encode,
    context_caps=dict.fromkeys(("session.created", "chat.message", "tool.execute.after"), 100_000),
    exports=True,
    headless_gaps=("post-response",),
    session_variable="OPENCODE_SESSION_ID",
    identity=lambda payload, reply: [payload.get("session_id"), payload.get("call") or payload],
    settings=Settings(
        file=".opencode/plugins/hookline.js",
        user_file=".config/opencode/plugins/hookline-user.js",
        plugin=plugin,
        programs=("opencode",),
        marks=(".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"),
        next_steps="",
    ),
)
