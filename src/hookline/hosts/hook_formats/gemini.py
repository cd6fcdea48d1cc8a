"""Hooks that were written for Gemini CLI."""

import time

from hookline.hosts.base import Json, dig
from hookline.hosts.hook_formats import (
    HookFormat,
    NativeEvent,
    matches_regex,
    native_arguments,
    native_tool,
    project_variables,
)
from hookline.model.event import Event
from hookline.model.tools import MCP_PREFIX


def _common_fields(event: Event, native: str) -> Json:
    return {
        "hook_event_name": native,
        "session_id": event.session_id,
        "transcript_path": event.transcript_path,
        "cwd": event.cwd,
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime()),
    }


def _tool_name(event: Event) -> str:
    if event.host == "gemini" and event.host_tool_name:
        return event.host_tool_name
    if event.tool_name.startswith(MCP_PREFIX):
        return "mcp_" + event.tool_name.removeprefix(MCP_PREFIX).replace("__", "_", 1)
    return native_tool("gemini", event)[0]


def _call(event: Event) -> Json:
    return {"tool_name": _tool_name(event), "tool_input": native_arguments("gemini", event)}


def _result(event: Event) -> Json:
    response: Json = {"llmContent": event.output, "returnDisplay": event.output}
    if event.tool_kind == "shell" and event.exit_code:
        response["llmContent"] += f"\nExit Code: {event.exit_code}"
    elif event.error:
        response["error"] = {"message": event.error}
    return _call(event) | {"tool_response": response}


def _response(event: Event) -> Json:
    return {"prompt": event.prompt, "prompt_response": event.response, "stop_hook_active": event.repeated}


def _notification(event: Event) -> Json:
    kind = event.source.replace("permission_prompt", "ToolPermission")
    return {"notification_type": kind, "message": event.message, "details": {}}


def _source(event: Event) -> list[str]:
    return [event.source]


def _variables(event: Event) -> dict[str, str]:
    return {**project_variables("GEMINI_PROJECT_DIR", "GEMINI_CWD")(event), "GEMINI_SESSION_ID": event.session_id}


def _obstacle(entry: Json, settings: Json) -> str:
    if entry.get("name", entry.get("command")) in (dig(settings, "hooksConfig", "disabled") or ()):
        return "hooksConfig.disabled has switched it off"
    return ""


def _options(native: str, entry: Json) -> Json:
    if not entry.get("env"):
        return {}
    return {"env": entry["env"]}


FORMAT = HookFormat(
    agent="gemini",
    events={
        "SessionStart": NativeEvent(
            "session-start", lambda event: {"source": event.source}, _source, lambda event: event.source != "compact"
        ),
        "BeforeAgent": NativeEvent("pre-prompt", lambda event: {"prompt": event.prompt}),
        "BeforeTool": NativeEvent("pre-tool", _call, lambda event: [_tool_name(event)]),
        "AfterTool": NativeEvent("post-tool", _result, lambda event: [_tool_name(event)]),
        "AfterAgent": NativeEvent("post-response", _response),
        "PreCompress": NativeEvent("pre-compact", lambda event: {"trigger": event.source}, _source),
        "Notification": NativeEvent("notification", _notification),
        "SessionEnd": NativeEvent("session-end", lambda event: {"reason": event.source}),
    },
    common_fields=_common_fields,
    matches=matches_regex,
    keys=frozenset(("env",)),
    options=_options,
    obstacle=_obstacle,
    variables=_variables,
    shell="bash",
    seconds_per_unit=0.001,
    block_replaces_result=True,
    halts_at=("pre-prompt", "pre-tool", "post-tool", "post-response"),
    denies_by_any_status=True,
    reads_stderr=True,
)
