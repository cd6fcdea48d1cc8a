"""Make the journal's records. Prompts, file contents and secrets stay out of them."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from hookline.base import redact
from hookline.engine.calls import Step
from hookline.engine.chain import Judgement
from hookline.journal import store
from hookline.journal.store import Record
from hookline.model.event import Event
from hookline.model.verdict import Verdict

COMMAND_LIMIT, REASON_LIMIT, MOST_PATHS = 8000, 400, 20


def write(judged: Sequence[Judgement], replied: Verdict | None = None, seconds: float = 0) -> None:
    """`replied` is what the agent was told. A full disk is no error: there is nobody to tell."""
    if not judged:
        return
    with suppress(OSError):
        records = [_record(each) for each in judged]
        if replied is not None:
            records[0] |= {"reply": replied.decision or "pass", "ms": round(seconds * 1000, 3)}
        store.append(judged[0].event.project_dir, records)


def _record(judged: Judgement) -> Record:
    event, verdict, steps = judged.event, judged.verdict, judged.steps
    told = {
        "agent": event.agent_id,
        "tool": event.tool_name,
        "command": redact.secrets(redact.heredocs(event.command), COMMAND_LIMIT),
        "paths": () if event.command else [redact.secrets(path, 1000) for path in event.paths[:MOST_PATHS]],
        "cwd": event.tool_name and event.cwd,
        "branch": event.tool_name and event.branch,
        "reason": _gist(verdict.reason, event),
        "by": verdict.by,
        "hooks": [_step(step, event) for step in steps],
    }
    return {
        "v": store.VERSION,
        "id": os.urandom(8).hex(),
        "time": round(time.time(), 3),
        "host": event.host,
        "session": event.session_id,
        "event": event.name,
        "verdict": kind(verdict),
        **{key: value for key, value in told.items() if value},
    }


def _step(step: Step, event: Event) -> Record:
    error = {"error": _gist(step.error, event)} if step.error else {}
    return {"name": step.hook, "verdict": kind(step.verdict), "ms": round(step.seconds * 1000, 3), **error}


def kind(verdict: Verdict) -> str:
    """The strongest thing that a verdict says, in a word."""
    said = {"rewrite": verdict.input or verdict.input_changes, "warn": verdict.warnings, "context": verdict.context}
    return verdict.decision or next((word for word, value in said.items() if value), "pass")


def _gist(text: str, event: Event) -> str:
    """Only the first line, since what a hook goes on to quote is often a file's content or a tool's output."""
    line = text.strip().partition("\n")[0]
    for private in (event.prompt, event.content, event.response) if line else ():
        for piece in filter(lambda piece: len(piece) >= 8, map(str.strip, private.split("\n", 2000)[:2000])):
            line = line.replace(piece, redact.MASK)
    return redact.secrets(line, REASON_LIMIT)
