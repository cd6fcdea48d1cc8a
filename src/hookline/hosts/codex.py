"""Codex CLI. It runs the tool if the reply holds a single key that it does not expect."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from functools import cache

from hookline.base import git
from hookline.base.problems import Problem
from hookline.hosts import base, claude, patch, settings_file, transcript
from hookline.hosts.base import Host, Incoming, Json, Settings, Tool
from hookline.hosts.transcript import Turn, dig
from hookline.model.event import Event
from hookline.model.verdict import Verdict

EVENTS = {key: name for key, name in claude.EVENTS.items() if key not in ("PostToolUseFailure", "Notification")}
_SPAWN = Tool("Agent", {"message": "prompt", "agent_type": "subagent_type"})
TOOLS = {
    "spawn_agent": _SPAWN,
    "collaborationspawn_agent": _SPAWN,
    "view_image": Tool("Read", {"path": "file_path"}),
}


def decode(incoming: Incoming) -> list[Event]:
    match incoming.native:
        case "PreToolUse":
            return base.before_tool(*_calls(incoming, "pre-tool"))
        case "PostToolUse":
            return base.after_tool(*_calls(incoming, "post-tool", **_result(incoming)))
        case "UserPromptSubmit" if incoming.text("agent_id"):  # a sub-agent's task
            return []
        case "Stop":
            facts = transcript.turn_facts(_turn, incoming)
            return [claude.plain_event(incoming, lazy=facts)]
        case "UserPromptSubmit":
            base.forget_spawns(incoming)
        case "SubagentStart":
            return base.unless_spawned(incoming)
    return [claude.plain_event(incoming)]


def _calls(incoming: Incoming, name: str, **fields: object) -> list[Event]:
    event = base.tool_event(incoming, name, TOOLS, **fields)
    return patch.split(event, event.tool_input["command"]) if event.tool_name == "apply_patch" else [event]


def _result(incoming: Incoming) -> Json:
    response = incoming.payload.get("tool_response")
    if incoming.text("tool_name") != "Bash":
        return {"tool_response": response, "error": str(response) if dig(response, "isError") else ""}
    path, call_id = incoming.text("transcript_path"), incoming.text("tool_use_id")

    @cache  # a post-tool event and its on-error wait only once between them
    def code() -> int | None:
        return transcript.caught_up(path, lambda: _completed(path, call_id), bool).get("exit_code")

    lazy = {"exit_code": lambda _: code(), "error": lambda _: base.shell_error(code(), response)}
    return {"tool_response": base.shell_response(str(response)), "lazy": lazy}


def _completed(path: str, call_id: str) -> Json:
    """The payload has no exit code, and looks the same whether the command failed or not."""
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
            ours = dig(row, "payload", "turn_id") == incoming.text("turn_id")
            return Turn(tokens, row.get("timestamp", ""), complete) if ours else Turn(complete=False)
    return Turn(complete=False)


def encode(incoming: Incoming, event: Event, verdict: Verdict) -> Json:
    base.note_spawn(incoming, event, verdict)
    if verdict.input is None:
        return claude.reply(incoming, event, verdict, None)
    # Codex takes new input only beside an allow, which here grants nothing: it still asks for its own approval.
    return claude.reply(
        incoming, event, verdict._replace(decision="allow"), base.native_input(incoming, TOOLS, verdict.input)
    )


def handler(native: str, command: str) -> Json:
    # The user's review is of a hash of this entry. Any change to it switches the hook off, silently.
    return claude.handler(native, command) | ({"timeout": 3} if native == "SessionEnd" else {})  # its maximum there


def faults(settings: Json) -> Iterator[Problem]:
    void = "Codex drops the whole file for that."
    for key in settings.keys() - {"hooks", "description"}:
        yield Problem("settings-invalid", f'it has the top-level key "{key}". {void} Remove it.')
    yield from claude.ungrouped(settings)
    for native, groups in settings.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            handlers = dig(group, "hooks") or []
            for each in handlers if isinstance(handlers, list) else [handlers]:
                if dig(each, "type") not in ("command", "mcp_tool", "prompt", "agent"):
                    yield Problem(
                        "settings-invalid",
                        f'a handler under {native} has the type "{dig(each, "type")}". {void} Remove it.',
                    )
                if not isinstance(dig(each, "timeout") or 0, int):
                    yield Problem(
                        "settings-invalid", f"a timeout under {native} is not a whole number. {void} Round it."
                    )


def trusted(project_dir: str | None, file: str) -> bool:
    """The folder must be trusted, and each entry approved as it now stands, in the place where it now stands."""
    import hashlib

    config = settings_file.read(f"{os.environ.get('CODEX_HOME', '~/.codex')}/config.toml")
    folders = (project_dir, git.top(project_dir) or "") if project_dir else ()
    if folders and not any(dig(config, "projects", folder, "trust_level") == "trusted" for folder in folders):
        return False
    for native in EVENTS:
        event = re.sub("(?<=.)([A-Z])", r"_\1", native).lower()
        for place, group in enumerate(dig(settings_file.read(file), "hooks", native) or ()):
            for index, each in enumerate(dig(group, "hooks") or ()):
                identity = {"event_name": event, "hooks": [{"async": False, **each}]}
                digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode())
                state = dig(config, "hooks", "state", f"{file}:{event}:{place}:{index}")
                approved = dig(state, "trusted_hash") == f"sha256:{digest.hexdigest()}"
                if "hookline/run" in str(each) and not (approved and dig(state, "enabled") is not False):
                    return False
    return True


HOST = Host(
    name="codex",
    title="Codex CLI",
    verified="0.177.4",
    events=EVENTS,
    decode=decode,
    encode=encode,
    context_caps=dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart"), 10_000
    ),
    size=lambda text: len(text.encode(errors="replace")),
    lacks=("notification", "read", "search", "web"),  # it reads and searches through the shell
    session_variable="CODEX_SESSION_ID",
    settings=Settings(
        file=".codex/hooks.json",
        user_file=".codex/hooks.json",
        also_reads=(".codex/config.toml",),
        handler=handler,
        programs=("codex",),
        next_steps="start `codex` here, trust the folder, and approve the hooks in its review. "
        "Until then it skips them without a word.",
        user_steps="start `codex`, and approve the hooks in its review. Until then it skips them without a word.",
        trusted=trusted,
        anchor='"$(git rev-parse --show-toplevel)"',
        unset=("CLAUDE_PROJECT_DIR",),
        chokes_on=("comment", "trailing comma", "BOM"),
        faults=faults,
    ),
)
