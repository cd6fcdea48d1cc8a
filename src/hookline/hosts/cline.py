"""Cline CLI. plugins/cline.js forwards its events, because its command hooks can only deny by ending the run."""

import re

from hookline.hosts import cline_lists, memory, plugin_dialect, tool_calls
from hookline.hosts.base import Decoded, Host, Incoming, Json, Tool, Tools, harmless
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.tools import MCP_PREFIX
from hookline.model.verdict import Verdict

EVENTS: dict[str, EventName] = {
    "firstRun": "session-start",
    "beforeRun": "pre-prompt",
    "beforeTool": "pre-tool",
    "afterTool": "post-tool",
    "afterRun": "post-response",
    "afterSubagentRun": "subagent-stop",
    "dispose": "session-end",
}
_TEAM_TOOLS = (
    "team_spawn_teammate team_shutdown_teammate team_status team_task team_cancel_run team_list_runs team_await_runs "
    "team_send_message team_broadcast team_read_mailbox team_mission_log team_cleanup team_create_outcome "
    "team_attach_outcome_fragment team_review_outcome_fragment team_finalize_outcome team_list_outcomes"
)


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are `SERVER__TOOL`. Cline adds a hash to a name that it had to change."""
    name = incoming.text("tool_name")
    if "__" not in name:
        return []
    return [MCP_PREFIX + each for each in dict.fromkeys([re.sub(r"_[0-9a-f]{8}$", "", name), name])]


def _resolve_editor(call: Event) -> list[Event]:
    """With no text to replace and no line to insert at, it writes a whole file."""
    given = call.tool_input
    if given.get("old_string") is not None or given.get("insert_line") is not None:
        return [call]
    written = {"file_path": given.get("file_path"), "content": given.get("new_string")}
    return [call.replace(tool_name="Write", tool_input=written)]


_EDIT = {"path": "file_path", "old_text": "old_string", "new_text": "new_string"}
# The first four take a list. Their rows describe one item of it, as cline_lists gives them.
TOOLS = Tools(
    {
        "run_commands": Tool("Bash", shell="posix", windows_shell="powershell"),
        "read_files": Tool("Read", {"path": "file_path"}),
        "search_codebase": Tool("Grep"),
        "fetch_web_content": Tool("WebFetch"),
        "editor": Tool("Edit", _EDIT, resolve=_resolve_editor),
        "apply_patch": Tool("Edit", patch_key="input"),
        "spawn_agent": Tool("Agent", {"task": "prompt"}),
        "ux_verifier": Tool("Agent", {"task": "prompt"}),
        "team_run_task": Tool("Agent", {"task": "prompt", "agentId": "subagent_type"}),
        **harmless(f"ask_question skills submit_and_exit report_ux_verification {_TEAM_TOOLS}"),
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "beforeTool":
            calls = [tool_calls.before(item, TOOLS) for item in cline_lists.split(incoming)]
            if len(calls) == 1:
                return calls[0]
            return Decoded(*(event for call in calls for event in call.events), rewritable=False)
        case "afterTool":  # the plugin sends the result of each item by itself
            items = cline_lists.split(incoming)
            item = items[min(incoming.payload.get("item", 0), len(items) - 1)]
            return tool_calls.after(item, TOOLS, **_result(item))
        case "beforeRun":
            files = dict.fromkeys(incoming.payload.get("files", ()), False)
            return memory.prompt_unless_feedback(incoming, incoming.text("prompt"), files)
        case "afterRun" | "afterSubagentRun":
            return plugin_dialect.stop(incoming, EVENTS[incoming.native])
    return Decoded(incoming.event(EVENTS[incoming.native], source=incoming.text("source")))


def _result(incoming: Incoming) -> Json:
    output, error = incoming.payload.get("output"), incoming.text("error")
    exited = re.fullmatch(r"Command exited with code (\d+)", error)
    if TOOLS.has_exit_code(incoming) and exited:
        return tool_calls.shell_result(int(exited[1]), incoming.text("output").removeprefix(f"[{error}]\n"))
    if TOOLS.has_exit_code(incoming) and not error:
        return tool_calls.shell_result(0, incoming.text("output"))
    return {"tool_response": output, "error": error}


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    new_input = None
    if event.name == "pre-tool" and verdict.input is not None:
        new_input = tool_calls.native_input(cline_lists.split(incoming)[0], TOOLS, verdict) or {}
        if event.host_tool_name == "editor" and "content" in new_input:
            new_input["new_text"] = new_input.pop("content")
        new_input = cline_lists.as_list(event.host_tool_name, new_input)
    return plugin_dialect.encode(incoming, event, verdict, new_input)


HOST = Host(
    name="cline",
    title="Cline CLI",
    verified="3.0.76",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=memory.note_denied_response,
    context_caps=dict.fromkeys(("firstRun", "beforeRun", "afterTool"), 50_000),
    allows=True,
    halts_at=("beforeTool", "afterTool"),
    replaces_output=lambda native, event: True,
    warns=False,
    lacks=("pre-compact", "notification", "permission-request", "pre-response"),
    headless_gaps=("post-response",),
    identity=plugin_dialect.identity,
)
