"""Try each hook on its own `matches` and `ignores`."""

from __future__ import annotations

from typing import Any

from hookline import testing
from hookline.config.match_keys import build_matcher
from hookline.engine.calls import HookCall
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.hooks import packs
from hookline.model.event import Event
from hookline.model.event_types import TOOL_EVENTS
from hookline.policy.project import Project


def check(project: Project, deadlines: Deadlines) -> dict[str, Any]:
    """How each example fares, and what else is amiss with the hooks."""
    examples = [
        {"hook": hook.name, "example": text, "should": should, "ok": _fires(hook, text, project, deadlines) == expected}
        for hook in project.hooks
        if hook.enabled
        for should, expected, texts in (("match", True, hook.matches), ("ignore", False, hook.ignores))
        for text in texts
    ]
    problems = project.problems() or [
        text for layer in project.layers for text in packs.check(layer.config, project.folder)
    ]
    return {"examples": examples, "problems": problems, "notices": [notice.text for notice in project.notices]}


def _fires(hook: Hook, text: str, project: Project, deadlines: Deadlines) -> bool:
    """An example tries the hook's patterns. Its branch and host are taken to be right, wherever the test runs."""
    matcher = build_matcher(_anywhere(hook.matcher.keys))
    event = project.complete(_example(hook, text, project.folder))
    if not (hit := matcher.match(event)):
        return False
    if hook.kind == "rule":  # which is not run, since its `run` could do anything
        return True
    seen = HookCall(hook, event, hit, hook.timeout).event
    return any(deadlines.once(hook.name, hook.timeout, lambda: hook.run(seen)))


def _anywhere(keys: Any) -> dict[str, Any]:
    kept = {key: value for key, value in keys.items() if key not in ("branch", "host", "unless")}
    unless = keys.get("unless", {})
    return kept | ({"unless": unless} if unless and not unless.keys() & {"branch", "host"} else {})


def _example(hook: Hook, text: str, folder: str) -> Event:
    """An example is a shell line, unless the hook is about prompts, content, other tools, or paths alone."""
    matcher, tools = hook.matcher, hook.matcher.values("tool")
    given: dict[str, Any] = {"shell": text}
    if hook.event not in TOOL_EVENTS:
        given = {"prompt": text, "response": text}
    elif "command" in matcher.keys or {"shell", "bash"} & {tool.lower() for tool in tools}:
        pass
    elif "content" in matcher.keys:
        path, colon, content = text.partition(": ") if "path" in matcher.keys else ("example", ":", text)
        given = {"file": path, "content": content if colon else ""}
    elif "path" in matcher.keys and not any(space in text for space in " \n"):
        given = {"read" if [tool.lower() for tool in tools] == ["read"] else "file": text}
    elif tools and "path" not in matcher.keys:
        given = {"tool_name": text}
    return testing.event(hook.event, project_dir=folder, **given)
