"""CodeBuddy Code. Its events, tools and replies are Claude Code's."""

from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import BY_ARGUMENTS, READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.verdict import Verdict

_FEEDBACK = "Stop hook feedback:\n"
TOOLS = Tools(
    {
        "Bash": Tool("Bash", shell="posix"),
        "PowerShell": Tool("PowerShell", shell="powershell"),
        "Monitor": Tool("Bash", shell="posix", background=True, only_with="command"),  # it can watch other things too
        "ViewImage": Tool("Read", {"image_path": "file_path"}),
        "NotebookRead": Tool("Read"),
        **{name: Tool(name) for name in ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Agent")},
        **{name: Tool(name) for name in ("Grep", "Glob", "WebFetch", "WebSearch")},
        **dict.fromkeys(("LSP", "Workflow", "ReadMcpResource", "Artifact"), READER),
        **dict.fromkeys(("ImageGen", "VideoGen"), BY_ARGUMENTS),
        **harmless("DeferExecuteTool REPL"),  # hooks run for each tool that they call
        **harmless("Skill SlashCommand ToolSearch WaitForMcpServers ListMcpResources StructuredOutput"),
        **harmless("AskUserQuestion AskUserForStructuredInput SendUserMessage PushNotification ReportFindings"),
        **harmless("EnterPlanMode ExitPlanMode EnterWorktree LeaveWorktree CronCreate CronDelete CronList"),
        **harmless("TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete SendMessage"),
        **harmless("ArtifactControl"),
    }
)


def decode(incoming: Incoming) -> Decoded:
    if not incoming.text("agent_id"):  # it gives the main agent a type too
        incoming = incoming._replace(payload=incoming.payload | {"agent_type": ""})
    match incoming.native:
        case _ if incoming.text("tool_name") == "DeferExecuteTool":  # the tool that it calls has its own events
            return Decoded()
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PermissionRequest":
            return tool_calls.decode(incoming, TOOLS, "permission-request")
        case "PostToolUse" | "PostToolUseFailure":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "UserPromptSubmit" if _is_its_own_prompt(incoming):
            return Decoded()
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
            return dialect.decode(incoming, named_files=incoming.mentioned_files(incoming.text("prompt")))
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "Stop":
            return dialect.decode(incoming, lazy=transcript.turn_fields(_turn, incoming))
    return dialect.decode(incoming)


def _is_its_own_prompt(incoming: Incoming) -> bool:
    """It sends the reason for a denied stop through its prompt event, and does not mark that one as its own."""
    return bool(incoming.payload.get("is_internal_continuation")) or incoming.text("prompt").startswith(_FEEDBACK)


def _result(incoming: Incoming) -> Json:
    """Most failures come as a PostToolUse whose result says so."""
    response, error = incoming.payload.get("tool_response"), incoming.text("error")
    code = dig(response, "exitCode")
    if TOOLS.has_exit_code(incoming) and isinstance(code, int):
        output = f"{dig(response, 'stdout') or ''}{dig(response, 'stderr') or ''}"
        return {"tool_response": response, "exit_code": code, "error": tool_calls.shell_error(code, output)}
    if dig(response, "is_error"):
        error = str(dig(response, "error") or "The tool failed.")
    return {"tool_response": response, "exit_code": None, "error": error}


def _turn(incoming: Incoming) -> Turn:
    from datetime import UTC, datetime  # slow to import

    tokens: dict[str, int] = {}  # the calls of one message each have a row, with the same usage
    complete = None
    for row in transcript.backwards(incoming.text("transcript_path"), '"conversationRequestId"'):
        details = row.get("providerData")
        if complete is None:
            complete = row.get("role") == "assistant"
        if dig(details, "usage"):
            tokens[dig(details, "messageId")] = dig(details, "usage", "outputTokens") or 0
        if row.get("role") == "user" and not dig(details, "isMeta"):
            started = datetime.fromtimestamp(row.get("timestamp", 0) / 1000, UTC).isoformat()
            return Turn(sum(tokens.values()), started, complete)
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    reply = dialect.encode(incoming, event, verdict, tool_calls.native_input(incoming, TOOLS, verdict))
    if verdict.output is None:
        return reply
    return dialect.with_specific(reply, incoming, updatedToolOutput=tool_calls.result_text(event, verdict))


HOST = Host(
    name="codebuddy",
    title="CodeBuddy Code",
    verified="2.192.0",
    events=dialect.EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=memory.note_spawn,
    context_caps=dict.fromkeys(("SessionStart", "UserPromptSubmit", "PostToolUse"), 10_000),
    asks=True,
    allows=True,
    halts_at=("PreToolUse",),  # at a stop, "continue": false makes it go on
    replaces_output=lambda native, event: True,
    lacks=("pre-response",),
    headless_gaps=("session-end",),
    denies_by_status=("pre-tool", "pre-prompt"),  # at a stop, it would show the whole registered command too
    resumes_subagents=False,
    hook_shell="$SHELL",
    session_variable="CODEBUDDY_SESSION_ID",
)
