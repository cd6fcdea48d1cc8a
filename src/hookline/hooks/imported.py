"""Hooks that `hookline import` took over from Claude Code's settings. They keep Claude's matchers and exit codes."""

import re
from functools import partial

from hookline.base.lazy import lazy
from hookline.config.values import Imported
from hookline.engine.hook import Hook
from hookline.model.event import Event, HookEvent
from hookline.model.event_types import TOOL_EVENTS
from hookline.model.verdict import SILENCE, Verdict

_run_command = lazy("hookline.hooks.scripts", "run_imported")  # only a hook that matches pays for importing subprocess


def load(imported: Imported, config_file: str) -> Hook:
    return Hook(
        imported.name,
        imported.on,
        "script",
        partial(_verdict, imported),
        config_file,
        timeout=imported.timeout,
        on_failure=imported.on_failure,
        background=imported.background,
    )


def _verdict(imported: Imported, event: HookEvent) -> Verdict:
    if not _matches(imported.matcher, event):
        return SILENCE
    if event.name == "post-tool" and event.error:  # Claude's PostToolUse is only for calls that worked
        return SILENCE
    verdict: Verdict = _run_command(imported.name, imported.command, event)
    return verdict


def _matches(matcher: str, event: Event) -> bool:
    """A Claude Code matcher is a list of names if it has only plain characters, and otherwise a regular expression."""
    values = _matched_values(event)
    if matcher in ("", "*") or not values:
        return True
    if re.fullmatch(r"[\w|, -]+", matcher):
        return any(name.strip() in values for name in re.split("[|,]", matcher))
    return any(re.search(matcher, value) for value in values)


def _matched_values(event: Event) -> list[str]:
    """What Claude Code compares a matcher with at this event. At some events it ignores the matcher."""
    if event.name in TOOL_EVENTS:
        if event.tool_name == "Agent":
            return ["Agent", "Task"]  # the tool's earlier name
        return [event.tool_name]
    if event.event_type.is_for_subagent:
        return [event.agent_type]
    if event.event_type.source_key:
        return [event.source]
    return []
