"""GitHub Copilot CLI, in the dialect that it speaks to entries under Claude Code's event names."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from hookline.hosts import base, claude, patch, settings_file, transcript
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool, joined, present
from hookline.hosts.transcript import Turn, dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

TOOLS = {
    "Read": Tool("Read", {"path": "file_path"}),
    "Write": Tool("Write", {"path": "file_path", "file_text": "content"}),
    "Edit": Tool("Edit", {"path": "file_path", "old_str": "old_string", "new_str": "new_string"}),
    "Agent": Tool("Agent", {"agent_type": "subagent_type"}),
}


def decode(incoming: Incoming) -> list[Event]:
    match incoming.native:
        case "PreToolUse":
            return base.before_tool(*_calls(incoming, "pre-tool"))
        case "PostToolUse" | "PostToolUseFailure":
            return base.after_tool(*_calls(incoming, "post-tool", **_result(incoming)))
        case "UserPromptSubmit" | "Stop" if incoming.text("agent_id"):  # it sends these for sub-agents too
            return []
        case "UserPromptSubmit":
            base.forget_spawns(incoming)
            return base.unless_feedback(incoming, incoming.text("prompt"))
        case "Stop":
            facts = transcript.turn_facts(_turn, incoming)
            return [
                incoming.event("post-response", repeated=bool(incoming.payload.get("stop_hook_active")), lazy=facts)
            ]
        case "SubagentStart":
            return base.unless_spawned(incoming)
        case "SessionStart" if incoming.text("source") == "new":
            return [incoming.event("session-start", source="startup")]
        case "PreCompact":
            return base.compaction(incoming)
    return [claude.plain_event(incoming)]


def _calls(incoming: Incoming, name: str, **fields: object) -> list[Event]:
    event = base.tool_event(incoming, name, TOOLS, **fields)
    is_patch = event.tool_name == "Edit" and incoming.text("tool_input")
    return patch.split(event, incoming.text("tool_input")) if is_patch else [event]


def _result(incoming: Incoming) -> Json:
    text, error = dig(incoming.payload, "tool_result", "text_result_for_llm"), incoming.text("error")
    if incoming.text("tool_name") != "Bash" or error:
        return {"tool_response": text, "error": error}
    ending = re.search(r"<[^<]* exit code (\d+)>\s*\Z", text := str(text))  # a failed command is marked a success
    code, output = (int(ending[1]), text[: ending.start()]) if ending else (None, text)
    return {"tool_response": base.shell_response(output), "exit_code": code, "error": base.shell_error(code, output)}


def _turn(incoming: Incoming) -> Turn:
    tokens, last = 0, None
    kinds = ("user.message", "assistant.message", "session.usage_record")
    for row in transcript.backwards(incoming.text("transcript_path"), *kinds):
        if "agentId" in row or row.get("type") not in kinds:
            continue
        last = last or row
        tokens += dig(row, "data", "usage", "outputTokens") or 0
        if row["type"] == "user.message" and dig(row, "data", "content") not in ("", *base.feedback(incoming)):
            complete = last["type"] == "assistant.message" and not dig(last, "data", "toolRequests")
            return Turn(tokens, row.get("timestamp", ""), complete, dig(last, "data", "content") if complete else "")
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    base.note_spawn(incoming, event, verdict)
    reply = present(additionalContext=joined(verdict.context))
    if event.name == "pre-tool":
        new_input = verdict.input and base.native_input(incoming, TOOLS, verdict.input)
        return reply | present(
            permissionDecision=verdict.decision, permissionDecisionReason=verdict.reason, modifiedArgs=new_input
        )
    if verdict.decision != "deny":
        return reply
    if event.name == "post-response":
        base.note_feedback(incoming, verdict.reason)
    return {"decision": "block", "reason": verdict.reason}


def _sent(payload: Mapping[str, object]) -> bool:
    # Claude Code's payloads have no time stamp. The variables are for the day that they get one.
    return "timestamp" in payload and ("COPILOT_PROJECT_DIR" in os.environ or "CLAUDECODE" not in os.environ)


def trusted(project_dir: str | None, file: str) -> bool:
    listed = dig(settings_file.read("~/.copilot/config.json"), "trustedFolders") or ()
    return not project_dir or any(folder in listed for folder in settings_file.upwards(project_dir))


HOST = Host(
    name="copilot",
    title="GitHub Copilot CLI",
    verified="1.0.102",
    events=claude.EVENTS,
    decode=decode,
    encode=encode,
    context_caps={**claude.HOST.context_caps} | dict.fromkeys(("SessionStart", "UserPromptSubmit"), 60_000),
    asks=True,
    allows=True,
    warns=False,
    session_keys=("parent_agent_id", "session_id", "sessionId"),  # inside a sub-agent, session_id is the sub-agent's
    session_variable="COPILOT_AGENT_SESSION_ID",
    identity=lambda payload, reply: payload | present(tool_input=reply.get("modifiedArgs")),
    sent=_sent,
    settings=Settings(
        file=".github/hooks/hookline.json",
        user_file=".copilot/hooks/hookline.json",
        handler=lambda native, command: {"type": "command", "bash": command, "timeoutSec": base.TIMEOUT},
        programs=("copilot",),
        marks=(".github/hooks", ".copilot"),
        next_steps="trust the folder. Until then `copilot -p` skips a project's hooks without a word.",
        grouped=False,
        required={"version": 1},
        user_start='"${COPILOT_PROJECT_DIR}"',
        trusted=trusted,
        chokes_on=("comment", "trailing comma", "BOM"),
    ),
)
