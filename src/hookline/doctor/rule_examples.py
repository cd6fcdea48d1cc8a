"""Try each hook on the examples in its `matches` and `ignores`."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from hookline import testing
from hookline.config.match_keys import MATCH_KEYS, build_matcher
from hookline.engine.calls import HookCall
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.hooks import packs
from hookline.model.event_types import TOOL_EVENTS
from hookline.policy.project import Project
from hookline.shell import Pattern

# An example has to give the same result on every branch and machine, so these keys are left out when it is tried.
_ASSUMED_KEYS = {key for key, row in MATCH_KEYS.items() if row.example == "assumed to match"}
_GIT_PUSH = Pattern("git push")


class ExampleResult(NamedTuple):
    """The fields are the keys in `hookline test --json`."""

    hook: str
    example: str
    should: Literal["match", "ignore"]
    ok: bool


def run_examples(project: Project, deadlines: Deadlines) -> list[ExampleResult]:
    results = []
    for hook in project.hooks:
        if not hook.enabled:
            continue
        for text in hook.matches:
            results.append(ExampleResult(hook.name, text, "match", _fires(hook, text, project, deadlines)))
        for text in hook.ignores:
            results.append(ExampleResult(hook.name, text, "ignore", not _fires(hook, text, project, deadlines)))
    return results


def pack_problems(project: Project) -> list[str]:
    """What the packs' own checks find. They are skipped while anything fails to load, since that may be a pack."""
    if project.broken_hooks:
        return []
    return [text for layer in project.layers for text in packs.check(layer.config, project.folder)]


def _fires(hook: Hook, text: str, project: Project, deadlines: Deadlines) -> bool:
    event = project.complete(testing.event(hook.event, project_dir=project.folder, **_event_fields(hook, text)))
    assumed = _ASSUMED_KEYS
    if hook.matcher.uses("branch") and any(map(_GIT_PUSH.fits, event.commands)):
        # A push can name its own destination. Only the branch that is checked out is assumed to match.
        assumed = assumed - {"branch"}
        event = event.replace(branch=_matching_branch(hook))
    match = build_matcher(_without_keys(hook.matcher.keys, assumed)).match(event)
    if not match:
        return False
    if hook.kind == "rule":  # a rule is not run, since its `run` command could do anything
        return True
    hook_event = HookCall(hook, event, match, hook.timeout).event
    verdict = deadlines.once(hook.name, hook.timeout, lambda: hook.run(hook_event))
    return any(verdict)  # any field that is set


def _matching_branch(hook: Hook) -> str:
    """A name that the hook's first `branch` glob matches."""
    glob = next(iter(hook.matcher.values("branch")), "*")
    return re.sub(r"\[(.)[^]]*]", r"\1", glob).replace("*", "example").replace("?", "x")


def _without_keys(keys: Mapping[str, Any], assumed: set[str]) -> dict[str, Any]:
    kept = {key: value for key, value in keys.items() if key not in assumed}
    if assumed.intersection(kept.get("unless", ())):  # such an exception is assumed not to apply
        del kept["unless"]
    return kept


def _event_fields(hook: Hook, text: str) -> dict[str, Any]:
    """The arguments of `testing.event` for an example. The hook's match keys decide what kind of example it is."""
    if hook.event not in TOOL_EVENTS:
        return {"prompt": text, "response": text}
    kinds = {row.example for key, row in MATCH_KEYS.items() if key in hook.matcher.keys}
    tools = [tool.lower() for tool in hook.matcher.values("tool")]
    if "shell line" in kinds or "shell" in tools or "bash" in tools:
        return {"shell": text}
    if "content" in kinds and "file" in kinds:
        path, _, content = text.partition(": ")
        return {"file": path, "content": content}
    if "content" in kinds:
        return {"file": "example", "content": text}
    if "file" in kinds:
        if " " in text or "\n" in text:  # a shell line that uses the file
            return {"shell": text}
        if tools == ["read"]:
            return {"read": text}
        return {"file": text}
    if "tool name" in kinds:
        return {"tool_name": text}
    return {"shell": text}
