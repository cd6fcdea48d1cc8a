"""Pi. It has no command hooks, so plugins/pi.js forwards its events and applies the replies."""

import os
import re

from hookline.hosts import plugin_dialect, tool_calls
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, harmless
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.tools import MCP_PREFIX
from hookline.model.verdict import Verdict

EVENTS: dict[str, EventName] = {
    "session_start": "session-start",
    "input": "pre-prompt",
    "tool_call": "pre-tool",
    "tool_result": "post-tool",
    "agent_before_settle": "post-response",
    "session_before_compact": "pre-compact",
    "session_compact": "session-start",
    "ui_prompt_start": "notification",
    "session_shutdown": "session-end",
}
_FILE = {"path": "file_path"}
_EDIT_KEYS = {"oldText": "old_string", "newText": "new_string"}
_ATTACHED_FILE = r'(?m)^<file name="(.+?)">'  # what `pi @path` puts into the prompt


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are Claude Code's, except that Pi writes _ for a -. The settings have each server's real name."""
    name = incoming.text("tool_name")
    if not name.startswith(MCP_PREFIX):
        return []
    from hookline.hosts import mcp  # most one-shot calls do not need it

    user_file = os.path.join(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent", "mcp.json")
    servers = mcp.servers_in([*mcp.project_files(incoming, ".pi/mcp.json"), user_file], "mcpServers")
    return mcp.by_prefix(name.removeprefix(MCP_PREFIX), "__", servers, replaced=r"\W")


def _with_edit_keys(tool_input: Json, keys: dict[str, str]) -> Json:
    edits = [{keys.get(key, key): value for key, value in edit.items()} for edit in tool_input.get("edits", ())]
    return tool_input | {"edits": edits}


def _resolve_edit(call: Event) -> list[Event]:
    return [call.replace(tool_input=_with_edit_keys(dict(call.tool_input), _EDIT_KEYS))]


TOOLS = Tools(
    {
        "bash": Tool("Bash", shell="posix"),
        "powershell": Tool("PowerShell", shell="powershell"),
        "read": Tool("Read", _FILE),
        "write": Tool("Write", _FILE),
        "edit": Tool("MultiEdit", _FILE, resolve=_resolve_edit),
        "grep": Tool("Grep", {"ignoreCase": "-i"}),
        "find": Tool("Glob"),
        "ls": Tool("LS"),
        "read_mcp_resource": READER,
        # A codemode script can only call tools, and each of those calls has its own event.
        **harmless("codemode tool_search list_mcp_resources list_mcp_resource_templates"),
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    payload = incoming.payload
    match incoming.native:
        case "tool_call":
            return tool_calls.before(incoming, TOOLS)
        case "tool_result":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "input":
            prompt = incoming.text("prompt")
            files = dict.fromkeys(re.findall(_ATTACHED_FILE, prompt), False)
            return Decoded(incoming.event("pre-prompt", prompt=prompt, named_files=files))
        case "message_end":
            return Decoded(incoming.event("pre-response", response=incoming.text("response")))
        case "agent_before_settle":
            return plugin_dialect.stop(incoming, "post-response")
    return Decoded(incoming.event(EVENTS[incoming.native], source=payload["source"], message=incoming.text("message")))


def _result(incoming: Incoming) -> Json:
    output, exit_code = incoming.text("output"), incoming.payload.get("exit_code")
    if TOOLS.has_exit_code(incoming) and exit_code is not None:
        return tool_calls.shell_result(exit_code, re.sub(r"\n*Command exited with code \d+$", "", output))
    return {"tool_response": output, "error": output if incoming.payload.get("failed") else ""}


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    new_input = None
    if event.name == "pre-tool":
        new_input = tool_calls.native_input(incoming, TOOLS, verdict)
    if new_input and event.host_tool_name == "edit":
        new_input = _with_edit_keys(new_input, {ours: theirs for theirs, ours in _EDIT_KEYS.items()})
    return plugin_dialect.encode(incoming, event, verdict, new_input)


def _identity(payload: Json, reply: Json) -> object:
    """A prompt has no id, and the next extension is given the changed text."""
    if "updatedPrompt" in reply:
        payload = payload | {"prompt": reply["updatedPrompt"]}
    return plugin_dialect.identity(payload, reply)


HOST = Host(
    name="pi",
    title="Pi",
    verified="1.11.0",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    context_caps=dict.fromkeys(("session_start", "session_compact", "input", "tool_result"), 100_000),
    asks=True,
    response_event="message_end",
    also_rewrites=("pre-prompt",),
    halts_at=("tool_call", "tool_result"),
    replaces_output=lambda native, event: True,
    exports=True,
    lacks=("subagent-start", "subagent-stop", "permission-request", "agent", "web"),
    session_variable="PI_SESSION_ID",
    identity=_identity,
)
