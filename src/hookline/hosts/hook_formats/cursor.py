"""Hooks that were written for Cursor. This follows its documentation; Cursor itself has not been run."""

from collections.abc import Callable
from contextlib import suppress

from hookline.hosts.base import Json
from hookline.hosts.hook_formats import (
    HookFormat,
    NativeEvent,
    as_json,
    matches_regex,
    project_variables,
    succeeded,
    tool_ran,
)
from hookline.model.event import Event
from hookline.model.tools import MCP_PREFIX

LOOP_LIMIT = 5  # how many stops in a row Cursor lets an entry deny, Hookline's own too
_TOOL_NAMES = {"shell": "Shell", "write": "Write", "agent": "Task"}  # by kind
_MOST_BYTES = 1 << 22  # of a file's content in a payload


def _common_fields(event: Event, native: str) -> Json:
    own = dict(event.raw) if event.host == "cursor" else {"generation_id": "", "model": ""}
    return own | {
        "hook_event_name": native,
        "conversation_id": event.session_id,
        "workspace_roots": own.get("workspace_roots") or [event.work_dir],
        "transcript_path": event.transcript_path or None,
    }


def _tool_name(event: Event) -> str:
    if event.tool_name.startswith(MCP_PREFIX):
        return f"MCP:{_mcp_tool(event)}"
    if event.host == "cursor" and event.host_tool_name:
        return event.host_tool_name
    return _TOOL_NAMES.get(event.tool_kind, event.tool_name)


def _mcp_tool(event: Event) -> str:
    return event.tool_name.rpartition("__")[2]


def _call(event: Event) -> Json:
    fields = {"tool_name": _tool_name(event), "tool_input": event.tool_input, "tool_use_id": event.tool_use_id}
    return fields | {"cwd": event.cwd}


def _result(event: Event) -> Json:
    return _call(event) | {"tool_output": as_json(event.tool_response), "duration": event.duration_ms}


def _failure(event: Event) -> Json:
    return _call(event) | {"error_message": event.error, "failure_type": "error", "is_interrupt": False}


def _shell_call(event: Event) -> Json:
    return {"command": event.command, "cwd": event.cwd, "sandbox": False}


def _shell_result(event: Event) -> Json:
    return _shell_call(event) | {"output": event.output, "duration": event.duration_ms}


def _mcp_call(event: Event) -> Json:
    return {"tool_name": _mcp_tool(event), "tool_input": as_json(event.tool_input)}


def _mcp_result(event: Event) -> Json:
    return _mcp_call(event) | {"result_json": as_json(event.tool_response), "duration": event.duration_ms}


def _file_to_read(event: Event) -> Json:
    path, content = next(iter(event.reads), ""), ""
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        content = file.read(_MOST_BYTES)
    return {"file_path": path, "content": content, "attachments": []}


def _edit(event: Event) -> Json:
    edit = {"old_string": event.tool_input.get("old_string", ""), "new_string": event.content}
    return {"file_path": next(iter(event.writes), ""), "edits": [edit]}


def _subagent_call(event: Event) -> Json:
    return {"subagent_type": _subagent_type(event), "task": event.tool_input.get("prompt", "")}


def _subagent_type(event: Event) -> str:
    return str(event.tool_input.get("subagent_type") or event.agent_type)


def _stop(event: Event) -> Json:
    return {"status": "completed", "loop_count": event.denials}


def _subagent_stop(event: Event) -> Json:
    return _stop(event) | {"subagent_type": event.agent_type, "summary": event.response}


def _by_tool(event: Event) -> list[str]:
    return [_tool_name(event)]


def _by_command(event: Event) -> list[str]:
    return [event.command]


def _by_subagent(event: Event) -> list[str]:
    return [_subagent_type(event)]


def _is(kind: str) -> Callable[[Event], bool]:
    return lambda event: event.tool_kind == kind


def _has_written(event: Event) -> bool:
    return event.tool_kind == "write" and succeeded(event)


def _options(native: str, entry: Json) -> Json:
    table: Json = {}
    if entry.get("failClosed") is True:
        table["on_failure"] = "deny"
    if native in ("stop", "subagentStop"):
        table["max_denials"] = entry.get("loop_limit", LOOP_LIMIT)
    return table


def _obstacle(entry: Json, settings: Json) -> str:
    if entry.get("loop_limit", LOOP_LIMIT) not in range(1, LOOP_LIMIT + 1):
        return f"its loop_limit is not between 1 and {LOOP_LIMIT}, the most that Cursor allows Hookline's own entry"
    return ""


FORMAT = HookFormat(
    agent="cursor",
    events={
        "sessionStart": NativeEvent(
            "session-start",
            lambda event: {"session_id": event.session_id, "is_background_agent": False},
            applies=lambda event: event.source != "compact",
        ),
        "beforeSubmitPrompt": NativeEvent("pre-prompt", lambda event: {"prompt": event.prompt, "attachments": []}),
        "preToolUse": NativeEvent("pre-tool", _call, _by_tool),
        "beforeShellExecution": NativeEvent("pre-tool", _shell_call, _by_command, _is("shell")),
        "beforeMCPExecution": NativeEvent("pre-tool", _mcp_call, _by_tool, _is("mcp")),
        "beforeReadFile": NativeEvent("pre-tool", _file_to_read, _by_tool, _is("read")),
        "subagentStart": NativeEvent("pre-tool", _subagent_call, _by_subagent, _is("agent")),
        "postToolUse": NativeEvent("post-tool", _result, _by_tool, tool_ran),
        "postToolUseFailure": NativeEvent("on-error", _failure, _by_tool, lambda event: not tool_ran(event)),
        "afterShellExecution": NativeEvent("post-tool", _shell_result, _by_command, _is("shell")),
        "afterMCPExecution": NativeEvent("post-tool", _mcp_result, _by_tool, _is("mcp")),
        "afterFileEdit": NativeEvent("post-tool", _edit, lambda event: ["Write"], _has_written),
        "afterAgentResponse": NativeEvent("post-response", lambda event: {"text": event.response}),
        "stop": NativeEvent("post-response", _stop),
        "subagentStop": NativeEvent("subagent-stop", _subagent_stop, _by_subagent),
        "preCompact": NativeEvent("pre-compact", lambda event: {"trigger": event.source}),
        "sessionEnd": NativeEvent(
            "session-end", lambda event: {"session_id": event.session_id, "reason": event.source}
        ),
    },
    common_fields=_common_fields,
    matches=matches_regex,
    keys=frozenset(("matcher", "failClosed", "loop_limit")),
    options=_options,
    obstacle=_obstacle,
    variables=project_variables("CURSOR_PROJECT_DIR"),
    user_folder="~/.cursor",
    halts_at=("pre-prompt",),
)
