"""Gemini CLI."""

import os
import re
from itertools import islice

from hookline.base import system
from hookline.base.lazy import lazy
from hookline.hosts import dialect, memory, settings_file, tool_calls, transcript
from hookline.hosts.base import (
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
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.tools import mcp_name
from hookline.model.verdict import Verdict

EVENTS: dict[str, EventName] = {
    "SessionStart": "session-start",
    "BeforeAgent": "pre-prompt",
    "BeforeTool": "pre-tool",
    "AfterTool": "post-tool",
    "AfterAgent": "post-response",
    "PreCompress": "pre-compact",
    "Notification": "notification",
    "SessionEnd": "session-end",
}
SUBAGENT_DONE = "complete_task"  # Gemini has no sub-agent events, but a sub-agent ends by calling this tool
# The last lines of a shell tool's result, if the command did not exit with 0.
_SHELL_STATUS = (
    r"(?m)^(?P<label>Exit Code|Signal): (?P<value>\w+)\n"
    r"(?:(?:Signal|Background PIDs|Process Group PGID): .*\n?)+(?:</\w+>|\Z)"
)
_STATUS_WITHIN = 2000  # characters from the end of the result


def _mcp_names(incoming: Incoming) -> list[str]:
    server = dig(incoming.payload, "mcp_context", "server_name")
    if server:
        return [mcp_name(server, dig(incoming.payload, "mcp_context", "tool_name"))]
    name = incoming.text("tool_name")
    if name.startswith("mcp_"):
        server, _, tool = name.removeprefix("mcp_").partition("_")
        return [mcp_name(server, tool)]
    return []


def _real_files(call: Event) -> list[Event]:
    """Gemini drops a leading @, decodes %2E and the like, and searches for the file of an edit."""
    path = call.tool_input.get("file_path")
    if not isinstance(path, str):
        return [call]
    paths = [system.absolute_path(os.path.expanduser(path.replace("\0", "")), call.cwd)]
    if "@" in path or "%" in path or (call.tool_name == "Edit" and not os.path.exists(paths[0])):
        paths = _resolve_path(call, path)
    return [call.replace(tool_input={**call.tool_input, "file_path": each}) for each in paths]


def _real_folder(call: Event) -> list[Event]:
    path = call.tool_input.get("path")
    if not isinstance(path, str) or "%" not in path:
        return [call]
    return [call.replace(tool_input={**call.tool_input, "path": _resolve_path(call, path)[0]})]


_resolve_path = lazy("hookline.hosts.gemini_paths", "resolve")  # most one-shot calls do not need that module
_GREP = Tool("Grep", {"dir_path": "path", "include_pattern": "glob"}, resolve=_real_folder)
TOOLS = Tools(
    {
        "run_shell_command": Tool("Bash", shell="posix", windows_shell="powershell", folder_keys=("dir_path",)),
        "read_file": Tool("Read", path_keys=(), resolve=_real_files),
        "read_many_files": Tool("Read", {"include": "paths"}, resolve=lazy("hookline.hosts.gemini_paths", "expand")),
        "write_file": Tool("Write", path_keys=(), resolve=_real_files),
        "replace": Tool("Edit", path_keys=(), resolve=_real_files),
        "grep_search": _GREP,
        "search_file_content": _GREP,
        "glob": Tool("Glob", {"dir_path": "path"}, resolve=_real_folder),
        "list_directory": Tool("LS", {"dir_path": "path"}, resolve=_real_folder),
        "web_fetch": Tool("WebFetch"),
        "google_web_search": Tool("WebSearch"),
        "invoke_agent": Tool("Agent", {"agent_name": "subagent_type"}),
        "read_mcp_resource": READER,
        **harmless("update_topic write_todos ask_user enter_plan_mode exit_plan_mode activate_skill complete_task"),
        **harmless("list_background_processes read_background_output get_internal_docs list_mcp_resources"),
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "BeforeTool" if incoming.text("tool_name") == SUBAGENT_DONE:
            result = dig(incoming.payload, "tool_input", "result")
            return Decoded(incoming.event("subagent-stop", response=str(dig(result, "response") or result or "")))
        case "AfterTool" if incoming.text("tool_name") == SUBAGENT_DONE:
            return Decoded()
        case "BeforeTool":
            return tool_calls.before(incoming, TOOLS)
        case "AfterTool":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "BeforeAgent":
            prompt = _without_context(incoming.text("prompt"))
            return memory.prompt_unless_feedback(incoming, prompt, referenced_files(incoming, prompt))
        case "AfterAgent":
            turn = transcript.turn_fields(_turn, incoming)
            repeated = bool(incoming.payload.get("stop_hook_active"))
            response = incoming.text("prompt_response")
            return Decoded(incoming.event("post-response", response=response, repeated=repeated, lazy=turn))
        case "AfterModel" if dig(incoming.payload, "llm_response", "text"):
            return Decoded(incoming.event("pre-response", response=incoming.payload["llm_response"]["text"]))
        case "AfterModel":
            return Decoded()
        case "PreCompress":
            return dialect.compaction(incoming, only_if=lambda event: _compacts(incoming))
        case "Notification":
            kind = incoming.text("notification_type").replace("ToolPermission", "permission_prompt")
            return Decoded(incoming.event("notification", source=kind, message=incoming.text("message")))
        case "SessionStart":
            memory.take(incoming.memory, "ended", "session")
            return Decoded(incoming.event("session-start", source=incoming.text("source")))
    return _session_end(incoming)


def _session_end(incoming: Incoming) -> Decoded:
    """/quit sends this event three times, and only the first counts."""
    with incoming.memory.edit() as remembered:
        if remembered.get("ended"):
            return Decoded()
        remembered["ended"] = ["session"]
    return Decoded(incoming.event("session-end", source=incoming.text("reason")))


def referenced_files(incoming: Incoming, prompt: str) -> dict[str, bool]:
    """Gemini has already added the files to the prompt, and has completed each `@name` before them to its path."""
    typed, marker, _ = prompt.partition("--- Content from referenced files ---")
    if not marker:
        return {}
    return incoming.mentioned_files(typed)


def _without_context(prompt: str) -> str:
    """In headless mode, Gemini puts the session's context in front of the prompt."""
    return re.sub(r"(?s)\A<hook_context>.*?</hook_context>\s*", "", prompt)


def _result(incoming: Incoming) -> Json:
    response = incoming.payload.get("tool_response")
    error = str(dig(response, "error", "message") or dig(response, "error") or "")
    if not TOOLS.has_exit_code(incoming):
        return {"tool_response": response, "error": error}
    text, output = str(dig(response, "llmContent") or ""), dig(response, "returnDisplay")
    if not isinstance(output, str):
        output = text
    code = None
    status = re.search(_SHELL_STATUS, _after_output(text, output))
    if status:
        if status["label"] == "Exit Code":
            code = int(status["value"])
        error = tool_calls.shell_error(code, output) or f"Killed by signal {status['value']}\n{output}"
    elif not error and "Process Group PGID: " in text[-_STATUS_WITHIN:]:
        code = 0
    return {"tool_response": tool_calls.shell_response(output), "error": error, "exit_code": code}


def _after_output(text: str, output: str) -> str:
    """The part of a shell result that has the status. The command's own output may hold lines that look like one."""
    printed = output.strip()
    if printed and output is not text and printed in text:
        return text.rpartition(printed)[2]
    return text[-_STATUS_WITHIN:]


def _turn(incoming: Incoming) -> Turn:
    tokens: dict[str, int] = {}
    feedback = memory.feedback(incoming)
    for row in transcript.backwards(incoming.text("transcript_path"), '"gemini"', '"user"'):
        if row.get("type") == "gemini":  # a row is written again each time it changes
            counts = (dig(row, "tokens", key) or 0 for key in ("output", "thoughts"))
            tokens.setdefault(row.get("id", ""), sum(counts))
            continue
        prompt = _prompt(row)
        if prompt and prompt not in feedback:
            return Turn(sum(tokens.values()), row.get("timestamp", ""))
    return Turn()


def _prompt(row: Json) -> str:
    """The text of a row that opens a turn. Tool results count as the user's rows too."""
    if row.get("type") != "user":
        return ""
    text = row.get("content")
    if text and isinstance(text, list):
        text = dig(text[0], "text")
    if not isinstance(text, str) or text.startswith("<session_context>"):
        return ""
    return text.strip()


def _compacts(incoming: Incoming) -> bool:
    """Gemini sends this event before nearly every request, and only then makes the test that is repeated here."""
    if incoming.text("trigger") != "auto":
        return True
    rows = transcript.backwards(incoming.text("transcript_path"), '"tokens"')
    last = next((row for row in rows if dig(row, "tokens", "input")), None)
    if last is None:
        return False
    limit = 256_000 if str(last.get("model")).startswith("gemma-4") else 1_048_576
    if last["tokens"]["input"] < _threshold(incoming.project_dir) * limit:
        return False
    # It cuts only between turns, so never in the middle of the first.
    prompts = filter(_prompt, transcript.backwards(incoming.text("transcript_path"), '"user"'))
    return not last.get("toolCalls") or len(list(islice(prompts, 2))) == 2


def _threshold(project_dir: str) -> float:
    for file in os.path.join(project_dir, HOST.settings.file), HOST.settings.user_path():
        value = dig(settings_file.read(file), "model", "compressionThreshold")
        if value and isinstance(value, int | float):
            return value
    return 0.5


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    reply = present(systemMessage=joined(verdict.warnings)) | dialect.halt(verdict)
    if event.name == "pre-response":
        return reply | dialect.specific_output(incoming, _new_response(incoming, verdict))
    if verdict.decision == "deny":
        return reply | {"decision": "deny", "reason": joined([verdict.reason, *verdict.context])}
    if verdict.output is not None:  # the reason for a block takes the result's place, and context is then dropped
        reason = joined([dialect.RESULT_WAS_REPLACED, tool_calls.result_text(event, verdict), *verdict.context])
        return reply | {"decision": "block", "reason": reason}
    if verdict.context and dig(incoming.payload, "tool_response", "error"):
        # Context is dropped after a tool error. A block replaces the result, so it has to repeat the error.
        return reply | {"decision": "block", "reason": joined([event.error, *verdict.context])}
    new_input = tool_calls.native_input(incoming, TOOLS, verdict)
    specific = present(additionalContext=joined(verdict.context)) | if_given(tool_input=new_input)
    return reply | dialect.specific_output(incoming, specific)


def _new_response(incoming: Incoming, verdict: Verdict) -> Json:
    if verdict.input is None:
        return {}
    old, text = incoming.payload["llm_response"], verdict.input["response"]
    candidate = old["candidates"][0] | {"content": {"role": "model", "parts": [text]}}
    return {"llm_response": old | {"text": text, "candidates": [candidate]}}


def escaped_length(text: str) -> int:
    """The length once Gemini has replaced each < and > with a four-character entity."""
    return len(text) + 3 * (text.count("<") + text.count(">"))


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    verified="0.72.0",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=memory.note_denied_response,
    # Of a tool's result and its context together, only the first 8,000 and the last 32,000 characters are kept.
    context_caps={"SessionStart": 60_000, "BeforeAgent": 60_000, "AfterTool": 30_000},
    size=escaped_length,
    denies_by_status=("pre-tool", "pre-prompt", "post-tool", "post-response", "subagent-stop"),
    response_event="AfterModel",
    halts_at=("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    replaces_output=lambda native, event: True,
    lacks=("permission-request",),
    hook_shell="bash",
    names_subagents=False,
)
