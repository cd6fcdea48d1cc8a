"""Codex CLI. It runs the tool if the reply holds a single key that it does not expect."""

import os
from functools import cache

from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.tools import MCP_PREFIX
from hookline.model.verdict import Verdict

EVENTS = {key: name for key, name in dialect.EVENTS.items() if key not in ("PostToolUseFailure", "Notification")}
_SPAWN = Tool("Agent", {"message": "prompt", "agent_type": "subagent_type"})


def _mcp_names(incoming: Incoming) -> list[str]:
    """Codex writes a server such as `my-db` as `my_db`."""
    name = incoming.text("tool_name")
    if not name.startswith(MCP_PREFIX) or "_" not in name.split("__")[1]:
        return []
    from hookline.hosts import mcp  # most one-shot calls do not need it

    user_file = os.path.join(os.environ.get("CODEX_HOME") or "~/.codex", "config.toml")
    servers = mcp.servers_in([user_file, *mcp.project_files(incoming, ".codex/config.toml")], "mcp_servers")
    return mcp.by_prefix(name.removeprefix(MCP_PREFIX), "__", servers, replaced=r"\W")


TOOLS = Tools(
    {
        "Bash": Tool("Bash", shell="posix", windows_shell="powershell"),
        "apply_patch": Tool("Edit", patch_key="command"),
        "spawn_agent": _SPAWN,
        "collaborationspawn_agent": _SPAWN,
        "view_image": Tool("Read", {"path": "file_path"}),
        "read_mcp_resource": READER,
        **harmless("list_mcp_resources list_mcp_resource_templates list_agent_models update_plan"),
        **harmless("request_user_input_async send_message_to_user_async request_user_input"),
        **harmless("clocksleep clockcurr_time create_goal get_goal update_goal"),
        **harmless("collaborationfollowup_task collaborationinterrupt_agent collaborationlist_agents"),
        **harmless("collaborationsend_message collaborationwait_agent multi_agent_v1close_agent"),
        **harmless("multi_agent_v1resume_agent multi_agent_v1send_input multi_agent_v1wait_agent"),
    },
    # Any other tool of a namespace is named with no dot between the two.
    hook_names={
        "exec_command": "Bash",
        "multi_agent_v1.spawn_agent": "spawn_agent",
        "message_user.request_user_input": "request_user_input",
        **{f"goals.{name}": name for name in ("create_goal", "get_goal", "update_goal")},
        "write_stdin": "",
        "web_search": "",
        "tool_search": "",
        "exec": "",  # JavaScript, which can only call the other tools; those calls fire hooks
        "wait": "",
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PermissionRequest":
            return tool_calls.decode(incoming, TOOLS, "permission-request", lazy={"source": _request_source})
        case "PostToolUse":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "UserPromptSubmit" if incoming.text("agent_id"):  # a sub-agent's task
            return dialect.only_for_imported(dialect.decode(incoming))
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "Stop":
            return dialect.decode(incoming, lazy=transcript.turn_fields(_turn, incoming))
    return dialect.decode(incoming)


def _request_source(request: Event) -> str:
    """It is "rule" if a file of rules both says to prompt and names a program of the line. No payload says why."""
    from pathlib import Path  # most one-shot calls do not need it

    folders = [Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser(), Path("/etc/codex")]
    for start in map(Path, (request.project_dir, request.cwd)):
        folders += [folder / ".codex" for folder in (start, *start.parents)]
    names = [f"{quote}{command.program}{quote}" for command in request.commands for quote in "'\""]
    for folder in set(folders):
        for file in (*folder.glob("rules/*.rules"), *folder.glob("requirements.toml")):
            text = file.read_text("utf-8", "replace")
            if "prompt" in text and any(name in text for name in names):
                return "rule"
    return ""


def _result(incoming: Incoming) -> Json:
    response = incoming.payload.get("tool_response")
    if not TOOLS.has_exit_code(incoming):
        error = str(response) if dig(response, "isError") else ""
        return {"tool_response": response, "error": error}
    path, call_id = incoming.text("transcript_path"), incoming.text("tool_use_id")

    @cache  # so that the post-tool and the on-error event do not both wait for the transcript
    def code() -> int | None:
        return transcript.wait_for(path, lambda: _completed(path, call_id), bool).get("exit_code")

    lazy = {"exit_code": lambda event: code(), "error": lambda event: tool_calls.shell_error(code(), response)}
    return {"tool_response": tool_calls.shell_response(str(response)), "lazy": lazy}


def _completed(path: str, call_id: str) -> Json:
    """The transcript's record of a command. The payload looks the same whether the command failed or not."""
    for row in transcript.backwards(path, call_id):
        if dig(row, "payload", "type") == "item_completed" and dig(row, "payload", "item", "id") == call_id:
            return dict(row["payload"]["item"])
        if dig(row, "payload", "type") == "function_call":
            break
    return {}


def _turn(incoming: Incoming) -> Turn:
    tokens, complete = None, None
    for row in transcript.backwards(
        incoming.text("transcript_path"), '"token_usage_record"', '"task_started"', '"response_item"'
    ):
        kind = dig(row, "payload", "type")
        if complete is None:
            complete = row.get("type") == "token_usage_record"
        if row.get("type") == "token_usage_record" and tokens is None:
            tokens = dig(row, "payload", "turn_token_usage", "output_tokens")
        elif kind == "task_started":
            if dig(row, "payload", "turn_id") != incoming.text("turn_id"):
                break
            return Turn(tokens, row.get("timestamp", ""), complete)
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if verdict.output is not None:  # the reason for a block takes the result's place
        verdict = verdict._replace(decision="deny", reason=tool_calls.result_text(event, verdict))
    if verdict.input is not None:
        # Codex takes new input only beside an allow, which here grants nothing: it still asks for its own approval.
        verdict = verdict._replace(decision="allow")
    return dialect.encode(incoming, event, verdict, tool_calls.native_input(incoming, TOOLS, verdict))


HOST = Host(
    name="codex",
    title="Codex CLI",
    verified="0.177.4",
    events=EVENTS,
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=memory.note_spawn,
    context_caps=dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart"), 10_000
    ),
    size=lambda text: len(text.encode(errors="replace")),
    halts_at=("SessionStart", "UserPromptSubmit", "Stop", "SubagentStop"),
    replaces_output=lambda native, event: True,
    lacks=("notification", "pre-response", "read", "search", "web"),  # it reads and searches through the shell
    denies_by_status=("pre-tool", "pre-prompt", "post-tool", "post-response", "subagent-stop"),
    reads_json_of_denial=False,
    hook_shell="login",
    session_variable="CODEX_SESSION_ID",
)
