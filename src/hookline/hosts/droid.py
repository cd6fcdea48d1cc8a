"""Factory's Droid. Its events and replies are Claude Code's, and each of its sub-agents is a session of its own."""

import re
from collections.abc import Mapping

from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless, if_given
from hookline.model.event import Event
from hookline.model.verdict import Verdict


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are `SERVER___TOOL`."""
    from hookline.hosts import mcp  # most one-shot calls do not need it

    return mcp.every_split(incoming.text("tool_name"), "___")


TOOLS = Tools(
    {
        "Execute": Tool("Bash", shell="posix", windows_shell="powershell"),
        "Read": Tool("Read"),
        "Create": Tool("Write"),
        "Edit": Tool("Edit", {"old_str": "old_string", "new_str": "new_string", "change_all": "replace_all"}),
        "ApplyPatch": Tool("Edit", patch_key="input"),
        "Grep": Tool("Grep", {"glob_pattern": "glob", "case_insensitive": "-i"}),
        "Glob": Tool("Glob", {"patterns": "pattern", "folder": "path"}),
        "LS": Tool("LS", {"directory_path": "path"}),
        "FetchUrl": Tool("WebFetch"),
        "WebSearch": Tool("WebSearch"),
        "Task": Tool("Agent"),
        **dict.fromkeys(("GenerateImage", "slack_post_file", "getIdeDiagnostics"), READER),
        **harmless("Script WaitForScript"),  # TypeScript, which calls the other tools
        **harmless("Skill ToolSearch TodoWrite AskUser ExitSpecMode Loop TaskOutput TaskStop GenerateDroid"),
        **harmless("ProposeMission StartMissionRun EndFeatureRun DismissHandoffItems UpgradeSessionModel"),
    },
    mcp_names=_mcp_names,
)


def complete_payload(payload: Json) -> Json:
    """After a sub-agent's start, only the first row of its transcript names the session that it works for."""
    parent = payload.get("calling_session_id")
    if not parent:
        parent = transcript.first_row(str(payload.get("transcript_path") or "")).get("callingSessionId")
    if not parent:
        return payload
    return payload | {"calling_session_id": parent, "agent_id": payload.get("session_id")}


def decode(incoming: Incoming) -> Decoded:
    is_subagent = bool(incoming.text("agent_id"))
    match incoming.native:
        case "PreToolUse":
            return tool_calls.before(incoming, TOOLS)
        case "PostToolUse":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "SessionStart" if is_subagent:
            return memory.subagent_start_unless_spawned(incoming)
        case "UserPromptSubmit" | "SessionEnd" if is_subagent:
            return Decoded()
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
            return dialect.decode(incoming, named_files=incoming.mentioned_files(incoming.text("prompt")))
        case "Stop":
            if is_subagent:  # its own SubagentStop comes too late to keep the sub-agent working
                incoming = incoming._replace(native="SubagentStop")
            lazy = {"response": lambda event: _response(incoming)}
            return dialect.decode(incoming, duration_ms=incoming.payload.get("elapsed_time"), lazy=lazy)
    return dialect.decode(incoming)


def _result(incoming: Incoming) -> Json:
    response = incoming.payload.get("tool_response")
    if not TOOLS.has_exit_code(incoming):
        return {"tool_response": response}
    text = str(response)
    ending = re.search(r"\n*\[Process exited with code (\d+)\]\s*\Z", text)
    if not ending:
        return tool_calls.shell_result(None, text)
    return tool_calls.shell_result(int(ending[1]), text[: ending.start()])


def _response(incoming: Incoming) -> str:
    for row in transcript.backwards(incoming.text("transcript_path"), '"assistant"'):
        if dig(row, "message", "role") == "assistant":
            return "".join(block.get("text", "") for block in row["message"]["content"])
    return ""


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    if event.name == "pre-prompt":
        return dialect.with_specific(
            dialect.encode(incoming, event, verdict), incoming, **if_given(updatedInput=verdict.input)
        )
    return dialect.encode(incoming, event, verdict, tool_calls.native_input(incoming, TOOLS, verdict))


def before_reply(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    memory.note_spawn(incoming, event, verdict)
    if verdict.env and incoming.text("CLAUDE_ENV_FILE"):
        _export(verdict.env, incoming.text("CLAUDE_ENV_FILE"))


def _export(variables: Mapping[str, str], path: str) -> None:
    """It reads the file line by line, and takes all between the outer quotes as it stands."""
    lines = [f"export {name}='{value}'\n" for name, value in variables.items() if "\n" not in value]
    with open(path, "a", encoding="utf-8", errors="surrogateescape") as file:
        file.write("\n" + "".join(lines))  # another hook's last line may lack its newline


HOST = Host(
    name="droid",
    title="Factory Droid",
    verified="0.215.0",
    events=dialect.events(
        "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop PreCompact Notification SessionEnd"
    ),
    tools=TOOLS,
    complete_payload=complete_payload,
    decode=decode,
    encode=encode,
    before_reply=before_reply,
    context_caps=dict.fromkeys(("SessionStart", "UserPromptSubmit", "PostToolUse"), 10_000),
    asks=False,  # it only logs an ask, and runs the tool
    allows=False,  # the first hook's answer wins, so an allow would cancel somebody else's deny
    also_rewrites=("pre-prompt",),
    halts_at=("PreToolUse", "PostToolUse", "Stop"),
    exports=True,
    warns=False,  # it shows a warning only after a tool and at a stop
    lacks=("on-error", "permission-request", "pre-response"),
    headless_gaps=("pre-prompt",),
    denies_by_status=("pre-tool", "pre-prompt", "post-response", "subagent-stop"),
    session_keys=("calling_session_id", "session_id"),
)
