"""Give each model a spec once, when it first touches a file that the spec is for."""

from __future__ import annotations

import os
import zlib
from typing import Any

from hookline import Event, HooklineError, Store, Verdict, agent, context, session_state
from hookline.packs.tasks import settings, specs, telling, workspace
from hookline.packs.tasks.room import Section, fitting, size
from hookline.packs.tasks.workspace import Workspace

_UNNAMED = "a sub-agent with no id"


def _memory(event: Event) -> Store:
    """`given` has what each model has had, and `waiting` counts the spawn calls that have not returned."""
    return session_state(event, "tasks-specs")


def forget(event: Event) -> None:
    """After a compaction the model no longer has them."""
    if event.source != "resume" and _memory(event).read():
        with _memory(event).edit() as memory:
            memory.pop("given", None)


def note_spawn(event: Event) -> None:
    """Some agents do not say which model a tool call is from. Until the spawn call returns, it is the sub-agent's."""
    if not agent(event.host).names_subagents:
        with _memory(event).edit() as memory:
            memory["waiting"] = memory.get("waiting", 0) + 1
            memory.get("given", {}).pop(_UNNAMED, None)


def note_return(event: Event) -> None:
    """At a prompt, any spawn call that is still open was denied or interrupted."""
    if not agent(event.host).names_subagents and _memory(event).read().get("waiting"):
        with _memory(event).edit() as memory:
            memory["waiting"] = 0 if event.name == "pre-prompt" else max(0, memory.get("waiting", 0) - 1)
            memory.get("given", {}).pop(_UNNAMED, None)


def give(event: Event) -> Verdict | None:
    if event.tool_kind == "agent":
        note_return(event)
    if event.tool_kind not in ("read", "write", "shell") or not event.paths:
        return None
    if not (space := workspace.of(event)):
        return None
    texts, problems = _matching(space, [each for path in event.paths for each in event.spellings[path]])
    if not (texts or problems):
        return None
    with _memory(event).edit() as memory:
        given = _given(memory, event)
        texts = {path: text for path, text in texts.items() if _is_new(given, path, text)}
        problems = [text for text in problems if _is_new(given, text, "")]
    said = telling.to_both(problems)
    room = None if event.room is None else event.room - sum(size(text) + 2 for text in said.context)
    return context(_fitted(texts, space, room)).merge(said)


def _given(memory: dict[str, Any], event: Event) -> dict[str, int]:
    waiting = 0 if event.agent_id else memory.get("waiting", 0)
    if waiting > 1:  # there is no telling them apart, and twice is better than never
        return {}
    given: dict[str, int] = memory.setdefault("given", {}).setdefault(_UNNAMED if waiting else event.agent_id, {})
    return given


def _is_new(given: dict[str, int], name: str, text: str) -> bool:
    """A spec that has been edited is new again."""
    old, given[name] = given.get(name), zlib.crc32(text.encode(errors="replace"))
    return old != given[name]


def _matching(space: Workspace, touched: list[str]) -> tuple[dict[str, str], list[str]]:
    texts: dict[str, str] = {}
    problems: list[str] = []
    roots = [twin.root for twin in space.near()]
    inside = {path: root for path in touched for root in reversed(roots) if path.startswith(f"{root}/")}
    lowered = "\n".join(inside).lower()
    for name, scope in specs.scoped(space) if inside else ():
        if not scope.globs:
            problems.append(specs.problem(name, scope))
        elif any(map(lowered.__contains__, scope.clues)) and any(map(scope.globs.match, inside, inside.values())):
            if not (config := settings.load(space)).specs_by_path:
                return {}, []
            try:
                found = specs.body(space, name, config.max_file_bytes)
            except HooklineError as error:
                problems.append(f"the spec {name} {error}, so it is not given. Put the text itself there.")
                continue
            texts[name] = f"=== {name} === (a spec for the file that you have just touched)\n{found.text}"
            if found.cut:
                problems.append(f"the spec {name} is cut at {config.max_file_bytes:,} bytes. Read the rest there.")
            if found.bad_line:
                problems.append(f"the spec {name} loses characters from line {found.bad_line} on. Save it as UTF-8.")
    return texts, problems


def _fitted(texts: dict[str, str], space: Workspace, room: int | None) -> str:
    whole = "\n\n".join(texts.values())
    if room is None or not texts or size(whole) <= room:
        return whole
    title = "These specs are for the file that you have just touched, and do not fit here. Read them now:"
    left = Section(title, [f"- {os.path.join(space.root, name)}" for name in texts], f"see {space.name}/spec/")
    for_list = min(size(left.text()), room)
    kept = fitting(texts, room - for_list)
    lines = [line for name, line in zip(texts, left.lines, strict=True) if name not in kept]
    return "\n\n".join([*kept.values(), left._replace(lines=lines).text(for_list)])
