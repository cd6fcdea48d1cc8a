"""The Copilot agent of VS Code, from its source. It has no entries of its own, and runs those of Copilot CLI."""

import os
import re
from collections.abc import Mapping

from hookline.base import system
from hookline.hosts import dialect, memory, tool_calls, transcript
from hookline.hosts.base import BY_ARGUMENTS, READER, Decoded, Host, Incoming, Json, Tool, Tools, dig, harmless
from hookline.hosts.transcript import Turn
from hookline.model.event import Event
from hookline.model.tools import mcp_name
from hookline.model.verdict import Verdict

# Its folders of user settings on Linux, macOS, Windows and a remote machine, in the home folder.
USER_FOLDERS = (
    ".config/Code/User",
    "Library/Application Support/Code/User",
    "AppData/Roaming/Code/User",
    ".vscode-server/data/User",
)
_LONGEST_MCP_SERVER = 13  # it cuts a server's name to this length
_REPLACEMENT = {"oldString": "old_string", "newString": "new_string"}


def _path(name: object, cwd: str) -> str:
    """Wherever it takes a path, it takes a file: URL too."""
    path = str(name or "")
    if path.lower().startswith("file:"):
        from urllib.parse import urlsplit  # most one-shot calls do not need these
        from urllib.request import url2pathname

        path = url2pathname(urlsplit(path).path)
    return system.absolute_path(os.path.expanduser(path), cwd)


def _file_tool(name: str, path_key: str = "file_path", **renames: str) -> Tool:
    def resolve(call: Event) -> list[Event]:
        path = _path(call.tool_input.get(path_key), call.cwd)
        return [call.replace(tool_input={**call.tool_input, path_key: path})]

    return Tool(name, {"filePath": path_key, **renames}, path_keys=(), resolve=resolve)


def _each_replacement(call: Event) -> list[Event]:
    edits = []
    for replacement in call.tool_input["replacements"]:
        texts = {ours: replacement.get(theirs, "") for theirs, ours in _REPLACEMENT.items()}
        edits.append(call.replace(tool_input={"file_path": _path(replacement.get("filePath"), call.cwd), **texts}))
    return edits


def _each_url(call: Event) -> list[Event]:
    calls = []
    for url in call.tool_input["urls"]:
        if url.lower().startswith(("file:", "/")):
            calls.append(call.replace(tool_name="Read", tool_input={"file_path": _path(url, call.cwd)}))
        else:
            calls.append(call.replace(tool_input={"url": url, "prompt": call.tool_input.get("query", "")}))
    return calls


def _mcp_names(incoming: Incoming) -> list[str]:
    """They are `mcp_SERVER_TOOL`, with the server's name in lower case and cut short."""
    from hookline.hosts import mcp  # most one-shot calls do not need it

    prefix, _, name = incoming.text("tool_name").partition("_")
    if prefix != "mcp":
        return []
    user_files = [f"~/{folder}/mcp.json" for folder in USER_FOLDERS]
    files = [*mcp.project_files(incoming, ".vscode/mcp.json", ".mcp.json"), *user_files]
    names = []
    for server in mcp.servers_in(files, "servers", "mcpServers"):
        start = re.sub(r"[^a-z0-9_-]+", "_", server.lower())[:_LONGEST_MCP_SERVER] + "_"
        if name.startswith(start):
            names.append(mcp_name(re.sub(r"[^\w-]", "_", server), name.removeprefix(start)))
    return names or mcp.every_split(name, "_")


_TERMINAL = Tool("Bash", shell="posix", windows_shell="powershell")
_LISTS = {  # each item is judged as a call of its own
    "multi_replace_string_in_file": Tool("Edit", only_with="replacements", resolve=_each_replacement),
    "fetch_webpage": Tool("WebFetch", only_with="urls", resolve=_each_url),
}
TOOLS = Tools(
    {
        "run_in_terminal": _TERMINAL,
        "send_to_terminal": _TERMINAL._replace(background=True),
        "read_file": _file_tool("Read"),
        "view_image": _file_tool("Read"),
        "create_file": _file_tool("Write"),
        "replace_string_in_file": _file_tool("Edit", **_REPLACEMENT),
        "insert_edit_into_file": _file_tool("Edit", code="new_string"),
        "edit_notebook_file": _file_tool("NotebookEdit", "notebook_path", newCode="new_source"),
        "apply_patch": Tool("Edit", patch_key="input"),
        **_LISTS,
        "grep_search": Tool("Grep", {"query": "pattern", "includePattern": "glob"}),
        "file_search": Tool("Glob", {"query": "pattern"}),
        "list_dir": Tool("LS"),
        "runSubagent": Tool("Agent", {"agentName": "subagent_type"}),
        **dict.fromkeys(("create_and_run_task", "create_directory", "run_vscode_command"), BY_ARGUMENTS),
        **dict.fromkeys(("copilot_getNotebookSummary", "read_notebook_cell_output", "run_notebook_cell"), READER),
        **dict.fromkeys(("get_errors", "get_changed_files", "open_browser_page", "navigate_page"), READER),
        **harmless("search_subagent explore_subagent execution_subagent"),  # hooks run for the calls that they make
        **harmless("semantic_search search_workspace_symbols read_project_structure get_search_view_results"),
        **harmless("github_repo github_text_search get_vscode_api get_project_setup_info install_extension"),
        **harmless("create_new_workspace create_new_jupyter_notebook edit_files"),  # they only make a plan
        **harmless("get_terminal_output kill_terminal terminal_selection terminal_last_command"),
        **harmless("run_task get_task_output runTests test_search testFailure test_failure"),
        **harmless("memory resolve_memory_file_uri session_store_sql manage_todo_list"),  # on its own stores
        **harmless("skill switch_agent tool_search task_complete vscode_askQuestions vscode_reviewPlan"),
        **harmless("vscode_get_confirmation vscode_get_confirmation_with_options vscode_get_terminal_confirmation"),
        **harmless("click_element drag_element hover_element type_in_page handle_dialog read_page screenshot_page"),
        **harmless("run_playwright_code"),  # JavaScript, which drives a page of its browser
    },
    mcp_names=_mcp_names,
)


def decode(incoming: Incoming) -> Decoded:
    match incoming.native:
        case "PreToolUse":
            decoded = tool_calls.before(incoming, TOOLS)
            if incoming.text("tool_name") in _LISTS:  # it would drop a changed item, and run the original
                decoded.rewritable = False
            return decoded
        case "PostToolUse":
            return tool_calls.after(incoming, TOOLS, **_result(incoming))
        case "SessionStart" if incoming.text("source") == "new":
            return Decoded(incoming.event("session-start", source="startup"))
        case "UserPromptSubmit":
            memory.forget_spawns(incoming)
            return memory.prompt_unless_feedback(incoming, incoming.text("prompt"), {})
        case "SubagentStart":
            return memory.subagent_start_unless_spawned(incoming)
        case "PreCompact":
            return dialect.compaction(incoming)
        case "Stop":
            return dialect.decode(incoming, lazy=transcript.turn_fields(_turn, incoming))
    return dialect.decode(incoming)


def _result(incoming: Incoming) -> Json:
    """Its text has a command's exit code only if that is not 0, and only where the terminal reports one."""
    response = incoming.text("tool_response")
    if not TOOLS.row(incoming).shell:
        return {"tool_response": response}
    failure = re.search(r"(?m)^Command exited with code (\d+)\s*\Z", response)
    if failure:
        return tool_calls.shell_result(int(failure[1]), response[: failure.start()])
    return tool_calls.shell_result(None, response)


def _turn(incoming: Incoming) -> Turn:
    """It writes the transcript before it runs a hook, and counts no tokens there."""
    response = None
    for row in transcript.backwards(incoming.text("transcript_path"), '"user.message"', '"assistant.message"'):
        if row.get("type") == "user.message":
            return Turn(started=row.get("timestamp", ""), response=response or "")
        if row.get("type") == "assistant.message" and response is None:
            response = dig(row, "data", "content")
    return Turn(response=response or "")


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    reply = dialect.encode(incoming, event, verdict, tool_calls.native_input(incoming, TOOLS, verdict))
    if verdict.decision == "deny" and event.event_type.denial == "resumes work":  # it reads these only from there
        return dialect.with_specific(reply, incoming, decision="block", reason=verdict.reason)
    return reply


def before_reply(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    """It sends a sub-agent's task through its prompt event, as if the user had typed it."""
    memory.note_spawn(incoming, event, verdict)
    if event.name == "pre-tool" and tool_calls.starts_subagent(event):
        memory.note_feedback(incoming, (verdict.input or event.tool_input)["prompt"])


def _sent(payload: Mapping[str, object]) -> bool:
    """A sub-agent's payload may name no transcript. Its tool calls still have an id, which Copilot CLI's lack."""
    folder = os.path.basename(os.path.dirname(str(payload.get("transcript_path"))))
    if folder == "transcripts":
        return True
    return "tool_use_id" in payload and "COPILOT_PROJECT_DIR" not in os.environ and "CLAUDECODE" not in os.environ


HOST = Host(
    name="vscode",
    title="Copilot in VS Code",
    verified="",
    events=dialect.events(
        "SessionStart UserPromptSubmit PreToolUse PostToolUse PreCompact SubagentStart SubagentStop Stop"
    ),
    tools=TOOLS,
    decode=decode,
    encode=encode,
    before_reply=before_reply,
    # Its source sets no cap, so these are Copilot CLI's.
    context_caps=dict.fromkeys(("SessionStart", "UserPromptSubmit"), 60_000)
    | dict.fromkeys(("PreToolUse", "PostToolUse", "SubagentStart"), 10_000),
    asks=True,
    allows=True,
    names_subagents=False,
    lacks=("session-end", "notification", "permission-request", "pre-response"),
    denies_by_status=("pre-tool", "pre-prompt"),
    reads_json_of_denial=False,
    shares_entries_of="copilot",
    sent=_sent,
)
