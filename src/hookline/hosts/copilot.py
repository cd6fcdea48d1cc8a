"""GitHub Copilot CLI, in the dialect that it speaks to entries under Claude Code's event names."""

import os
import re
from collections.abc import Mapping

from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import Decoded, Host, Incoming, Json, Tool, Tools, dig, if_given, joined, present
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.verdict import Verdict

_FILE = {"path": "file_path"}
TOOLS = Tools(
    {
        "Bash": Tool("Bash", shell="posix"),
        "Read": Tool("Read", _FILE),
        "Write": Tool("Write", _FILE | {"file_text": "content"}),
        "Edit": Tool("Edit", _FILE | {"old_str": "old_string", "new_str": "new_string"}, text_is_patch=True),
        "Agent": Tool("Agent", {"agent_type": "subagent_type"}),
    }
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PostToolUse" | "PostToolUseFailure":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "UserPromptSubmit" | "Stop" if incoming.text("agent_id"):  # it sends these for sub-agents too
            return Decoded()
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
            prompt = incoming.text("prompt")
            return memory.prompt_unless_feedback(incoming, prompt, incoming.mentioned_files(prompt))
        case "Stop":
            repeated = bool(incoming.payload.get("stop_hook_active"))
            lazy = transcript.turn_fields(_turn, incoming)
            return Decoded(incoming.event("post-response", repeated=repeated, lazy=lazy))
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "SessionStart" if incoming.text("source") == "new":
            return Decoded(incoming.event("session-start", source="startup"))
        case "PreCompact":
            return dialect.compaction(incoming)
    return dialect.decode(incoming)


def _result(incoming: Incoming) -> Json:
    response, error = dig(incoming.payload, "tool_result", "text_result_for_llm"), incoming.text("error")
    if error or not TOOLS.has_exit_code(incoming):
        return {"tool_response": response, "error": error}
    # A command that failed is reported as a success. Only the end of the text has its exit code.
    text = str(response)
    ending = re.search(r"<[^<]* exit code (\d+)>\s*\Z", text)
    if not ending:
        return tool_calls.shell_result(None, text)
    return tool_calls.shell_result(int(ending[1]), text[: ending.start()])


def _turn(incoming: Incoming) -> Turn:
    tokens, last = 0, None
    kinds = ("user.message", "assistant.message", "session.usage_record")
    for row in transcript.backwards(incoming.text("transcript_path"), *kinds):
        if "agentId" in row or row.get("type") not in kinds:
            continue
        last = last or row
        tokens += dig(row, "data", "usage", "outputTokens") or 0
        if row["type"] == "user.message" and dig(row, "data", "content") not in ("", *memory.feedback(incoming)):
            started = row.get("timestamp", "")
            if last["type"] != "assistant.message" or dig(last, "data", "toolRequests"):
                return Turn(tokens, started, complete=False)
            return Turn(tokens, started, response=dig(last, "data", "content"))
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if event.event_type.subject == "tool call":
        return present(
            additionalContext=joined(verdict.context),
            permissionDecision=verdict.decision,
            permissionDecisionReason=verdict.reason,
        ) | if_given(modifiedArgs=tool_calls.native_input(incoming, TOOLS, verdict))
    if verdict.decision == "deny":
        return {"decision": "block", "reason": verdict.reason}
    return present(additionalContext=joined(verdict.context))


def before_reply(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    memory.note_spawn(incoming, event, verdict)
    memory.note_denied_response(incoming, event, verdict)


def _sent(payload: Mapping[str, object]) -> bool:
    """If Claude Code's payloads ever get a time stamp too, the variables still tell the two apart."""
    return "COPILOT_PROJECT_DIR" in os.environ or "CLAUDECODE" not in os.environ


HOST = Host(
    name="copilot",
    title="GitHub Copilot CLI",
    verified="1.0.102",
    events=dialect.EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=before_reply,
    context_caps=dict.fromkeys(("SessionStart", "UserPromptSubmit"), 60_000)
    | dict.fromkeys(("PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"), 10_000),
    asks=True,
    allows=True,
    warns=False,
    denies_by_status=("pre-tool",),
    hook_shell="bash",
    session_keys=("parent_agent_id", "session_id", "sessionId"),  # inside a sub-agent, session_id is the sub-agent's
    session_variable="COPILOT_AGENT_SESSION_ID",
    identity=lambda payload, reply: payload | if_given(tool_input=reply.get("modifiedArgs")),
    sent=_sent,
)
