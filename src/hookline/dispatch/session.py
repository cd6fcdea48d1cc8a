"""What Hookline remembers from one call of a session to the next."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from hookline.base import paths
from hookline.base.quick_typing import TYPE_CHECKING
from hookline.base.store import Store
from hookline.engine.sources import PROJECT, Source, reached_by_exports
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, merge_all

_MOST_ASKS = 50

if TYPE_CHECKING:
    from typing import TypedDict

    class Held(TypedDict):
        """Context and warnings that wait for an event that can take them."""

        agent: str  # the sub-agent that they are for; empty for the main agent
        call: str  # the tool call whose result they go with; empty if any event will do
        context: list[str]
        warnings: list[str]

    class Halt(TypedDict):
        """A hook has ended the run. Calls are denied until the next prompt, in case the agent goes on."""

        reason: str
        before_prompt: bool  # the run had not begun, so it is the next prompt that is refused

else:  # building the classes would slow down every one-shot call
    Held = Halt = dict


class Session:
    def __init__(self, project_dir: str, session_id: str, name: str = "session") -> None:
        self.name = name  # installs that work apart have different ones
        self.folder = paths.session(project_dir, session_id)
        self.store = Store(os.path.join(self.folder, f"{name}.json"))
        self.known = self.store.read()  # as the call began; most calls find nothing here to change

    def variables(self, source: Source) -> Mapping[str, str]:
        """What has been exported. The user's hooks get only their own, or a project's PATH could disable them."""
        exported: Mapping[str, str] = self.known.get(source.variables_key, {})
        return exported

    def export(self, variables: Mapping[str, str], source: Source = PROJECT) -> None:
        with self.store.edit() as memory:
            for reached in reached_by_exports(source):
                key = reached.variables_key
                memory[key] = {**memory.get(key, {}), **variables}

    def hold(self, verdict: Verdict, agent_id: str, call: str = "") -> None:
        """Keep a verdict's context and warnings for a later event of this agent."""
        held = Held(agent=agent_id, call=call, context=list(verdict.context), warnings=list(verdict.warnings))
        with self.store.edit() as memory:
            if held not in memory.setdefault("held", []):
                memory["held"].append(held)

    def hold_context(self, context: tuple[str, ...], event: Event) -> None:
        """Keep context that the reply to `event` cannot take."""
        verdict = Verdict(context=context)
        if event.event_type.subject == "tool call":
            # Some agents do not say which model a tool call is from. The call's result goes to the same one.
            self.hold(verdict, event.agent_id, _call_key(event))
        elif event.name == "subagent-stop":  # the sub-agent has no later event, so the main agent gets it
            self.hold(verdict, "")
        else:
            self.hold(verdict, event.agent_id)

    def release(self, event: Event) -> Verdict:
        """Remove and return what has been kept for the model that this event is from."""
        due = [held for held in self.known.get("held", ()) if _is_due(held, event)]
        if not due:
            return SILENCE
        # On a full disk it cannot be removed. Saying it again is better than failing the call.
        with suppress(OSError), self.store.edit() as memory:
            due = [held for held in memory.get("held", ()) if _is_due(held, event)]
            memory["held"] = [held for held in memory.get("held", ()) if not _is_due(held, event)]
        return merge_all(Verdict(context=tuple(held["context"]), warnings=tuple(held["warnings"])) for held in due)

    def denials(self, event: Event) -> int:
        """How many stops of this agent have been denied in a row. The agents' own flag is not reliable."""
        return int(self.known.get("denials", {}).get(_denials_key(event), 0))

    def idle_denials(self, event: Event) -> int:
        """How many of those have come since the agent last used a tool."""
        return int(self.known.get("idle_denials", {}).get(_denials_key(event), 0))

    def set_denials(self, event: Event, count: int, idle_count: int) -> None:
        if (count, idle_count) != (self.denials(event), self.idle_denials(event)):
            with self.store.edit() as memory:
                memory.setdefault("denials", {})[_denials_key(event)] = count
                memory.setdefault("idle_denials", {})[_denials_key(event)] = idle_count

    def note_tool_call(self) -> None:
        if any(self.known.get("idle_denials", {}).values()):
            self._set("idle_denials", {})

    def halted(self) -> Halt | None:
        halt: Halt | None = self.known.get("halt")
        return halt

    def set_halted(self, halt: Halt | None) -> None:
        if halt != self.halted():
            self._set("halt", halt)

    def note_ask(self, call: Event) -> None:
        """A permission request has no id, so the call is known by what it does."""
        self._set("asked", [*self.known.get("asked", ()), _call_summary(call)][-_MOST_ASKS:])

    def has_asked_about(self, call: Event) -> bool:
        return _call_summary(call) in self.known.get("asked", ())

    def _set(self, key: str, value: object) -> None:
        """For what must not make a call fail if it cannot be saved."""
        with suppress(OSError), self.store.edit() as memory:
            memory[key] = value


def _is_due(held: Held, event: Event) -> bool:
    if held["agent"] != event.agent_id:
        return False
    # At a new prompt, the result of an earlier call is never going to come.
    return not held["call"] or event.name == "pre-prompt" or held["call"] == _call_key(event)


def _call_key(event: Event) -> str:
    """What a tool call and its result have in common."""
    return event.tool_use_id or f"{event.tool_name} {event.command[:1000] or event.tool_input.get('file_path', '')}"


def _call_summary(call: Event) -> str:
    from zlib import crc32  # most one-shot calls do not need it

    subject = call.command or " ".join(call.paths)
    return f"{call.tool_kind} {crc32(subject.encode(errors='replace'))}"


def _denials_key(event: Event) -> str:
    if event.event_type.is_for_subagent:
        return f"sub-agent {event.agent_id}"
    return "main"
