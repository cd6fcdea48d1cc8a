"""Claude Code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts import base, settings_file, transcript
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool, joined, present
from hookline.hosts.transcript import Turn, dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

EVENTS = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "pre-prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "Stop": "post-response",
    "SubagentStart": "subagent-start",
    "SubagentStop": "subagent-stop",
    "PreCompact": "pre-compact",
    "Notification": "notification",
    "SessionEnd": "session-end",
}
TOOLS = {"Task": Tool("Agent"), "Monitor": Tool("Bash")}
SOURCE_KEYS = {
    "SessionStart": "source",
    "PreCompact": "trigger",
    "Notification": "notification_type",
    "SessionEnd": "reason",
}


def decode(incoming: Incoming) -> list[Event]:
    match incoming.native:
        case "PreToolUse":
            return base.before_tool(_tool_event(incoming, "pre-tool"))
        case "PostToolUse" | "PostToolUseFailure":
            return base.after_tool(_result(incoming))
        case "UserPromptSubmit" if incoming.text("prompt").lstrip().startswith("<task-notification>"):
            return []
        case "SubagentStop" if not incoming.text("agent_type"):  # the helper behind /compact
            return []
        case "Stop":
            facts = transcript.turn_facts(_turn, incoming)
            return [plain_event(incoming, lazy=facts)]
        case "UserPromptSubmit":
            base.forget_spawns(incoming)
        case "SubagentStart":
            return base.unless_spawned(incoming)
    return [plain_event(incoming)]


def plain_event(incoming: Incoming, **fields: object) -> Event:
    """An event that is not about a tool. Other agents have copied these names."""
    return incoming.event(
        EVENTS[incoming.native],
        source=incoming.text(SOURCE_KEYS.get(incoming.native, "")),
        prompt=incoming.text("prompt"),
        message=incoming.text("message"),
        response=incoming.text("last_assistant_message"),
        repeated=bool(incoming.payload.get("stop_hook_active")),
        **fields,
    )


def _tool_event(incoming: Incoming, name: str, **fields: object) -> Event:
    # Monitor runs a shell line in the background, unless it is given something else to watch.
    shell_less = incoming.text("tool_name") == "Monitor" and not dig(incoming.payload, "tool_input", "command")
    return base.tool_event(incoming, name, {} if shell_less else TOOLS, **fields)


def _result(incoming: Incoming) -> Event:
    response, error = incoming.payload.get("tool_response"), incoming.text("error")
    if incoming.native == "PostToolUseFailure":
        error = error or "The tool failed."
    code = None
    if incoming.text("tool_name") == "Bash":
        if found := re.match(r"Exit code (\d+)\n?", error):
            code, response = int(found[1]), base.shell_response(error[found.end() :])
        # Claude passes off `grep` finding nothing as a success, and does not say what the code was.
        elif not error and not any(dig(response, key) for key in ("returnCodeInterpretation", "backgroundTaskId")):
            code = 0
    duration = incoming.payload.get("duration_ms")
    return _tool_event(incoming, "post-tool", tool_response=response, error=error, exit_code=code, duration_ms=duration)


def _turn(incoming: Incoming) -> Turn:
    """Only the user's rows name their turn, so a reply counts once a row of this turn is found before it."""
    if not (turn_id := incoming.text("prompt_id")):
        return Turn()
    tokens: dict[str, int] = {}
    total, started, complete = None, "", None
    for row in transcript.backwards(incoming.text("transcript_path"), '"output_tokens"', '"promptId"'):
        if row.get("isSidechain") or row.get("type") not in ("user", "assistant"):
            continue
        if complete is None:
            complete = row["type"] == "assistant" and dig(row, "message", "stop_reason") != "tool_use"
        if row["type"] == "assistant":  # there is a row for each block of a message, each with the usage so far
            tokens.setdefault(dig(row, "message", "id"), dig(row, "message", "usage", "output_tokens") or 0)
        elif row.get("promptId") == turn_id:
            total, started = sum(tokens.values()), row.get("timestamp", "")
        else:
            break
    return Turn(total, started, bool(complete and started))


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    base.note_spawn(incoming, event, verdict)
    if verdict.env and (env_file := os.environ.get("CLAUDE_ENV_FILE")):
        from shlex import quote

        with open(env_file, "a", encoding="utf-8", errors="surrogateescape") as file:
            # The first newline is for another hook's last line, which may lack one.
            file.write("".join(f"\nexport {name}={quote(value)}" for name, value in verdict.env.items()) + "\n")
    return reply(incoming, event, verdict, verdict.input and dict(verdict.input))


def reply(incoming: Incoming, event: Event, verdict: Verdict, new_input: object) -> Json:
    """Claude Code's reply, which other agents have copied."""
    specific = present(additionalContext=joined(verdict.context))
    top = present(systemMessage=joined(verdict.warnings))
    if event.name == "pre-tool":
        specific |= present(
            permissionDecision=verdict.decision, permissionDecisionReason=verdict.reason, updatedInput=new_input
        )
    elif verdict.decision == "deny":
        top |= {"decision": "block", "reason": verdict.reason}
    return top | present(hookSpecificOutput=specific and {"hookEventName": incoming.native, **specific})


def handler(native: str, command: str) -> Json:
    backstop = {"onFailure": "block"} if native == "PreToolUse" else {}
    return {"type": "command", "command": command, "timeout": base.TIMEOUT, **backstop}


def faults(settings: Json) -> Iterator[Problem]:
    if settings.get("disableAllHooks") is True:
        yield Problem("hooks-disabled", '"disableAllHooks" is true, so no hook runs. Remove it.')
    yield from ungrouped(settings)


def ungrouped(settings: Json) -> Iterator[Problem]:
    for native, groups in settings.get("hooks", {}).items():
        if isinstance(groups, list) and not all(isinstance(dig(group, "hooks"), list) for group in groups):
            yield Problem(
                "settings-invalid",
                f'an entry under {native} is not of the form {{"hooks": [...]}}, which can void the file. Wrap it.',
            )


def trusted(project_dir: str | None, file: str) -> bool | None:
    """Never False, since run headless it does not ask."""
    projects = dig(settings_file.read("~/.claude.json"), "projects")
    folders = settings_file.upwards(project_dir) if project_dir else ()
    return any(dig(projects, folder, "hasTrustDialogAccepted") for folder in folders) or None


HOST = Host(
    name="claude",
    title="Claude Code",
    verified="2.1.358",
    events=EVENTS,
    decode=decode,
    encode=encode,
    context_caps=dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"), 10_000
    ),
    asks=True,
    allows=True,
    exports=True,
    session_variable="CLAUDE_CODE_SESSION_ID",
    settings=Settings(
        file=".claude/settings.json",
        user_file=".claude/settings.json",
        # Started in a subfolder, Claude loads only this one. It runs a command once, however often it is listed.
        local_file=".claude/settings.local.json",
        handler=handler,
        programs=("claude",),
        next_steps="accept the folder trust dialog, if it shows one; no hook runs before that.",
        start='"${CLAUDE_PROJECT_DIR}"',  # the hook's own folder follows the agent's `cd`
        trusted=trusted,
        anchor='"$CLAUDE_PROJECT_DIR"',
        chokes_on=("comment", "trailing comma", "BOM"),
        faults=faults,
    ),
)
