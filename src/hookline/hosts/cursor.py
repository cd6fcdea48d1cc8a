"""Cursor. Written from its documentation and from its users' reports; it has not been run."""

import json
import os
from contextlib import suppress

from hookline.base import system
from hookline.hosts import dialect, memory, tool_calls
from hookline.hosts.base import (
    BY_ARGUMENTS,
    READER,
    Decoded,
    Host,
    Incoming,
    Json,
    Tool,
    Tools,
    dig,
    harmless,
    if_given,
    joined,
    present,
)
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.tools import mcp_name
from hookline.model.verdict import Verdict

EVENTS: dict[str, EventName] = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "pre-prompt",
    "preToolUse": "pre-tool",
    "beforeMCPExecution": "pre-tool",
    "postToolUse": "post-tool",
    "postToolUseFailure": "post-tool",
    "afterAgentResponse": "post-response",
    "stop": "post-response",
    "subagentStop": "subagent-stop",
    "preCompact": "pre-compact",
    "sessionEnd": "session-end",
}
UNKNOWN_SERVER = "unknown"


def _mcp_names(incoming: Incoming) -> list[str]:
    """Only beforeMCPExecution names the server. The other events have `MCP:TOOL`."""
    name = incoming.text("tool_name")
    if not name.startswith("MCP:"):
        return []
    tool = name.removeprefix("MCP:")
    server = incoming.text("mcp_server_name") or dig(incoming.memory.read(), "mcp_servers", tool)
    if server:
        return [mcp_name(server, tool)]
    from hookline.hosts import mcp, registration  # most one-shot calls do not need them

    files = ["~/.cursor/mcp.json", os.path.join(incoming.project_dir, ".cursor", "mcp.json")]
    servers = mcp.servers_in(files, "mcpServers")
    if incoming.native == "preToolUse" and len(servers) > 1:
        for install in "project", "user", "managed":
            if registration.has_own_entry(HOST, "beforeMCPExecution", incoming.project_dir, install):
                return [mcp_name(UNKNOWN_SERVER, tool)]  # rules on a server get their turn at that event
    return [mcp_name(server, tool) for server in servers or [UNKNOWN_SERVER]]


TOOLS = Tools(
    {
        "Shell": Tool("Bash", shell="posix", windows_shell="powershell", folder_keys=("cwd", "working_directory")),
        "StrReplace": Tool("Edit"),
        "Delete": Tool("Write"),
        "Task": Tool("Agent"),
        "ReadFile": Tool("Read"),
        "EditNotebook": Tool("NotebookEdit", {"target_notebook": "notebook_path"}),
        "ApplyPatch": BY_ARGUMENTS,  # the key of its patch is not documented
        **{name: Tool(name) for name in ("Read", "Write", "Grep", "Glob", "LS", "WebFetch", "WebSearch")},
        "ReadLints": READER,
        "SemanticSearch": READER,
        **harmless("TodoWrite AskQuestion SwitchMode CreatePlan"),
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    repeated = bool(incoming.payload.get("loop_count"))
    match incoming.native:
        case "preToolUse" if incoming.text("tool_name").startswith("MCP:") and "mcp_servers" in incoming.memory.read():
            return Decoded()  # this session has shown that beforeMCPExecution follows, and the call is judged there
        case "beforeMCPExecution":
            return _before_mcp(incoming)
        case "preToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "postToolUse" | "postToolUseFailure":
            return tool_calls.after(incoming, TOOLS, duration_ms=incoming.payload.get("duration"), **_result(incoming))
        case "beforeSubmitPrompt":
            return memory.prompt_unless_feedback(incoming, incoming.text("prompt"), _attached_files(incoming))
        case "afterAgentResponse":  # only the stop that follows can be answered, and it lacks the text
            memory.save(incoming.memory, "response", incoming.text("text"))
            return Decoded()
        case "stop" if incoming.text("status") == "aborted":  # the user pressed stop, which no hook may undo
            return Decoded()
        case "stop":
            lazy = {"response": lambda event: incoming.memory.read().get("response", "")}
            tokens = incoming.payload.get("output_tokens")
            return Decoded(incoming.event("post-response", repeated=repeated, response_tokens=tokens, lazy=lazy))
        case "subagentStop":
            agent_type, summary = incoming.text("subagent_type"), incoming.text("summary")
            return Decoded(incoming.event("subagent-stop", repeated=repeated, agent_type=agent_type, response=summary))
        case "preCompact":
            return dialect.compaction(incoming)
        case "sessionStart":
            return Decoded(incoming.event("session-start", source="startup"))
    return Decoded(incoming.event("session-end", source=incoming.text("reason")))


def _before_mcp(incoming: Incoming) -> Decoded:
    with suppress(OSError), incoming.memory.edit() as remembered:
        remembered.setdefault("mcp_servers", {})[incoming.text("tool_name")] = incoming.text("mcp_server_name")
    as_in_other_events = incoming.payload | {"tool_name": f"MCP:{incoming.text('tool_name')}"}
    calls = tool_calls.before(incoming._replace(payload=as_in_other_events), TOOLS)
    return Decoded(*calls.events, rewritable=False)


def _attached_files(incoming: Incoming) -> dict[str, bool]:
    files = incoming.mentioned_files(incoming.text("prompt"))
    for attachment in incoming.payload.get("attachments") or ():
        path = dig(attachment, "file_path") or dig(attachment, "filePath")
        if dig(attachment, "type") == "file" and isinstance(path, str):
            files[system.absolute_path(path, incoming.project_dir)] = False
    return files


def _result(incoming: Incoming) -> Json:
    response = incoming.payload.get("tool_output")
    with suppress(TypeError, ValueError):
        response = json.loads(response or "")
    code = dig(response, "exitCode")
    error = ""
    if incoming.native == "postToolUseFailure":
        error = incoming.text("error_message") or "The tool failed."
    elif code:
        error = f"Exit code {code}"
    return {"tool_response": response, "error": error, "exit_code": code}


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if verdict.decision != "deny":
        new_input = tool_calls.native_input(incoming, TOOLS, verdict)
        changes = if_given(updated_input=new_input, updated_mcp_tool_output=verdict.output)
        return present(additional_context=joined(verdict.context), env=verdict.env) | changes
    match event.event_type.subject:
        case "tool call":
            return {"permission": "deny", "user_message": verdict.reason, "agent_message": verdict.reason}
        case "prompt":
            return {"continue": False, "user_message": verdict.reason}
    return {"followup_message": verdict.reason}


def before_reply(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    if verdict.decision == "deny" and event.event_type.denial == "resumes work":
        memory.note_feedback(incoming, verdict.reason)


HOST = Host(
    name="cursor",
    title="Cursor",
    verified="",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=before_reply,
    context_caps=dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "postToolUse"), 10_000),
    warns=False,
    denies_by_status=("pre-tool",),
    silence="{}",  # with failClosed, the editor takes no output for a failure and blocks the tool
    session_keys=("conversation_id", "session_id"),
    replaces_output=lambda native, event: native == "postToolUse" and event.tool_kind == "mcp",
    lacks=("notification", "permission-request", "pre-response"),
    session_variable="CURSOR_CONVERSATION_ID",
    names_subagents=False,
)
