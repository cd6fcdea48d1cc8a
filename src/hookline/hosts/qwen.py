"""Qwen Code. Its events and replies are Claude Code's, and its tools are Gemini CLI's."""

import os
import re

from hookline.hosts import dialect, gemini, memory, tool_calls, transcript
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless, joined
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.verdict import Verdict


def _windows_shell() -> str:
    """Qwen chooses by these variables, which its hooks inherit."""
    terminal = os.environ.get("TERM", "")
    if os.environ.get("MSYSTEM", "").startswith(("MINGW", "MSYS")) or "msys" in terminal or "cygwin" in terminal:
        return "posix"
    if os.environ.get("COMSPEC", "").lower().endswith(("powershell.exe", "pwsh.exe")):
        return "powershell"
    return "cmd"


TOOLS = Tools(
    {
        "run_shell_command": Tool("Bash", shell="posix", windows_shell=_windows_shell, folder_keys=("directory",)),
        "monitor": Tool(
            "Bash", shell="posix", windows_shell=_windows_shell, folder_keys=("directory",), background=True
        ),
        "read_file": Tool("Read"),
        "write_file": Tool("Write"),
        "edit": Tool("Edit"),
        "replace": Tool("Edit"),
        "notebook_edit": Tool("NotebookEdit"),
        "grep_search": Tool("Grep"),
        "search_file_content": Tool("Grep"),
        "glob": Tool("Glob"),
        "list_directory": Tool("LS"),
        "web_fetch": Tool("WebFetch"),
        "web_search": Tool("WebSearch"),
        "agent": Tool("Agent"),
        "task": Tool("Agent"),
        **dict.fromkeys(("zoom_image", "display_image", "lsp", "read_mcp_resource", "workflow"), READER),
        **harmless("skill todo_write ask_user_question enter_plan_mode exit_plan_mode enter_worktree exit_worktree"),
        **harmless("cron_create cron_delete cron_list loop_wakeup list_agents send_message task_stop tool_search"),
        **harmless("get_goal update_goal record_artifact report_findings"),
        **harmless("exec"),  # JavaScript, which can only call the other tools
    },
    hook_names={"tool_call": ""},  # the hook fires for the tool that it calls
)
_SHELL_REPORT = r"(?s).*?\nOutput: (?P<output>.*)\nError: .*?\nExit Code: (?P<code>\d+)\nSignal: "


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse":
            return _before_tool(incoming)
        case "PermissionRequest":
            return tool_calls.decode(incoming, TOOLS, "permission-request")
        case "PostToolUse" | "PostToolUseFailure":
            duration = incoming.payload.get("duration_ms")
            return tool_calls.after(incoming, TOOLS, duration_ms=duration, **_result(incoming))
        case "UserPromptSubmit" if not incoming.text("submitted_prompt"):  # a tool's result, or a denied stop's reason
            return Decoded()
        case "UserPromptSubmit":
            files = gemini.referenced_files(incoming, incoming.text("prompt"))
            return Decoded(incoming.event("pre-prompt", prompt=incoming.text("submitted_prompt"), named_files=files))
        case "SubagentStart":
            return Decoded(incoming.event("subagent-start", prompt=_subagent_prompt(incoming)), rewritable=False)
        case "Stop":
            return dialect.decode(incoming, lazy=transcript.turn_fields(_turn, incoming))
    return dialect.decode(incoming)


def _before_tool(incoming: Incoming) -> Decoded:
    """A sub-agent's prompt cannot be changed here, so it is only remembered for SubagentStart, which lacks it."""
    decoded = tool_calls.decode(incoming, TOOLS, "pre-tool")
    call = decoded.events[0]
    if call.tool_kind == "agent":
        memory.append(incoming.memory, "prompts", [incoming.text("tool_call_id"), call.tool_input.get("prompt", "")])
    return decoded


def _subagent_prompt(incoming: Incoming) -> object:
    for call_id, prompt in reversed(incoming.memory.read().get("prompts", [])):
        if incoming.text("agent_id").endswith(call_id):
            return prompt
    return ""


def _result(incoming: Incoming) -> Json:
    response, error = incoming.payload.get("tool_response"), incoming.text("error")
    if TOOLS.has_exit_code(incoming):
        report = re.match(_SHELL_REPORT, error or str(dig(response, "llmContent")))
        if report:
            result = tool_calls.shell_result(int(report["code"]), report["output"].removesuffix("(empty)"))
            result["error"] = result["error"] or error
            return result
    return {"tool_response": response, "error": error, "exit_code": None}


def _turn(incoming: Incoming) -> Turn:
    tokens, complete = 0, None
    for row in transcript.backwards(incoming.text("transcript_path"), '"assistant"', '"user"'):
        if row.get("isSidechain") or row.get("type") == "system":
            continue
        if complete is None:
            parts = dig(row, "message", "parts") or ()
            complete = row.get("type") == "assistant" and not any("functionCall" in part for part in parts)
        if row.get("type") == "assistant":
            tokens += dig(row, "usageMetadata", "candidatesTokenCount") or 0
        elif row.get("type") == "user" and not row.get("subtype"):
            return Turn(tokens, row.get("timestamp", ""), complete)
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if verdict.output is None:
        return dialect.encode(incoming, event, verdict)
    # After a tool, a request to stop ends nothing. Its reason only takes the result's place.
    reason = joined([dialect.RESULT_WAS_REPLACED, tool_calls.result_text(event, verdict), *verdict.context])
    return dialect.encode(incoming, event, verdict._replace(halt=reason, context=()))


HOST = Host(
    name="qwen",
    title="Qwen Code",
    verified="0.24.4",
    events=dialect.EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    context_caps={
        "SessionStart": 60_000,
        "UserPromptSubmit": 60_000,
        "PostToolUse": 10_000,
        "PostToolUseFailure": 10_000,
    },
    size=gemini.escaped_length,
    asks=True,
    allows=False,  # the last hook's answer wins, so an allow would cancel somebody else's deny
    rewrites=False,
    replaces_output=lambda native, event: native == "PostToolUse",
    lacks=("pre-response",),
    headless_gaps=("session-end",),
    denies_by_status=("pre-tool", "pre-prompt", "post-response", "subagent-stop"),
    reads_json_of_denial=False,
    hook_shell="bash",
    session_variable="QWEN_CODE_SESSION_ID",
)
