"""Qwen Code. Its events and replies are Claude Code's, and its tools are Gemini CLI's."""

from __future__ import annotations

import re

from hookline.hosts import base, claude, gemini, transcript
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool
from hookline.hosts.transcript import Turn, dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

TOOLS = gemini.TOOLS | {
    "run_shell_command": Tool("Bash", folder_keys=("directory",)),
    "monitor": Tool("Bash", folder_keys=("directory",)),
    "edit": Tool("Edit"),
    "notebook_edit": Tool("NotebookEdit"),
    "web_search": Tool("WebSearch"),
    "agent": Tool("Agent"),
}
_SHELL_REPORT = r"(?s).*?\nOutput: (.*)\nError: .*?\nExit Code: (\d+)\nSignal: "


def decode(incoming: Incoming) -> list[Event]:
    match incoming.native:
        case "PreToolUse":
            event = base.tool_event(incoming, "pre-tool", TOOLS)
            if event.tool_name == "Agent":  # the sub-agent's own event lacks its prompt
                incoming.put("prompts", [incoming.text("tool_call_id"), event.tool_input.get("prompt", "")])
            return [event]
        case "PostToolUse" | "PostToolUseFailure":
            return base.after_tool(_result(incoming))
        case "UserPromptSubmit":  # it also comes after every tool result, and with stop feedback
            typed = incoming.text("submitted_prompt")
            return [incoming.event("pre-prompt", prompt=typed)] if typed else []
        case "SubagentStart":
            prompts = reversed(incoming.memory.read().get("prompts", []))
            prompt = next((text for call, text in prompts if incoming.text("agent_id").endswith(call)), "")
            return [incoming.event("subagent-start", prompt=prompt, rewritable=False)]
        case "Stop":
            facts = transcript.turn_facts(_turn, incoming)
            return [claude.plain_event(incoming, lazy=facts)]
    return [claude.plain_event(incoming)]


def _result(incoming: Incoming) -> Event:
    response, error, code = incoming.payload.get("tool_response"), incoming.text("error"), None
    if incoming.text("tool_name") == "run_shell_command":
        report = re.match(_SHELL_REPORT, error or str(dig(response, "llmContent")))
        if report:
            output, code = report[1].removesuffix("(empty)"), int(report[2])
            response, error = base.shell_response(output), base.shell_error(code, output) or error
    told = {"tool_response": response, "error": error, "exit_code": code}
    return base.tool_event(incoming, "post-tool", TOOLS, duration_ms=incoming.payload.get("duration_ms"), **told)


def _turn(incoming: Incoming) -> Turn:
    tokens, complete = 0, None
    for row in transcript.backwards(incoming.text("transcript_path"), '"assistant"', '"user"'):
        if row.get("isSidechain") or row.get("type") == "system":
            continue
        if complete is None:
            parts = dig(row, "message", "parts") or ()
            complete = row.get("type") == "assistant" and not any("functionCall" in part for part in parts)
        if row.get("type") == "assistant":
            tokens += dig(row, "usageMetadata", "candidatesTokenCount") or 0
        elif row.get("type") == "user" and not row.get("subtype"):
            return Turn(tokens, row.get("timestamp", ""), complete)
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    return claude.reply(incoming, event, verdict, None)


HOST = Host(
    name="qwen",
    title="Qwen Code",
    verified="0.24.4",
    events=claude.EVENTS,
    decode=decode,
    encode=encode,
    context_caps={
        "SessionStart": 60_000,
        "UserPromptSubmit": 60_000,
        "PostToolUse": 10_000,
        "PostToolUseFailure": 10_000,
    },
    size=gemini.HOST.size,
    asks=True,
    allows=False,  # the last hook's answer wins, so an allow would cancel somebody else's deny
    rewrites=False,
    headless_gaps=("session-end",),
    session_variable="QWEN_CODE_SESSION_ID",
    settings=Settings(
        file=".qwen/settings.json",
        user_file=".qwen/settings.json",
        handler=lambda native, command: {"type": "command", "command": command, "timeout": base.TIMEOUT},
        programs=("qwen",),
        next_steps="start `qwen` in the project's root. In a subfolder it loads no project hooks.",
        timeout_unit="either",  # from 1,000 up, milliseconds
        chokes_on=("trailing comma", "BOM"),
        faults=claude.faults,
    ),
)
