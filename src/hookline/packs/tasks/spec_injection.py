"""The `tasks.specs` hook: send a spec to a model once, when it first reads or writes a file that the spec applies to.

The main agent and each sub-agent are separate models. The session's state has three keys:

- `given` holds, for each model, a checksum of each spec and problem that it has received.
- `given_at` holds, for each model, when it last received each spec or a reminder of it.
- `waiting` counts the sub-agents that are running. It is only used for agents that do not say which model makes a
  tool call. There, a call is assumed to come from the sub-agent for as long as one is running.
"""

from __future__ import annotations

import os
import time
import zlib
from typing import Any

from hookline import Event, Store, Verdict, agent, context, deny, is_inside, session_state
from hookline.packs.tasks import files, reporting, settings, specs, trellis_version
from hookline.packs.tasks.truncation import SEPARATOR, Section, select_whole_texts, size, size_with_separator
from hookline.packs.tasks.workspace import Workspace, workspace_for

_SENT_KEY = "given"
_SENT_AT_KEY = "given_at"
_RUNNING_SUBAGENTS_KEY = "waiting"
_ANONYMOUS_SUBAGENT = "a sub-agent with no id"


def _store(event: Event) -> Store:
    return session_state(event, "tasks-specs")


def forget_sent_specs(event: Event) -> None:
    """After a session is cleared or compacted, the model no longer has the specs. After a resume, it still does."""
    if event.source == "resume" or not _store(event).read():
        return
    with _store(event).edit() as state:
        state.pop(_SENT_KEY, None)


def record_subagent_start(event: Event) -> None:
    if agent(event.host).names_subagents:
        return
    with _store(event).edit() as state:
        _set_running_subagents(state, state.get(_RUNNING_SUBAGENTS_KEY, 0) + 1)


def record_subagent_end(event: Event) -> None:
    """Called when the tool call that started a sub-agent returns, and at each prompt."""
    if agent(event.host).names_subagents or not _store(event).read().get(_RUNNING_SUBAGENTS_KEY):
        return
    with _store(event).edit() as state:
        if event.name == "pre-prompt":  # a sub-agent that has not returned by now was denied or interrupted
            _set_running_subagents(state, 0)
        else:
            _set_running_subagents(state, max(0, state.get(_RUNNING_SUBAGENTS_KEY, 0) - 1))


def _set_running_subagents(state: dict[str, Any], count: int) -> None:
    state[_RUNNING_SUBAGENTS_KEY] = count
    state.get(_SENT_KEY, {}).pop(_ANONYMOUS_SUBAGENT, None)  # the next call may come from a different sub-agent


def hold_first_edit(event: Event) -> Verdict | None:
    """Deny an edit to a file whose specs the model has not seen, and send them. The same edit then passes."""
    workspace = workspace_for(event)
    if workspace is None or not event.session_id or not trellis_version.is_between(workspace, (0, 7), (0, 8)):
        return None
    texts, _ = _load_matching_specs(event, workspace)  # the problems are reported after the edit
    if not texts:
        return None
    with _store(event).edit() as state:
        # With several sub-agents that have no id, nothing is recorded, so no retry would pass.
        if not event.agent_id and state.get(_RUNNING_SUBAGENTS_KEY, 0) > 1:
            return None
        checksums = _record_for_model(state, _SENT_KEY, event)
        texts = {spec: text for spec, text in texts.items() if _record_if_new(checksums, spec, text)}
    if not texts:
        return None
    advice = "The edit was not made yet, because specs apply to this file. Read them, and then make the edit again."
    limit = agent(event.host).context_cap - size_with_separator(advice)
    return deny(advice + SEPARATOR + _render(workspace, texts, limit))


def send_specs(event: Event) -> Verdict | None:
    if event.tool_kind == "agent":
        record_subagent_end(event)
    if event.tool_kind not in ("read", "write", "shell") or not event.paths:
        return None
    workspace = workspace_for(event)
    if workspace is None:
        return None
    texts, problems = _load_matching_specs(event, workspace)
    if not texts and not problems:
        return None
    texts, problems = _keep_unsent(event, texts, problems, settings.load(workspace).spec_reminder_seconds)
    report = reporting.warn_user_and_model(problems)
    limit = event.room
    if limit is not None:
        limit -= sum(size_with_separator(text) for text in report.context)
    return context(_render(workspace, texts, limit)).merge(report)


def _touched_files(event: Event, workspace: Workspace) -> dict[str, str]:
    """From each of the event's paths that is in the project to the root of the worktree that contains it."""
    roots = [copy.root for copy in workspace.in_session_worktrees()]
    touched: dict[str, str] = {}
    for path in event.paths:
        for spelling in event.spellings[path]:
            for root in roots:
                if spelling != root and is_inside(spelling, root):
                    touched.setdefault(spelling, root)
    return touched


def _load_matching_specs(event: Event, workspace: Workspace) -> tuple[dict[str, str], list[str]]:
    """Returns the text of each spec that applies to a touched file, and the problems with any spec."""
    texts: dict[str, str] = {}
    problems: list[str] = []
    touched = _touched_files(event, workspace)
    if not touched:
        return texts, problems
    matching = []
    all_paths = "\n".join(touched).lower()
    for spec, spec_paths in specs.with_paths(workspace):
        if not spec_paths.globs:
            problems.append(specs.error_message(spec, spec_paths))
            continue
        # Looking for a substring first saves compiling the globs of most specs.
        if not any(substring in all_paths for substring in spec_paths.substrings):
            continue
        if not any(spec_paths.globs.match(path, root) for path, root in touched.items()):
            continue
        matching.append(spec)
    if not matching and not problems:  # as for most calls, which so need neither the settings nor Trellis's hooks
        return {}, []
    config = settings.load(workspace)
    if not config.spec_injection_enabled or event.tool_kind not in config.spec_tool_kinds:
        return {}, []
    from hookline.packs.tasks import trellis_hooks  # most one-shot calls have returned by now

    if trellis_hooks.is_left_to_trellis(event, workspace, trellis_hooks.SPECS):
        return {}, []
    for spec in matching:
        text = _load_spec(workspace, spec, config.max_file_bytes, problems)
        if text:
            texts[spec] = text
    return texts, problems


def _load_spec(workspace: Workspace, spec: str, limit: int, problems: list[str]) -> str | None:
    try:
        body = specs.read_body(workspace, spec, limit)
    except files.FileError as error:
        problems.append(f"the spec {spec} {error}, so it is not sent. Replace it with a text file.")
        return None
    if body.truncated:
        problems.append(f"the spec {spec} is cut at {limit:,} bytes. Read the rest from the file.")
    if body.undecodable_line:
        problems.append(f"the spec {spec} {files.encoding_problem(body)}")
    return f"=== {spec} === (a spec for the file that you have just touched)\n{body.text}"


def _keep_unsent(
    event: Event, texts: dict[str, str], problems: list[str], reminder_seconds: int
) -> tuple[dict[str, str], list[str]]:
    """Drop the specs and problems that this model has already received, and record the others as sent.

    A spec that it received long ago is replaced with a reminder.
    """
    now = int(time.time())
    new_texts = {}
    with _store(event).edit() as state:
        checksums = _record_for_model(state, _SENT_KEY, event)
        sent_at = _record_for_model(state, _SENT_AT_KEY, event)
        for spec, text in texts.items():
            if _record_if_new(checksums, spec, text):
                new_texts[spec] = text
            elif reminder_seconds and now - sent_at.setdefault(spec, now) >= reminder_seconds:
                new_texts[spec] = f"The spec {spec} still applies to this file. Read it again if you have forgotten it."
        sent_at.update(dict.fromkeys(new_texts, now))
        new_problems = [problem for problem in problems if _record_if_new(checksums, problem, "")]
    return new_texts, new_problems


def _record_for_model(state: dict[str, Any], key: str, event: Event) -> dict[str, int]:
    """The part of `state[key]` that is about the model behind this event."""
    model = event.agent_id  # empty for the main agent
    if not model:
        running = state.get(_RUNNING_SUBAGENTS_KEY, 0)
        if running > 1:  # the sub-agents cannot be told apart, and sending a spec twice is better than never
            return {}
        if running == 1:
            model = _ANONYMOUS_SUBAGENT
    record: dict[str, int] = state.setdefault(key, {}).setdefault(model, {})
    return record


def _record_if_new(checksums: dict[str, int], name: str, text: str) -> bool:
    """Record the text as sent, and return whether it is new. A spec that has been edited counts as new."""
    checksum = zlib.crc32(text.encode(errors="replace"))
    if checksums.get(name) == checksum:
        return False
    checksums[name] = checksum
    return True


def _render(workspace: Workspace, texts: dict[str, str], limit: int | None) -> str:
    """Include the specs that fit within the limit, and give the paths of the others."""
    whole = SEPARATOR.join(texts.values())
    if limit is None or not texts or size(whole) <= limit:
        return whole
    list_limit = min(size(_omitted_section(workspace, list(texts)).render()), limit)
    included = select_whole_texts(texts, limit - list_limit)
    omitted = [spec for spec in texts if spec not in included]
    return SEPARATOR.join([*included.values(), _omitted_section(workspace, omitted).render(list_limit)])


def _omitted_section(workspace: Workspace, omitted_specs: list[str]) -> Section:
    title = "These specs are for the file that you have just touched, and do not fit here. Read them now:"
    lines = [f"- {os.path.join(workspace.root, spec)}" for spec in omitted_specs]
    return Section(title, lines, f"see {workspace.name}/spec/")
