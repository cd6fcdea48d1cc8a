"""Hooks that were written for GitHub Copilot CLI. The spelling of an event's name chooses one of two payloads."""

import re
import time

from hookline.hosts import copilot
from hookline.hosts.base import Json
from hookline.hosts.hook_formats import (
    HookFormat,
    NativeEvent,
    claude,
    native_arguments,
    native_tool,
    project_variables,
    tool_ran,
)
from hookline.model.event import Event
from hookline.model.event_types import TOOL_EVENTS
from hookline.model.tools import MCP_PREFIX


def _common_fields(event: Event, native: str) -> Json:
    if native[0].islower():
        return {"sessionId": event.session_id, "timestamp": round(time.time() * 1000), "cwd": event.cwd}
    fields = claude.payload(event) | {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())}
    if event.name in TOOL_EVENTS:
        fields["tool_input"] = native_arguments("copilot", event)
    if event.name == "post-tool":
        fields["tool_result"] = {"result_type": "success", "text_result_for_llm": _result_text(event)}
    return fields


def _tool_name(event: Event) -> str:
    if event.tool_name.startswith(MCP_PREFIX):
        return event.tool_name.removeprefix(MCP_PREFIX).replace("__", "-", 1)
    name, _ = native_tool("copilot", event)
    own_names = (own for own, in_hooks in copilot.TOOLS.hook_names.items() if in_hooks == name)
    return next(own_names, name)


def _call(event: Event) -> Json:
    return {"toolName": _tool_name(event), "toolArgs": native_arguments("copilot", event)}


def _result(event: Event) -> Json:
    return _call(event) | {"toolResult": {"resultType": "success", "textResultForLlm": _result_text(event)}}


def _result_text(event: Event) -> str:
    if event.exit_code is None:
        return event.output
    return f"{event.output}<shellId: 0 completed with exit code {event.exit_code}>"


def _permission(event: Event) -> Json:
    return {"hookName": "permissionRequest", "toolName": _tool_name(event), "toolInput": event.tool_input}


def _stop(event: Event) -> Json:
    return {"transcriptPath": event.transcript_path, "stopReason": "end_turn", "stop_hook_active": event.repeated}


def _subagent(event: Event) -> Json:
    return {"transcriptPath": event.transcript_path, "agentName": event.agent_type}


def _start(event: Event) -> Json:
    return {"source": event.source.replace("startup", "new")}


def _by_tool(event: Event) -> list[str]:
    return [_tool_name(event), event.tool_name]


def _failed(event: Event) -> bool:
    return not tool_ran(event)


def _is_real_start(event: Event) -> bool:
    return event.source != "compact"


def _options(native: str, entry: Json) -> Json:
    table = {key: entry[key] for key in ("cwd", "env") if entry.get(key) not in (None, ".", {})}
    if native.lower() == "pretooluse":  # Copilot denies the call if the hook exits with anything but 0
        table["on_failure"] = "deny"
    return table


_CAMEL_CASE = {
    "sessionStart": NativeEvent("session-start", _start, applies=_is_real_start),
    "userPromptSubmitted": NativeEvent("pre-prompt", lambda event: {"prompt": event.prompt}),
    "preToolUse": NativeEvent("pre-tool", _call, _by_tool),
    "permissionRequest": NativeEvent("permission-request", _permission, _by_tool),
    "postToolUse": NativeEvent("post-tool", _result, _by_tool, tool_ran),
    "postToolUseFailure": NativeEvent(
        "on-error", lambda event: _call(event) | {"error": event.error}, _by_tool, _failed
    ),
    "agentStop": NativeEvent("post-response", _stop),
    "subagentStart": NativeEvent("subagent-start", _subagent, claude.subjects),
    "subagentStop": NativeEvent("subagent-stop", lambda event: _stop(event) | _subagent(event), claude.subjects),
    "preCompact": NativeEvent("pre-compact", lambda event: {"trigger": event.source}, claude.subjects),
    "sessionEnd": NativeEvent("session-end", lambda event: {"reason": event.source}),
}
_PASCAL_CASE = {native: row for native, row in claude.NATIVE_EVENTS.items() if native in copilot.HOST.events}
_PASCAL_CASE["PostToolUse"] = NativeEvent("post-tool", subjects=_by_tool, applies=tool_ran)
_PASCAL_CASE["PostToolUseFailure"] = NativeEvent("on-error", subjects=_by_tool, applies=_failed)
_PASCAL_CASE["PreToolUse"] = NativeEvent("pre-tool", subjects=_by_tool)

FORMAT = HookFormat(
    agent="copilot",
    events=_CAMEL_CASE | _PASCAL_CASE,
    common_fields=_common_fields,
    matches=lambda matcher, subject: re.fullmatch(matcher, subject) is not None,
    keys=frozenset(("bash", "powershell", "cwd", "env", "matcher", "timeout")),
    options=_options,
    variables=project_variables("COPILOT_PROJECT_DIR"),
    shell="bash",
    timeout_key="timeoutSec",
    approves=True,
    halts_at=("permission-request",),
    block_replaces_result=True,
)
