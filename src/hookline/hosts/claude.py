"""Claude Code."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless, if_given
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.verdict import Verdict

TOOLS = Tools(
    {
        "Bash": Tool("Bash", shell="posix"),
        "PowerShell": Tool("PowerShell", shell="powershell"),
        "Monitor": Tool("Bash", shell="posix", background=True, only_with="command"),  # it can watch other things too
        "Task": Tool("Agent"),
        **{name: Tool(name) for name in ("Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Agent")},
        **{name: Tool(name) for name in ("Grep", "Glob", "LS", "WebFetch", "WebSearch")},
        "Workflow": READER,  # its script is JavaScript that starts sub-agents, whose calls fire hooks
        "LSP": READER,
        "ReadMcpResourceTool": READER,
        **harmless("Skill"),  # what a skill does as it loads is judged apart
        **harmless("AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree ReportFindings TodoWrite"),
        **harmless("CronCreate CronDelete CronList ScheduleWakeup ListAgents SendMessage ListMcpResourcesTool"),
        **harmless("TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate ToolSearch DeferredToolPlaceholder"),
    }
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse" if incoming.text("tool_name") == "Skill":
            return _before_skill(incoming)
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PermissionRequest":
            return tool_calls.decode(incoming, TOOLS, "permission-request")
        case "PostToolUse" | "PostToolUseFailure":
            duration = incoming.payload.get("duration_ms")
            return tool_calls.after(incoming, TOOLS, duration_ms=duration, **_result(incoming))
        case "UserPromptSubmit" if incoming.text("prompt").lstrip().startswith("<task-notification>"):
            return dialect.only_for_imported(dialect.decode(incoming))
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
            return _prompt(incoming)
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "SubagentStop" if not incoming.text("agent_type"):  # the internal sub-agent that /compact uses
            return dialect.only_for_imported(dialect.decode(incoming))
        case "MessageDisplay":
            return Decoded(incoming.event("pre-response", response=incoming.text("delta")))
        case "Stop":
            return dialect.decode(incoming, lazy=transcript.turn_fields(_turn, incoming))
    return dialect.decode(incoming)


def _before_skill(incoming: Incoming) -> Decoded:
    from hookline.hosts import claude_skills  # most one-shot calls do not need it

    (call,) = tool_calls.before(incoming, TOOLS).events
    name, arguments = str(call.tool_input.get("skill") or ""), str(call.tool_input.get("args") or "")
    return Decoded(call, implied=claude_skills.calls(incoming, name, arguments))


def _prompt(incoming: Incoming) -> Decoded:
    prompt = incoming.text("prompt")
    event = incoming.event("pre-prompt", prompt=prompt, named_files=incoming.mentioned_files(prompt))
    if not prompt.lstrip().startswith("/"):
        return Decoded(event)
    from hookline.hosts import claude_skills  # most one-shot calls do not need it

    return Decoded(event, implied=claude_skills.calls_in_prompt(incoming))


def _result(incoming: Incoming) -> Json:
    response, error = incoming.payload.get("tool_response"), incoming.text("error")
    if incoming.native == "PostToolUseFailure" and not error:
        error = "The tool failed."
    code = None
    if TOOLS.has_exit_code(incoming):
        status = re.match(r"Exit code (\d+)\n?", error)
        if status:
            code = int(status[1])
            response = tool_calls.shell_response(error[status.end() :])
        elif not error and not _hides_exit_code(response):
            code = 0
    return {"tool_response": response, "error": error, "exit_code": code}


def _hides_exit_code(response: object) -> bool:
    """Claude reports a success, with no code, when `grep` finds nothing and when a command is still running."""
    return bool(dig(response, "returnCodeInterpretation") or dig(response, "backgroundTaskId"))


def _turn(incoming: Incoming) -> Turn:
    """Only the user's rows name their turn, so a reply counts once a row of this turn is found before it."""
    turn_id = incoming.text("prompt_id")
    if not turn_id:
        return Turn()
    tokens: dict[str, int] = {}
    total, started, complete = None, "", None
    for row in transcript.backwards(incoming.text("transcript_path"), '"output_tokens"', '"promptId"'):
        if row.get("isSidechain") or row.get("type") not in ("user", "assistant"):
            continue
        if complete is None:
            complete = row["type"] == "assistant" and dig(row, "message", "stop_reason") != "tool_use"
        if row["type"] == "assistant":  # there is a row for each block of a message, each with the usage so far
            tokens.setdefault(dig(row, "message", "id"), dig(row, "message", "usage", "output_tokens") or 0)
        elif row.get("promptId") == turn_id:
            total, started = sum(tokens.values()), row.get("timestamp", "")
        else:
            break
    return Turn(total, started, bool(complete and started))


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if event.name == "pre-response":
        return dialect.specific_output(incoming, if_given(displayContent=dig(verdict.input, "response")))
    reply = dialect.encode(incoming, event, verdict, tool_calls.native_input(incoming, TOOLS, verdict))
    if verdict.output is None:
        return reply
    return dialect.with_specific(reply, incoming, updatedToolOutput=verdict.output)


def _replaces_output(native: str, event: Event) -> bool:
    """It ignores a result of its own tools that does not have the tool's shape, and plain text never has."""
    if native != "PostToolUse":
        return False
    original = event.raw.get("tool_response", event.tool_response)  # a simulated event has no payload
    return event.tool_kind == "mcp" or type(event.tool_response) is type(original)


def before_reply(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    memory.note_spawn(incoming, event, verdict)
    if verdict.env:
        _export(verdict.env)


def _export(variables: Mapping[str, str]) -> None:
    """Claude's shell sources the file that CLAUDE_ENV_FILE names."""
    from shlex import quote  # most one-shot calls do not need it

    path = os.environ.get("CLAUDE_ENV_FILE")
    if not path:
        return
    lines = "".join(f"export {name}={quote(value)}\n" for name, value in variables.items())
    with open(path, "a", encoding="utf-8", errors="surrogateescape") as file:
        file.write("\n" + lines)  # another hook's last line may lack its newline


HOST = Host(
    name="claude",
    title="Claude Code",
    verified="2.1.358",
    events=dialect.EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=before_reply,
    context_caps=dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"), 10_000
    ),
    asks=True,
    allows=True,
    response_event="MessageDisplay",
    also_rewrites=("permission-request",),
    halts_at=("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SubagentStop"),
    replaces_output=_replaces_output,
    exports=True,
    denies_by_status=("pre-tool", "pre-prompt"),  # at a stop, it would show the whole registered command too
    session_variable="CLAUDE_CODE_SESSION_ID",
)
