"""Try each hook on the examples in its `matches` and `ignores`."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, cast

from hookline import testing
from hookline.config.match_keys import MATCH_KEYS, build_matcher
from hookline.engine.calls import HookCall
from hookline.engine.conditions import exceptions_in
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.hooks import packs
from hookline.hooks.redaction import redact
from hookline.model.event_types import EVENTS, TOOL_EVENTS
from hookline.model.tools import TOOL_KINDS, ToolKind, is_kind, kind_of
from hookline.policy.project import Project
from hookline.shell import Pattern
from hookline.shell.added_options import added_options

OUTPUT_SEPARATOR = " => "  # between a call and its output
# An example has to give the same result on every branch and machine, so these keys are left out when it is tried.
_ASSUMED_KEYS = {key for key, row in MATCH_KEYS.items() if row.example == "assumed to match"}
_KEYS_SET_BY_A_LINE = {key for key, row in MATCH_KEYS.items() if row.example == "set by a shell line"}
_CALL_KEYS = {"tool", "command", "path", "content", "input", "domain", *_KEYS_SET_BY_A_LINE}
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
        with added_options(hook.program_options):
            for text in hook.matches:
                results.append(ExampleResult(hook.name, text, "match", _fires(hook, text, project, deadlines)))
            for text in hook.ignores:
                results.append(ExampleResult(hook.name, text, "ignore", not _fires(hook, text, project, deadlines)))
    return results


def pack_problems(project: Project) -> list[str]:
    """What the packs' own checks find. They are skipped while anything fails to load, since that may be a pack."""
    if project.broken_hooks:
        return []
    return [text for layer in project.layers for text in packs.check(layer.config, layer.project_dir)]


def _fires(hook: Hook, text: str, project: Project, deadlines: Deadlines) -> bool:
    fields, unsaid_keys = _read_example(hook, text, project.folder)
    event = project.complete(testing.event(hook.event, project_dir=project.folder, environment={}, **fields))
    assumed = _ASSUMED_KEYS | unsaid_keys
    if not event.command:
        assumed |= _KEYS_SET_BY_A_LINE
    if hook.matcher.uses("branch") and any(map(_GIT_PUSH.fits, event.commands)):
        # A push can name its own destination. Only the branch that is checked out is assumed to match.
        assumed = assumed - {"branch"}
        event = event.replace(branch=_matching_name(next(iter(hook.matcher.values("branch")), "*")))
    match = build_matcher(_without_keys(hook.matcher.keys, assumed)).match(event)
    if not match:
        return False
    if hook.kind == "rule" and not hook.redacts:  # a rule is not run, since its `run` command could do anything
        return True
    if hook.redacts:
        return any(deadlines.once(hook.name, hook.timeout, lambda: redact(hook.redacts, event)))
    hook_event = HookCall(hook, event, match, hook.timeout).event
    verdict = deadlines.once(hook.name, hook.timeout, lambda: hook.run(hook_event))
    return any(verdict)  # any field that is set


def _matching_name(glob: str) -> str:
    return re.sub(r"\[(.)[^]]*]", r"\1", glob).replace("*", "example").replace("?", "x")


def _without_keys(keys: Mapping[str, Any], assumed: set[str]) -> dict[str, Any]:
    kept = {key: value for key, value in keys.items() if key not in assumed}
    # An exception that has such a key is assumed not to apply.
    return kept | {"unless": [table for table in exceptions_in(keys) if assumed.isdisjoint(table)]}


def _read_example(hook: Hook, text: str, project_dir: str) -> tuple[dict[str, Any], set[str]]:
    """The arguments of `testing.event` for an example, and the match keys that the example says nothing about."""
    if hook.matcher.uses("changed"):
        return {"changed_paths": (os.path.normpath(os.path.join(project_dir, text)),)}, {"content"}
    if hook.event not in TOOL_EVENTS and hook.matcher.uses("source"):
        return {"source": text}, set()
    if hook.event not in TOOL_EVENTS:
        return {"prompt": text, "response": text}, set()
    has_result = EVENTS[hook.event].subject == "tool result"
    call, separator, output = text.partition(OUTPUT_SEPARATOR)
    if has_result and separator and not _CALL_KEYS.isdisjoint(hook.matcher.keys):
        return {**_call_fields(hook, call), "output": output}, set()
    if hook.redacts or "output" in hook.matcher.keys:
        return {"shell": "true", "output": text}, _CALL_KEYS
    return _call_fields(hook, text), {"source"}


def _call_fields(hook: Hook, text: str) -> dict[str, Any]:
    """The hook's match keys decide what kind of example it is, unless it names its tool and gives JSON."""
    kinds = {row.example for key, row in MATCH_KEYS.items() if key in hook.matcher.keys}
    tools = [tool.lower() for tool in hook.matcher.values("tool")]
    language, colon, line = text.partition(": ")
    if colon and language in testing.SHELL_LANGUAGES and "content" not in kinds:
        return {"shell": line, "shell_language": language}
    whole_call = _whole_call(hook, text)
    if whole_call:
        return whole_call
    if "shell line" in kinds or (("shell" in tools or "bash" in tools) and "web" not in tools):
        return {"shell": text}
    if hook.matcher.uses("domain"):
        if " " in text:
            return {"shell": text}
        return {"tool_name": _matching_tool(hook, "WebFetch"), "tool_input": {"url": text}}
    if "arguments" in kinds and "file" not in kinds:
        return {"tool_name": _matching_tool(hook), "tool_input": dict.fromkeys(hook.matcher.values("input"), text)}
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


def _whole_call(hook: Hook, text: str) -> dict[str, Any] | None:
    """An example such as `mcp__db__query {"sql": "..."}`. A hook that uses `input` may leave out the tool."""
    parts = re.fullmatch(r"(?s)(?:(?P<tool>mcp__\S+|[A-Z]\w+) )?(?P<arguments>\{.*\})", text.strip())
    if not parts or not (parts["tool"] or hook.matcher.uses("input")):
        return None
    try:
        return {"tool_name": parts["tool"] or _matching_tool(hook), "tool_input": json.loads(parts["arguments"])}
    except ValueError:
        return None


def _matching_tool(hook: Hook, default: str = "Example") -> str:
    """A name that the hook's `tool` matches. It is the default if that will do."""
    values = hook.matcher.values("tool")
    if not values or default in values or kind_of(default) in values:
        return default
    if not is_kind(values[0]):
        return _matching_name(values[0])
    examples = {kind: names[0] for kind, names in TOOL_KINDS.items() if names} | {"mcp": "mcp__example__tool"}
    return examples.get(cast(ToolKind, values[0].lower()), "Example")
