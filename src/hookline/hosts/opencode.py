"""OpenCode. It has no command hooks, so plugins/opencode.js forwards its events and applies the replies."""

import os
import time

from hookline.hosts import dialect, memory, plugin_dialect, tool_calls
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import Verdict

EVENTS: dict[str, EventName] = {
    "session.created": "session-start",
    "chat.message": "pre-prompt",
    "tool.execute.before": "pre-tool",
    "tool.execute.after": "post-tool",
    "message.part.updated": "post-tool",  # the only sign that a tool has thrown an error
    "session.idle": "post-response",
    "subagent.idle": "subagent-stop",
    "session.compacting": "pre-compact",
    "permission.asked": "notification",
    "dispose": "session-end",
}
_FILE = {"filePath": "file_path"}
_EDIT = _FILE | {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"}


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are `SERVER_TOOL`. Only the list of servers tells one from a tool of a plugin."""
    from hookline.hosts import mcp  # most one-shot calls do not need it

    servers = incoming.payload.get("mcp_servers")
    if servers is None:  # a plugin that an earlier release wrote does not send it
        names = ("opencode.json", "opencode.jsonc")
        files = mcp.project_files(incoming, *names, *(os.path.join(".opencode", name) for name in names))
        user_folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode")
        servers = mcp.servers_in([*files, *(os.path.join(user_folder, name) for name in names)], "mcp")
    return mcp.by_prefix(incoming.text("tool_name"), "_", servers)


def _windows_shell() -> str:
    """Whatever the tool's name says, it runs the shell in `SHELL`, or else PowerShell."""
    name = os.environ.get("SHELL", "").lower().removesuffix(".exe")
    if name.endswith("cmd"):
        return "cmd"
    if name.endswith("sh") and not name.endswith("pwsh"):
        return "posix"
    return "powershell"


TOOLS = Tools(
    {
        "bash": Tool("Bash", shell="posix", windows_shell=_windows_shell, folder_keys=("workdir",)),
        "read": Tool("Read", _FILE),
        "write": Tool("Write", _FILE),
        "edit": Tool("Edit", _EDIT),
        "apply_patch": Tool("Edit", patch_key="patchText"),
        "patch": Tool("Edit", patch_key="patchText"),
        "grep": Tool("Grep", {"include": "glob"}),
        "glob": Tool("Glob"),
        "list": Tool("LS"),
        "webfetch": Tool("WebFetch"),
        "websearch": Tool("WebSearch"),
        "task": Tool("Agent"),
        "lsp": READER,
        "read_mcp_resource": READER,
        **harmless("skill todowrite question plan_enter plan_exit list_mcp_resources list_mcp_resource_templates"),
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming, tools: Tools = TOOLS, title: str = "OpenCode") -> Decoded:
    """A fork of OpenCode gives its own `tools` and `title`."""
    payload = incoming.payload
    match incoming.native:
        case "tool.execute.before":
            return tool_calls.before(_with_usual_keys(incoming), tools)
        case "tool.execute.after":
            call = _with_usual_keys(incoming)
            return tool_calls.after(call, tools, **_result(call, tools))
        case "message.part.updated":
            error = dig(payload, "properties", "part", "state", "error")
            if not error:
                return Decoded()
            return tool_calls.after(_with_usual_keys(incoming), tools, tool_response=None, error=error)
        case "chat.message":
            return memory.prompt_unless_feedback(incoming, _typed(payload["output"]), _attached(payload["output"]))
        case "experimental.text.complete":
            return Decoded(incoming.event("pre-response", response=incoming.text("text")))
        case "session.idle":
            return _stop(incoming)
        case "subagent.idle":
            repeated = bool(payload["round"])
            return Decoded(incoming.event("subagent-stop", response=incoming.text("text"), repeated=repeated))
        case "session.compacting":
            return dialect.compaction(incoming)
        case "permission.asked":
            message = f"{title} needs your permission to use {dig(payload, 'properties', 'permission')}"
            return Decoded(incoming.event("notification", source="permission_prompt", message=message))
    return Decoded(incoming.event(EVENTS[incoming.native], source=incoming.text("source")))


def _with_usual_keys(incoming: Incoming) -> Incoming:
    """The same payload, with the tool call also under the keys that the other agents use."""
    call = incoming.payload.get("input") or dig(incoming.payload, "properties", "part") or {}
    arguments = dig(incoming.payload, "output", "args") or call.get("args") or dig(call, "state", "input")
    usual = {"tool_name": call.get("tool"), "tool_input": arguments, "tool_use_id": call.get("callID")}
    return incoming._replace(payload=incoming.payload | usual)


def _result(incoming: Incoming, tools: Tools) -> Json:
    output = dig(incoming.payload, "output", "output")
    if tools.has_exit_code(incoming):
        return tool_calls.shell_result(dig(incoming.payload, "output", "metadata", "exit"), output)
    if output is None:  # an MCP tool's result is passed on as the server gave it
        output = dig(incoming.payload, "output", "content")
    return {"tool_response": output, "error": ""}


def _typed(message: Json) -> str:
    """The text of a message, without the parts that OpenCode or a plugin added."""
    return "\n".join(part["text"] for part in message["parts"] if part["type"] == "text" and not part.get("synthetic"))


def _attached(message: Json) -> dict[str, bool]:
    """Each `@path` and `--file` becomes a part of the message."""
    urls = [str(part.get("url")) for part in message["parts"] if part["type"] == "file"]
    if not urls:
        return {}
    from urllib.parse import unquote, urlsplit  # slow to import

    paths = [unquote(urlsplit(url).path) for url in urls if url.startswith("file:")]
    return dict.fromkeys(filter(os.path.isfile, paths), False)


def _stop(incoming: Incoming) -> Decoded:
    messages, prompts = incoming.payload.get("messages", []), incoming.payload.get("prompts", [])
    if messages and dig(messages[-1], "error", "name") == "MessageAbortedError":  # the user pressed stop
        return Decoded()
    from_user = [prompt for prompt in prompts if _typed(prompt).strip() not in memory.feedback(incoming)]
    last_is_feedback = from_user[-1:] != prompts[-1:]
    fields: Json = {"response": incoming.text("text"), "repeated": last_is_feedback}
    if from_user:
        started = from_user[-1]["message"]["time"]["created"]
        counts = [message["tokens"] for message in messages if message["time"]["created"] >= started]
        fields["response_tokens"] = sum(count["output"] + count["reasoning"] for count in counts)
        fields["duration_ms"] = round(time.time() * 1000 - started)
    return Decoded(incoming.event("post-response", **fields))


def encode(incoming: Incoming, event: Event, verdict: Verdict, tools: Tools = TOOLS) -> Json:
    new_input = None
    if event.name == "pre-tool":
        new_input = tool_calls.native_input(_with_usual_keys(incoming), tools, verdict)
    return plugin_dialect.encode(incoming, event, verdict, new_input)


HOST = Host(
    name="opencode",
    title="OpenCode",
    verified="1.19.5",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=memory.note_denied_response,
    context_caps=dict.fromkeys(("session.created", "chat.message", "tool.execute.after"), 100_000),
    response_event="experimental.text.complete",
    also_rewrites=("pre-prompt",),
    halts_at=("chat.message", "tool.execute.before", "tool.execute.after"),
    replaces_output=lambda native, event: native == "tool.execute.after",
    exports=True,
    lacks=("permission-request",),
    headless_gaps=("post-response",),
    session_variable="OPENCODE_SESSION_ID",
    identity=plugin_dialect.identity,
)
