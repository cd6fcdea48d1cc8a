"""Hooks that were written for Codex CLI. Their format is Claude Code's, except that every edit is a patch."""

import os

from hookline.hosts import codex, settings_file
from hookline.hosts.base import Json, dig
from hookline.hosts.hook_formats import HookFormat, NativeEvent, claude, native_arguments, native_tool, tool_ran
from hookline.model.event import Event
from hookline.model.event_types import TOOL_EVENTS


def _payload(event: Event, native: str) -> Json:
    fields = {"model": "", **claude.payload(event)}
    fields["turn_id"] = fields.pop("prompt_id", "")
    if event.name not in TOOL_EVENTS:
        return fields
    if event.tool_kind == "write":
        fields.update(tool_name="apply_patch", tool_input={"command": _as_patch(event)})
    elif event.tool_kind == "agent":
        fields.update(tool_name=native_tool("codex", event)[0], tool_input=native_arguments("codex", event))
    if event.tool_kind == "shell" and event.name == "post-tool":
        fields["tool_response"] = event.output
    return fields


def _as_patch(event: Event) -> str:
    action = "Add File" if event.tool_name == "Write" else "Update File"
    lines = [f"*** {action}: {path}" for path in event.writes]
    if event.tool_name != "Write":
        lines += ["@@", *(f"-{line}" for line in str(event.tool_input.get("old_string", "")).splitlines())]
    lines += [f"+{line}" for line in event.content.splitlines()]
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def _subjects(event: Event) -> list[str]:
    if event.tool_kind == "write":
        return ["apply_patch", "Edit", "Write"]
    if event.tool_kind == "agent" and event.name in TOOL_EVENTS:
        return [native_tool("codex", event)[0], "Agent"]
    return claude.subjects(event)


def _other_places(root: str) -> list[str]:
    file = os.path.join(root, ".codex", "config.toml")
    if not any(dig(settings_file.read(file), "hooks", native) for native in codex.EVENTS):
        return []
    return [f"The hooks in {file} stay there. To import them, first move them to hooks.json in the same folder."]


_NATIVE_EVENTS = {native: NativeEvent(name, subjects=_subjects) for native, name in codex.EVENTS.items()}
_NATIVE_EVENTS["PostToolUse"] = NativeEvent("post-tool", subjects=_subjects, applies=tool_ran)

FORMAT = HookFormat(
    agent="codex",
    events=_NATIVE_EVENTS,
    common_fields=_payload,
    matches=claude.matches,
    keys=frozenset(("async", "onFailure", "statusMessage", "commandWindows", "additionalContextLimit")),
    options=claude.options,
    other_places=_other_places,
    shell="bash",
    follows_own_events=True,
    in_parallel=True,
    text_is_context=True,
    block_replaces_result=True,
    halts_at=("session-start", "pre-prompt", "post-response", "subagent-stop"),
    approved_by_position=True,
)
