"""What the standard output of a script means: a JSON reply, context, or text for the log."""

import json
import os
import re
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.base.store import Store
from hookline.hooks import reply_keys
from hookline.hosts import hook_formats
from hookline.hosts.base import dig
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, context, deny, export, merge_all, rewrite, warn

Reply = dict[str, Any]

# A brace at the start of a line, or one that is followed by a key of a reply.
_OBJECT_START = rf'(?m)^[ \t]*\{{|\{{\s*"(?:{"|".join(sorted(reply_keys.KNOWN_KEYS))})"'
_LOOKS_LIKE_A_REPLY = (
    r"""(permissionDecision|hookSpecificOutput|blockToolExecution)["']\s*:"""
    r"""|(decision|["']permission)["']\s*:\s*["'](block|deny)"""
    r"""|"continue"\s*:\s*false"""
)
_MOST_STARTS_TRIED = 100
_MOST_KEYS_NAMED = 5


class Speaker(NamedTuple):
    """The script whose output is being read."""

    name: str  # what a warning calls it
    agent: str  # whose names for a tool's arguments it uses
    text_is_context: bool = True  # at the events where that can be so
    passes_on_keys: bool = False  # keys that Hookline does not know go into its own reply


def read(stdout: str, event: Event, script: Speaker) -> Verdict:
    text = stdout.strip()
    if not text:
        return SILENCE
    before, last_object = _split_off_last_object(text)
    if last_object is not None and _is_reply(last_object, before, event):
        verdict = _reply_as_verdict(last_object, event, script)
        if verdict.decision != "deny":
            _refuse_lost_reply(before)
        _log(before)
        return verdict
    _refuse_lost_reply(text)
    if event.event_type.output_is_context and script.text_is_context:
        return context(text)
    _log(text)
    if last_object and event.event_type.decisions and "hook_event_name" not in last_object:
        # It may be meant as a denial, such as {"block": true}. A script that prints its own input means nothing.
        return _warn_of_unknown_keys(last_object, event, script.name)
    return SILENCE


def _refuse_lost_reply(text: str) -> None:
    """A denial that is malformed, or that is followed by more output, must not be taken for plain text."""
    if re.search(_LOOKS_LIKE_A_REPLY, text):
        raise HooklineError(f"its reply is not valid JSON, or is not the last thing that it printed: {text[-300:]}")


def _split_off_last_object(text: str) -> tuple[str, Reply | None]:
    """What comes before the JSON object that ends `text`, and that object, if there is one."""
    if text.endswith("}"):
        starts = [found.start() for found in re.finditer(_OBJECT_START, text)]
        for start in starts[:1] + starts[-_MOST_STARTS_TRIED:]:
            with suppress(ValueError):
                return text[:start], json.loads(text[start:])
    return text, None


def _is_reply(last_object: Reply, before: str, event: Event) -> bool:
    """Text for the model may happen to end in JSON."""
    if not last_object:
        return not (before and event.event_type.output_is_context)
    if event.event_type.can_export and last_object.keys() == {reply_keys.EXPORT_KEY}:
        return isinstance(last_object[reply_keys.EXPORT_KEY], dict)
    return not reply_keys.TELLING_KEYS.isdisjoint(last_object)


def _reply_as_verdict(nested: Reply, event: Event, script: Speaker) -> Verdict:
    reply = _flattened(nested)
    known = set(reply_keys.KNOWN_KEYS)
    verdicts = [context(reply.get(key, "")) for key in reply_keys.CONTEXT_KEYS]
    verdicts += [warn(reply.get(key, "")) for key in reply_keys.WARNING_KEYS]
    verdicts += [_decision(reply, key) for key in reply_keys.DECISION_KEYS]
    verdicts += [_new_input(reply, key, event, script.agent) for key in reply_keys.NEW_INPUT_KEYS]
    verdicts += [rewrite(prompt=reply[key]) for key in reply_keys.NEW_PROMPT_KEYS if key in reply]
    verdicts += [_new_output(reply), _halt(reply)]
    if reply_keys.NEW_RESPONSE_KEY in reply:
        verdicts.append(rewrite(response=reply[reply_keys.NEW_RESPONSE_KEY]))
    if reply.get(reply_keys.BLOCK_KEY):
        verdicts.append(deny(_first_text(reply, ("reason", *reply_keys.CONTEXT_KEYS))))
    if reply.get(reply_keys.FOLLOW_UP_KEY):
        verdicts.append(deny(reply[reply_keys.FOLLOW_UP_KEY]))
    if event.event_type.can_export and isinstance(reply.get(reply_keys.EXPORT_KEY), dict):
        verdicts.append(_exports(reply[reply_keys.EXPORT_KEY]))
        known.add(reply_keys.EXPORT_KEY)
    unknown = [key for key, value in reply.items() if key not in known and value is not None]
    if script.passes_on_keys:
        verdicts.append(Verdict(native=_only_keys(nested, unknown)))
    else:
        verdicts.append(_warn_of_unknown_keys(unknown, event, script.name))
    verdict = merge_all(verdicts)
    return verdict._replace(context=tuple(text for text in verdict.context if text != verdict.reason))


def _flattened(reply: Reply) -> Reply:
    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict):
        raise HooklineError("hookSpecificOutput in its reply is not an object")
    flat = reply | specific
    if reply_keys.NESTED_NEW_INPUT_KEY in specific:
        flat["updatedInput"] = flat.pop(reply_keys.NESTED_NEW_INPUT_KEY)
    if isinstance(flat.get("decision"), dict):  # the answer to a permission request
        flat.update(flat.pop("decision"))
    return flat


def _only_keys(reply: Reply, keys: Collection[str]) -> Reply:
    """These keys of the reply, each at the depth where it stands."""
    kept = {key: value for key, value in reply.items() if key in keys}
    for key in "hookSpecificOutput", "decision":
        inner = isinstance(reply.get(key), dict) and _only_keys(reply[key], keys)
        if inner:
            kept[key] = inner
    return kept


def _first_text(reply: Reply, keys: Iterable[str]) -> str:
    return str(next(filter(None, map(reply.get, keys)), ""))


def _decision(reply: Reply, key: str) -> Verdict:
    word = str(reply.get(key) or "").lower()
    if not word or (key, word) == reply_keys.NO_OBJECTION:
        return SILENCE
    if word not in reply_keys.DECISIONS:
        raise HooklineError(f"its reply has {key} {json.dumps(reply[key])}, which is not deny, block, ask or allow")
    reason = _first_text(reply, reply_keys.DECISION_KEYS[key]) or _first_text(reply, ["context_update"])
    return Verdict(reply_keys.DECISIONS[word], reason)


def _halt(reply: Reply) -> Verdict:
    if reply.get(reply_keys.CONTINUE_KEY) is not False and reply.get(reply_keys.INTERRUPT_KEY) is not True:
        return SILENCE
    return Verdict(halt=_first_text(reply, reply_keys.STOP_REASON_KEYS) or "A hook asked the agent to stop.")


def _new_input(reply: Reply, key: str, event: Event, agent: str) -> Verdict:
    """The value replaces the whole input, so each field that it lacks is removed."""
    if reply.get(key) is None:
        return SILENCE
    if not isinstance(reply[key], dict):
        raise HooklineError(f"{key} in its reply is not an object")
    if event.event_type.rewrites != "tool_input":
        return rewrite(reply[key])
    return rewrite(hook_formats.input_changes(agent, event, reply[key]))


def _new_output(reply: Reply) -> Verdict:
    outputs = [reply.get(key) for key in reply_keys.NEW_OUTPUT_KEYS]
    outputs.append(dig(reply, reply_keys.NEW_RESULT_KEY, "textResultForLlm"))
    return merge_all(Verdict(output=output) for output in outputs if output is not None)


def _exports(variables: Reply) -> Verdict:
    for name in variables:
        if not (name.isidentifier() and name.isascii()):
            raise HooklineError(f'it exported "{name}", which is not a name for a variable')
    return export(**variables)


def _warn_of_unknown_keys(keys: Collection[str], event: Event, script: str) -> Verdict:
    """Each key of each script is named once in a session."""
    if not keys:
        return SILENCE
    new = list(keys)
    store = Store(os.path.join(paths.session(event.project_dir, event.session_id), "reply-keys.json"))
    with suppress(OSError), store.edit() as reported:
        new = [key for key in keys if key not in reported.get(script, ())]
        reported[script] = [*reported.get(script, ()), *new]
    if not new:
        return SILENCE
    named = ", ".join(json.dumps(key[:60]) for key in new[:_MOST_KEYS_NAMED])
    return warn(
        f"Hookline: the reply of {script} has {named}, which Hookline does not support and has ignored. "
        'To deny, exit with 2 or reply {"decision": "block", "reason": "..."}.'
    )


def _log(text: str) -> None:
    if text.strip():
        print(text.strip(), file=sys.stderr)
