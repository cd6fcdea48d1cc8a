"""Turn a tool call into events, as the agent's table of tools says, and a changed input back into the agent's terms."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any
from hookline.hosts.base import Decoded, Incoming, Json, Tool, Tools
from hookline.model import tool_arguments
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.tools import UNKNOWN_KINDS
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
    """One event for the call, or one for each file of a patch, or for each thing that an ambiguous call may mean."""
    native_name = incoming.text("tool_name")
    if not native_name:
        raise HooklineError("the payload names no tool")
    tool, arguments = tools.row(incoming), _arguments(incoming)
    cwd = _folder(incoming, tool, arguments)
    tool_name, *other_names = tools.names(incoming)
    if tool.shell:
        fields["shell_language"] = shell_language(tool)
    call = incoming.event(
        name,
        tool_name=tool_name,
        host_tool_name=native_name,
        tool_use_id=incoming.text("tool_use_id"),
        tool_input=_tool_input(tool, arguments, cwd),
        cwd=cwd,
        **fields,
    )
    if call.tool_kind == "shell" and not isinstance(call.tool_input.get("command"), str):
        raise HooklineError("the payload of a shell call holds no command line")
    patch_text = _patch_text(incoming, tool, call)
    if patch_text is not None:
        from hookline.hosts import patch  # most one-shot calls do not need it

        return Decoded(*patch.split(call, patch_text), rewritable=False)
    if tool.resolve:
        calls = tool.resolve(call)
        return Decoded(*calls, rewritable=len(calls) == 1)
    if call.tool_kind in UNKNOWN_KINDS:
        return _without_kind(call, tool, other_names)
    return Decoded(call)


def shell_language(tool: Tool) -> str:
    """The language that a shell tool speaks on this system. Its name does not tell."""
    if not system.IS_WINDOWS or not tool.windows_shell:
        return tool.shell or "posix"
    if isinstance(tool.windows_shell, str):
        return tool.windows_shell
    return tool.windows_shell()


def _without_kind(call: Event, tool: Tool, other_names: list[str]) -> Decoded:
    if tool.effect == "none":
        return Decoded(call.replace(command="", named_files={}))
    if tool.effect == "reads":
        files = tool_arguments.files(call.tool_name, call.tool_input, call.cwd)
        return Decoded(call.replace(command="", named_files=dict.fromkeys(files, False)))
    rewritable = True
    if call.command:
        from hookline.model.unknown_tools import lines, names  # most one-shot calls do not need them

        rewritable = lines.can_take_new_line(call.tool_name, call.tool_input)
        folder = os.path.expanduser(names.folder(call.tool_input, runs_commands=True))
        call = call.replace(cwd=system.absolute_path(folder, call.cwd))
    return Decoded(call, *(call.replace(tool_name=name) for name in other_names), rewritable=rewritable)


def _arguments(incoming: Incoming) -> Json:
    given = incoming.payload.get("tool_input")
    if given is None:
        return {}
    if isinstance(given, str) and given.startswith("{"):  # some agents send an MCP tool's arguments as JSON text
        with suppress(ValueError):
            given = json.loads(given)
    if isinstance(given, dict):
        return given
    return {"input": given}


def _folder(incoming: Incoming, tool: Tool, arguments: Json) -> str:
    cwd = incoming.cwd
    for key in tool.folder_keys:
        if arguments.get(key):
            cwd = system.absolute_path(arguments[key], cwd)
    return cwd


def _tool_input(tool: Tool, arguments: Json, cwd: str) -> Json:
    tool_input = {tool.renames.get(key, key): value for key, value in arguments.items() if key not in tool.folder_keys}
    for key in tool.path_keys:
        path = tool_input.get(key)
        if isinstance(path, str) and not os.path.isabs(path) and not path.startswith("~"):
            tool_input[key] = system.absolute_path(path, cwd)
    return tool_input


def _patch_text(incoming: Incoming, tool: Tool, call: Event) -> str | None:
    if tool.text_is_patch:
        return incoming.text("tool_input") or None
    if tool.patch_key:
        text = call.tool_input.get(tool.patch_key)
        if not isinstance(text, str):
            raise HooklineError("the payload of a patch call holds no patch")
        return text
    if call.tool_kind == "other" and tool.effect == "unknown":  # a patch is known by its text, whatever the tool
        for value in call.tool_input.values():
            if isinstance(value, str) and value.lstrip().startswith("*** Begin Patch"):
                return value
    return None


def native_input(incoming: Incoming, tools: Tools, verdict: Verdict) -> Json | None:
    """The verdict's new input in the agent's own terms, or None if it has none."""
    if verdict.input is None:
        return None
    tool, arguments = tools.row(incoming), _arguments(incoming)
    native_keys = {ours: theirs for theirs, ours in tool.renames.items()}
    folders = {key: arguments[key] for key in tool.folder_keys if key in arguments}
    new_input = tool_arguments.rewritten(tools.names(incoming)[0], arguments, verdict.input)
    return folders | {native_keys.get(key, key): value for key, value in new_input.items()}


def result_text(event: Event, verdict: Verdict) -> str:
    """The verdict's new result as text, for an agent that would otherwise lose the exit code with the old one."""
    from hookline.model import tool_results  # most one-shot calls do not need it

    text = tool_results.shown(verdict.output)
    return shell_error(event.exit_code, text) or text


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
