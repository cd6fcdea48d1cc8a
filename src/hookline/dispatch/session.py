"""What Hookline remembers from one call of a session to the next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hookline.base import paths
from hookline.base.store import Store
from hookline.engine.sources import PROJECT, Source, reached_by_exports
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict


class Session:
    def __init__(self, project_dir: str, session_id: str, name: str = "session") -> None:
        self.folder = paths.session(project_dir, session_id)
        self.store = Store(f"{self.folder}/{name}.json")
        self.known = self.store.read()  # as the call began; most calls find nothing here to change

    def variables(self, source: Source) -> Mapping[str, str]:
        """What has been exported. The user's hooks get only their own, or a project's PATH could disarm them."""
        exported: Mapping[str, str] = self.known.get(source.variables_key, {})
        return exported

    def export(self, variables: Mapping[str, str], source: Source = PROJECT) -> None:
        with self.store.edit() as memory:
            for reached in reached_by_exports(source):
                key = reached.variables_key
                memory[key] = {**memory.get(key, {}), **variables}

    def hold(self, verdict: Verdict, event: Event) -> None:
        """Keep context and warnings for a later event."""
        # Some agents do not say which model a tool call is from. The result of the same call goes to the same one.
        call = _call(event) if event.name == "pre-tool" else ""
        agent = "" if event.name == "subagent-stop" else event.agent_id
        held = {"agent": agent, "call": call, "context": list(verdict.context), "warnings": list(verdict.warnings)}
        with self.store.edit() as memory:
            if held not in memory.setdefault("held", []):
                memory["held"].append(held)

    def release(self, event: Event) -> Verdict:
        """What has been kept for the model that this event is from."""

        def due(held: dict[str, Any]) -> bool:
            for_now = not held["call"] or event.name == "pre-prompt" or held["call"] == _call(event)
            return bool(for_now and held["agent"] == event.agent_id)

        verdict = SILENCE
        if any(map(due, self.known.get("held", ()))):
            with self.store.edit() as memory:
                for held in filter(due, memory.get("held", ())):
                    verdict = verdict.merge(Verdict(context=tuple(held["context"]), warnings=tuple(held["warnings"])))
                memory["held"] = [held for held in memory.get("held", ()) if not due(held)]
        return verdict

    def denials(self, event: Event) -> int:
        """How many stops of this agent have been denied in a row. The agents' own flag is not reliable."""
        return int(self.known.get("denials", {}).get(_stopper(event), 0))

    def set_denials(self, event: Event, count: int) -> None:
        if count != self.denials(event):
            with self.store.edit() as memory:
                memory.setdefault("denials", {})[_stopper(event)] = count


def _call(event: Event) -> str:
    return event.tool_use_id or f"{event.tool_name} {event.command[:1000] or event.tool_input.get('file_path', '')}"


def _stopper(event: Event) -> str:
    return f"sub-agent {event.agent_id}" if event.name == "subagent-stop" else "main"
