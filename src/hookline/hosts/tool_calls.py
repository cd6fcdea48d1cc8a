"""Turn a tool call into events, as the agent's table of tools says, and a changed input back into the agent's terms."""

import os
from typing import Any

from hookline.base.errors import HooklineError
from hookline.hosts.base import Decoded, Incoming, Json, Tool, Tools
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import Verdict


def before(incoming: Incoming, tools: Tools) -> Decoded:
    """A call that starts a sub-agent is also that sub-agent's start, so its context can go into its prompt."""
    calls = decode(incoming, tools, "pre-tool")
    call = calls.events[0]
    if not starts_subagent(call):
        return calls
    agent_type = str(call.tool_input.get("subagent_type") or "")
    start = call.replace(name="subagent-start", prompt=call.tool_input["prompt"], agent_type=agent_type, agent_id="")
    return Decoded(call, start)


def after(incoming: Incoming, tools: Tools, **result: Any) -> Decoded:
    """A post-tool event with the fields in `result`, and an on-error event if the call failed."""
    calls = decode(incoming, tools, "post-tool", **result)
    events = []
    for call in calls.events:
        events += [call, call.replace(name="on-error")]
    return Decoded(*events, rewritable=calls.rewritable, only_if={"on-error": _failed})


def starts_subagent(call: Event) -> bool:
    return call.tool_kind == "agent" and isinstance(call.tool_input.get("prompt"), str)


def _failed(call: Event) -> bool:
    return bool(call.error or call.exit_code)


def decode(incoming: Incoming, tools: Tools, name: EventName, **fields: Any) -> Decoded:
    """One event for the call, or one for each file if it applies a patch."""
    native_name = incoming.text("tool_name")
    if not native_name:
        raise HooklineError("the payload names no tool")
    tool, arguments = tools.row(incoming), _arguments(incoming)
    cwd = _folder(incoming, tool, arguments)
    call = incoming.event(
        name,
        tool_name=tools.mcp_name(incoming) or tool.name or native_name,
        host_tool_name=native_name,
        tool_use_id=incoming.text("tool_use_id"),
        tool_input=_tool_input(tool, arguments, cwd),
        cwd=cwd,
        **fields,
    )
    if call.tool_kind == "shell" and not isinstance(call.tool_input.get("command"), str):
        raise HooklineError("the payload of a shell call holds no command line")
    patch_text = _patch_text(incoming, tool, arguments)
    if patch_text is None:
        return Decoded(call)
    from hookline.hosts import patch  # most one-shot calls do not need it

    return Decoded(*patch.split(call, patch_text), rewritable=False)


def _arguments(incoming: Incoming) -> Json:
    given = incoming.payload.get("tool_input")
    if given is None:
        return {}
    if isinstance(given, dict):
        return given
    return {"input": given}


def _folder(incoming: Incoming, tool: Tool, arguments: Json) -> str:
    cwd = incoming.text("cwd") or incoming.project_dir
    for key in tool.folder_keys:
        if arguments.get(key):
            cwd = os.path.normpath(os.path.join(cwd, arguments[key]))
    return cwd


def _tool_input(tool: Tool, arguments: Json, cwd: str) -> Json:
    tool_input = {tool.renames.get(key, key): value for key, value in arguments.items() if key not in tool.folder_keys}
    for key in tool.path_keys:
        path = tool_input.get(key)
        if isinstance(path, str) and not os.path.isabs(path) and not path.startswith("~"):
            tool_input[key] = os.path.normpath(os.path.join(cwd, path))
    return tool_input


def _patch_text(incoming: Incoming, tool: Tool, arguments: Json) -> str | None:
    if tool.text_is_patch:
        return incoming.text("tool_input") or None
    if not tool.patch_key:
        return None
    if not tool.name and tool.patch_key not in arguments:  # an unlisted tool, which need not be one for patches
        return None
    text = arguments.get(tool.patch_key)
    if not isinstance(text, str):
        raise HooklineError("the payload of a patch call holds no patch")
    return text


def native_input(incoming: Incoming, tools: Tools, verdict: Verdict) -> Json | None:
    """The verdict's new input in the agent's own terms, or None if it has none."""
    if verdict.input is None:
        return None
    tool, arguments = tools.row(incoming), _arguments(incoming)
    native_keys = {ours: theirs for theirs, ours in tool.renames.items()}
    folders = {key: arguments[key] for key in tool.folder_keys if key in arguments}
    return folders | {native_keys.get(key, key): value for key, value in verdict.input.items()}


def shell_error(code: int | None, output: object) -> str:
    """In Claude Code's words; empty if the command did not fail."""
    if not code:
        return ""
    return f"Exit code {code}\n{output}"


def shell_response(output: str) -> Json:
    return {"stdout": output, "stderr": "", "interrupted": False}


def shell_result(code: int | None, output: str) -> Json:
    """The fields of the post-tool event of a shell call."""
    return {"tool_response": shell_response(output), "exit_code": code, "error": shell_error(code, output)}
