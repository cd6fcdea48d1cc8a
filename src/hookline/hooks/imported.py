"""Hooks that `hookline import` took over from Claude Code's settings. They keep Claude's matchers and exit codes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hookline.base.errors import HooklineError
from hookline.engine.hook import OPTIONS, Hook
from hookline.model.event import TOOL_EVENTS, Event
from hookline.model.verdict import SILENCE, Verdict, deny

# Claude waits ten minutes, and runs the tool if a hook fails.
DEFAULTS: dict[str, Any] = {"timeout": 560, "on_failure": "warn"}
MATCHED_ON = dict.fromkeys(TOOL_EVENTS, "tool_name") | dict.fromkeys(("subagent-start", "subagent-stop"), "agent_type")
MATCHED_ON |= dict.fromkeys(("session-start", "pre-compact", "notification", "session-end"), "source")


def load(table: Mapping[str, Any], file: str) -> Hook:
    options: dict[str, Any] = DEFAULTS | {key: value for key, value in table.items() if key in OPTIONS}

    def run(event: Event) -> Verdict:
        failed = event.name == "post-tool" and event.error  # Claude's PostToolUse is for calls that worked
        return _run(table["command"], event) if _matches(table.get("matcher", ""), event) and not failed else SILENCE

    return Hook(table["name"], table["on"], "script", run, file, **options)


def _matches(matcher: str, event: Event) -> bool:
    if matcher in ("", "*") or event.name not in MATCHED_ON:
        return True
    value = getattr(event, MATCHED_ON[event.name])
    values = [value, "Task"] if event.tool_name == value == "Agent" else [value]
    if re.fullmatch(r"[\w|, -]+", matcher):
        return any(name.strip() in values for name in re.split("[|,]", matcher))
    return any(re.search(matcher, each) for each in values)


def _run(command: str, event: Event) -> Verdict:
    from hookline.hooks import script_replies, scripts

    done, exported = scripts.start(["/bin/sh", "-c", command], event)
    if done.code == 0:
        return script_replies.read(done.stdout, event).merge(exported)
    if done.code == 2:
        return deny(done.stderr.strip())
    with suppress(HooklineError):
        if (said := script_replies.read(done.stdout, event)).decision == "deny":
            return said
    raise scripts.failure(done)
