"""GitHub Copilot CLI, in the dialect that it speaks to entries under Claude Code's event names."""

import os
import re
from collections.abc import Mapping

from hookline.base.lazy import lazy
from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import (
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
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.tools import MCP_PREFIX
from hookline.model.verdict import Verdict

_may_deny = lazy("hookline.hosts.copilot_denials", "may_deny")  # only an allow needs it

_FILE = {"path": "file_path"}


def _typed_keys(call: Event) -> list[Event]:
    return [call.replace(tool_input={**call.tool_input, "command": call.command.replace("{enter}", "\n")})]


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are `SERVER-TOOL`, and none of its own tools has a dash."""
    from hookline.hosts import mcp  # most one-shot calls do not need it

    name = incoming.text("tool_name")
    if name.startswith(MCP_PREFIX):
        return []
    splits = mcp.every_split(name, "-")
    if len(splits) < 2:
        return splits
    user_file = os.path.join(os.environ.get("COPILOT_HOME") or "~/.copilot", "mcp-config.json")
    files = [user_file, *mcp.project_files(incoming, ".mcp.json", ".github/mcp.json", ".vscode/mcp.json")]
    servers = ["github-mcp-server", *mcp.servers_in(files, "mcpServers", "servers")]
    return mcp.by_prefix(name, "-", servers) or splits


_TYPES = Tool("Bash", {"input": "command"}, shell="posix", background=True, only_with="input", resolve=_typed_keys)
TOOLS = Tools(
    {
        "Bash": Tool("Bash", shell="posix", windows_shell="powershell"),  # hooks may get `powershell` by this name
        "powershell": Tool("PowerShell", shell="powershell"),
        "write_bash": _TYPES,
        "write_powershell": _TYPES._replace(name="PowerShell", shell="powershell"),
        "Read": Tool("Read", _FILE),
        "Write": Tool("Write", _FILE | {"file_text": "content"}),
        "Edit": Tool("Edit", _FILE | {"old_str": "old_string", "new_str": "new_string"}, text_is_patch=True),
        "Agent": Tool("Agent", {"agent_type": "subagent_type"}),
        **{name: Tool(name) for name in ("Grep", "Glob", "WebFetch", "WebSearch")},
        **harmless("read_bash stop_bash list_bash read_powershell stop_powershell list_powershell"),
        **harmless(
            "read_agent list_agents write_agent skill fetch_copilot_cli_documentation AskUserQuestion TodoWrite"
        ),
        **harmless("sql session_store_sql"),  # on its own databases
    },
    hook_names={
        "bash": "Bash",
        "view": "Read",
        "create": "Write",
        "edit": "Edit",
        "apply_patch": "Edit",
        "grep": "Grep",
        "rg": "Grep",
        "glob": "Glob",
        "task": "Agent",
        "web_fetch": "WebFetch",
        "web_search": "WebSearch",
        "ask_user": "AskUserQuestion",
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PermissionRequest":
            return _permission_request(incoming)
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
            of_turn = transcript.turn_fields(_turn, incoming)
            return Decoded(incoming.event("post-response", repeated=repeated, lazy=of_turn))
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "SessionStart" if incoming.text("source") == "new":
            return Decoded(incoming.event("session-start", source="startup"))
        case "PreCompact":
            return dialect.compaction(incoming)
    return dialect.decode(incoming)


def _permission_request(incoming: Incoming) -> Decoded:
    """This payload is in its other dialect, and for an edit it has only the file's name and a diff."""
    name = incoming.text("toolName")
    usual = {"tool_name": TOOLS.hook_names.get(name, name), "tool_input": incoming.payload.get("toolInput")}
    return tool_calls.decode(incoming._replace(payload=incoming.payload | usual), TOOLS, "permission-request")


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
    if verdict.decision == "allow" and _may_deny(event):
        verdict = verdict.undecided()
    if event.event_type.subject == "tool call":
        return present(
            additionalContext=joined(verdict.context),
            permissionDecision=verdict.decision,
            permissionDecisionReason=verdict.reason,
        ) | if_given(modifiedArgs=tool_calls.native_input(incoming, TOOLS, verdict))
    if event.event_type.subject == "permission":
        return dialect.permission_answer(verdict)
    if verdict.decision == "deny":
        return {"decision": "block", "reason": verdict.reason}
    reply = present(additionalContext=joined(verdict.context), modifiedPrompt=dig(verdict.input, "prompt"))
    if verdict.output is not None:
        reply["modifiedResult"] = {"resultType": "success", "textResultForLlm": tool_calls.result_text(event, verdict)}
    return reply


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
    also_rewrites=("pre-prompt",),
    halts_at=("PermissionRequest",),
    replaces_output=lambda native, event: native == "PostToolUse",
    warns=False,
    lacks=("pre-response",),
    denies_by_status=("pre-tool",),
    start_races_prompt=True,
    hook_shell="bash",
    session_keys=("parent_agent_id", "session_id", "sessionId"),  # inside a sub-agent, session_id is the sub-agent's
    session_variable="COPILOT_AGENT_SESSION_ID",
    identity=lambda payload, reply: payload | if_given(tool_input=reply.get("modifiedArgs")),
    sent=_sent,
)
