"""Cursor. Written from its documentation and from its users' reports; it has not been run."""

from __future__ import annotations

import json
from contextlib import suppress

from hookline.hosts import base
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool, joined, present
from hookline.hosts.transcript import dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

EVENTS = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "pre-prompt",
    "preToolUse": "pre-tool",
    "postToolUse": "post-tool",
    "postToolUseFailure": "post-tool",
    "afterAgentResponse": "post-response",
    "stop": "post-response",
    "subagentStop": "subagent-stop",
    "preCompact": "pre-compact",
    "sessionEnd": "session-end",
}
TOOLS = {
    "Shell": Tool("Bash", folder_keys=("cwd", "working_directory")),
    "StrReplace": Tool("Edit"),
    "Delete": Tool("Write"),
    "Task": Tool("Agent"),
}


def decode(incoming: Incoming) -> list[Event]:
    repeated = bool(incoming.payload.get("loop_count"))
    match incoming.native:
        case "preToolUse":
            return base.before_tool(_tool_event(incoming, "pre-tool"))
        case "postToolUse" | "postToolUseFailure":
            return base.after_tool(_result(incoming))
        case "beforeSubmitPrompt":
            return base.unless_feedback(incoming, incoming.text("prompt"))
        case "afterAgentResponse":  # only the stop that follows can be answered, and it lacks the text
            incoming.remember("response", incoming.text("text"))
            return []
        case "stop" if incoming.text("status") == "aborted":  # the user pressed stop, which no hook may undo
            return []
        case "stop":
            said = {"response": lambda event: incoming.memory.read().get("response", "")}
            tokens = incoming.payload.get("output_tokens")
            return [incoming.event("post-response", repeated=repeated, response_tokens=tokens, lazy=said)]
        case "subagentStop":
            told = {"agent_type": incoming.text("subagent_type"), "response": incoming.text("summary")}
            return [incoming.event("subagent-stop", repeated=repeated, **told)]
        case "preCompact":
            return base.compaction(incoming)
        case "sessionStart":
            return [incoming.event("session-start", source="startup")]
    return [incoming.event("session-end", source=incoming.text("reason"))]


def _tool_event(incoming: Incoming, name: str, **fields: object) -> Event:
    if incoming.text("tool_name").startswith("MCP:"):
        fields["tool_name"] = "mcp__" + incoming.text("tool_name").removeprefix("MCP:")
    return base.tool_event(incoming, name, TOOLS, **fields)


def _result(incoming: Incoming) -> Event:
    response = incoming.payload.get("tool_output")
    with suppress(TypeError, ValueError):
        response = json.loads(response or "")
    code = dig(response, "exitCode")
    error = f"Exit code {code}" if code else ""
    if incoming.native == "postToolUseFailure":
        error = incoming.text("error_message") or "The tool failed."
    duration = incoming.payload.get("duration")
    return _tool_event(incoming, "post-tool", tool_response=response, error=error, exit_code=code, duration_ms=duration)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if verdict.decision != "deny":
        new_input = verdict.input and base.native_input(incoming, TOOLS, verdict.input)
        return present(additional_context=joined(verdict.context), updated_input=new_input, env=verdict.env)
    if event.name == "pre-tool":
        return {"permission": "deny", "user_message": verdict.reason, "agent_message": verdict.reason}
    if event.name == "pre-prompt":
        return {"continue": False, "user_message": verdict.reason}
    base.note_feedback(incoming, verdict.reason)
    return {"followup_message": verdict.reason}


def handler(native: str, command: str) -> Json:
    return {"command": command, "timeout": base.TIMEOUT, **({"failClosed": True} if native == "preToolUse" else {})}


HOST = Host(
    name="cursor",
    title="Cursor",
    verified="",
    events=EVENTS,
    decode=decode,
    encode=encode,
    context_caps=dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "postToolUse"), 10_000),
    warns=False,
    silence="{}",  # with failClosed, the editor takes no output for a failure and blocks the tool
    session_keys=("conversation_id", "session_id"),
    sent=lambda payload: "cursor_version" in payload,
    lacks=("notification",),
    session_variable="CURSOR_CONVERSATION_ID",
    names_subagents=False,
    settings=Settings(
        file=".cursor/hooks.json",
        user_file=".cursor/hooks.json",
        handler=handler,
        programs=("cursor", "cursor-agent"),
        next_steps="trust the workspace.",
        user_start='"${CURSOR_PROJECT_DIR}"',  # it runs the user's hooks in ~/.cursor
        grouped=False,
        required={"version": 1},
        chokes_on=("comment", "trailing comma", "BOM"),
    ),
)
