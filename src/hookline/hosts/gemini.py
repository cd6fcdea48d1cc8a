"""Gemini CLI."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from hookline.base.problems import Problem
from hookline.hosts import base, settings_file, transcript
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool, joined, present
from hookline.hosts.transcript import Turn, dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

EVENTS = {
    "SessionStart": "session-start",
    "BeforeAgent": "pre-prompt",
    "BeforeTool": "pre-tool",
    "AfterTool": "post-tool",
    "AfterAgent": "post-response",
    "PreCompress": "pre-compact",
    "Notification": "notification",
    "SessionEnd": "session-end",
}
TOOLS = {
    "run_shell_command": Tool("Bash", folder_keys=("dir_path",)),
    "read_file": Tool("Read"),
    "read_many_files": Tool("Read", {"include": "paths"}),
    "write_file": Tool("Write"),
    "replace": Tool("Edit"),
    "grep_search": Tool("Grep", {"dir_path": "path"}),
    "glob": Tool("Glob", {"dir_path": "path"}),
    "list_directory": Tool("LS", {"dir_path": "path"}),
    "web_fetch": Tool("WebFetch"),
    "google_web_search": Tool("WebSearch"),
    "invoke_agent": Tool("Agent", {"agent_name": "subagent_type"}),
}
SUBAGENT_DONE = "complete_task"  # Gemini has no sub-agent events, but a sub-agent ends by calling this tool


def decode(incoming: Incoming) -> list[Event]:
    match incoming.native:
        case "BeforeTool" if incoming.text("tool_name") == SUBAGENT_DONE:
            result = dig(incoming.payload, "tool_input", "result")
            return [incoming.event("subagent-stop", response=str(dig(result, "response") or result or ""))]
        case "AfterTool" if incoming.text("tool_name") == SUBAGENT_DONE:
            return []
        case "BeforeTool":
            return base.before_tool(_tool_event(incoming, "pre-tool"))
        case "AfterTool":
            return base.after_tool(_result(incoming))
        case "BeforeAgent":  # run headless, it puts the session's context in front of the prompt
            return base.unless_feedback(incoming, _without_context(incoming.text("prompt")))
        case "AfterAgent":
            facts = transcript.turn_facts(_turn, incoming)
            repeated = bool(incoming.payload.get("stop_hook_active"))
            response = incoming.text("prompt_response")
            return [incoming.event("post-response", response=response, repeated=repeated, lazy=facts)]
        case "PreCompress":
            return base.compaction(incoming, lazy={"happened": lambda event: _compacts(incoming)})
        case "Notification":
            kind = incoming.text("notification_type").replace("ToolPermission", "permission_prompt")
            return [incoming.event("notification", source=kind, message=incoming.text("message"))]
        case "SessionStart":
            incoming.take("ended", "session")
            return [incoming.event("session-start", source=incoming.text("source"))]
    with incoming.memory.edit() as memory:  # /quit ends the session three times
        first, memory["ended"] = not memory.get("ended"), ["session"]
    return [incoming.event("session-end", source=incoming.text("reason"))] if first else []


def _without_context(prompt: str) -> str:
    return re.sub(r"(?s)\A<hook_context>.*?</hook_context>\s*", "", prompt)


def _tool_event(incoming: Incoming, name: str, **fields: object) -> Event:
    if server := dig(incoming.payload, "mcp_context", "server_name"):
        fields["tool_name"] = f"mcp__{server}__{dig(incoming.payload, 'mcp_context', 'tool_name')}"
    elif incoming.text("tool_name").startswith("mcp_"):
        fields["tool_name"] = "mcp__" + incoming.text("tool_name").removeprefix("mcp_").replace("_", "__", 1)
    return base.tool_event(incoming, name, TOOLS, **fields)


def _result(incoming: Incoming) -> Event:
    response = incoming.payload.get("tool_response")
    error = str(dig(response, "error", "message") or dig(response, "error") or "")
    if incoming.text("tool_name") != "run_shell_command":
        return _tool_event(incoming, "post-tool", tool_response=response, error=error)
    text, shown = str(dig(response, "llmContent") or ""), dig(response, "returnDisplay")
    output = shown if isinstance(shown, str) else text
    # The code is only in the text, after the output and only if it is not 0. The output may hold such a line too.
    _, found, trailer = text.rpartition(output.strip()) if output.strip() and output is not text else ("", "", "")
    ending = r"(?m)^(Exit Code|Signal): (\w+)\n(?:(?:Signal|Background PIDs|Process Group PGID): .*\n?)+(?:</\w+>|\Z)"
    status = re.search(ending, trailer if found else text[-2000:])
    code = int(status[2]) if status and status[1] == "Exit Code" else None
    if status:
        error = base.shell_error(code, output) or f"Killed by signal {status[2]}\n{output}"
    elif not error and "Process Group PGID: " in text[-2000:]:
        code = 0
    return _tool_event(incoming, "post-tool", tool_response=base.shell_response(output), error=error, exit_code=code)


def _turn(incoming: Incoming) -> Turn:
    tokens: dict[str, int] = {}
    feedback = base.feedback(incoming)
    for row in transcript.backwards(incoming.text("transcript_path"), '"gemini"', '"user"'):
        if row.get("type") == "gemini":  # a row is written again each time it changes
            counts = (dig(row, "tokens", key) or 0 for key in ("output", "thoughts"))
            tokens.setdefault(row.get("id", ""), sum(counts))
        elif (text := _prompt(row)) and text not in feedback:
            return Turn(sum(tokens.values()), row.get("timestamp", ""))
    return Turn()


def _prompt(row: Json) -> str:
    """The text of a row that opens a turn. Tool results count as the user's rows too."""
    content = row.get("content") if row.get("type") == "user" else None
    text = dig(content[0], "text") if content and isinstance(content, list) else content
    return text.strip() if isinstance(text, str) and not text.startswith("<session_context>") else ""


def _compacts(incoming: Incoming) -> bool:
    """Gemini sends this event before nearly every request, and only then makes the test that is repeated here."""
    if incoming.text("trigger") != "auto":
        return True
    rows = transcript.backwards(incoming.text("transcript_path"), '"tokens"')
    last = next((row for row in rows if dig(row, "tokens", "input")), None)
    if last is None:
        return False
    limit = 256_000 if str(last.get("model")).startswith("gemma-4") else 1_048_576
    if last["tokens"]["input"] < _threshold(incoming.project_dir) * limit:
        return False
    # It cuts only between turns, so never in the middle of the first.
    prompts = filter(_prompt, transcript.backwards(incoming.text("transcript_path"), '"user"'))
    return not last.get("toolCalls") or len(list(islice(prompts, 2))) == 2


def _threshold(project_dir: str) -> float:
    for folder in project_dir, "~":
        value = dig(settings_file.read(f"{folder}/.gemini/settings.json"), "model", "compressionThreshold")
        if value and isinstance(value, int | float):
            return value
    return 0.5


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    top = present(systemMessage=joined(verdict.warnings))
    if verdict.decision == "deny":
        if event.name == "post-response":
            base.note_feedback(incoming, verdict.reason)
        return top | {"decision": "deny", "reason": verdict.reason}
    if verdict.context and dig(incoming.payload, "tool_response", "error"):
        # Context is dropped after a tool error. A block replaces the result, so it has to repeat the error.
        return top | {"decision": "block", "reason": joined([event.error, *verdict.context])}
    new_input = verdict.input and base.native_input(incoming, TOOLS, verdict.input)
    specific = present(additionalContext=joined(verdict.context), tool_input=new_input)
    return top | present(hookSpecificOutput=specific and {"hookEventName": incoming.native, **specific})


def faults(settings: Json) -> Iterator[Problem]:
    for keys in ("hooksConfig", "enabled"), ("tools", "enableHooks"), ("hooks", "enabled"):
        if dig(settings, *keys) is False:
            yield Problem("settings-invalid", f"{'.'.join(keys)} is false, so no hook runs. Remove it.")
    if "hookline" in (dig(settings, "hooksConfig", "disabled") or ()):
        yield Problem("settings-invalid", 'hooksConfig.disabled lists "hookline". Remove it.')


def trusted(project_dir: str | None, file: str) -> bool:
    asks = dig(settings_file.read("~/.gemini/settings.json"), "security", "folderTrust", "enabled") is not False
    if not (project_dir and asks) or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    listed = settings_file.read("~/.gemini/trustedFolders.json") or {}
    levels = {os.path.dirname(path) if level == "TRUST_PARENT" else path: level for path, level in listed.items()}
    nearest = next(filter(None, map(levels.get, settings_file.upwards(project_dir))), None)
    return nearest in ("TRUST_FOLDER", "TRUST_PARENT")


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    verified="0.72.0",
    events=EVENTS,
    decode=decode,
    encode=encode,
    # Of a tool's result and its context together, only the first 8,000 and the last 32,000 characters are kept.
    context_caps={"SessionStart": 60_000, "BeforeAgent": 60_000, "AfterTool": 30_000},
    size=lambda text: len(text) + 3 * (text.count("<") + text.count(">")),  # it escapes these
    names_subagents=False,
    settings=Settings(
        file=".gemini/settings.json",
        user_file=".gemini/settings.json",
        handler=lambda native, command: {
            "name": "hookline",
            "type": "command",
            "command": command,
            "timeout": base.TIMEOUT * 1000,
        },
        programs=("gemini",),
        next_steps="trust the folder, and start `gemini` in the project's root. "
        "In a subfolder, or with --skip-trust, it loads no project hooks.",
        trusted=trusted,
        timeout_unit="milliseconds",
        chokes_on=("trailing comma", "BOM"),
        faults=faults,
    ),
)
