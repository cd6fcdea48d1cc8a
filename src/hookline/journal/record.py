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
from hookline.journal.store import HookRecord, Record
from hookline.model.event import Event
from hookline.model.verdict import Verdict

# In characters.
COMMAND_LIMIT = 8000
PATH_LIMIT = 1000
REASON_LIMIT = 400

MOST_PATHS = 20

# A reason is searched for this many lines of each private text. Shorter lines would be found in it by chance.
_MOST_PRIVATE_LINES = 2000
_SHORTEST_PRIVATE_LINE = 8


def write(judged: Sequence[Judgement], replied: Verdict | None = None, seconds: float = 0) -> None:
    """Record the events of one call. `replied` is what the agent was told, and `seconds` is how long the call took."""
    if not judged:
        return
    with suppress(OSError):  # such as a full disk; the agent already has its reply, so there is nobody to tell
        records = [_record(judgement) for judgement in judged]
        if replied is not None:
            records[0]["reply"] = replied.decision or "pass"
            records[0]["ms"] = _milliseconds(seconds)
        store.append(judged[0].event.project_dir, records)


def _record(judgement: Judgement) -> Record:
    event, verdict = judgement.event, judgement.verdict
    record: Record = {
        "v": store.VERSION,
        "id": os.urandom(8).hex(),
        "time": round(time.time(), 3),
        "host": event.host,
        "session": event.session_id,
        "event": event.name,
        "verdict": _verdict_name(verdict),
    }
    if event.agent_id:
        record["agent"] = event.agent_id
    if event.tool_name:
        _add_tool_call(record, event)
    reason = _safe_first_line(verdict.reason, event)
    if reason:
        record["reason"] = reason
    if verdict.by:
        record["by"] = list(verdict.by)
    if judgement.steps:
        record["hooks"] = [_hook_record(step, event) for step in judgement.steps]
    return record


def _add_tool_call(record: Record, event: Event) -> None:
    record["tool"] = event.tool_name
    if event.command:
        record["command"] = redact.secrets(redact.heredocs(event.command), COMMAND_LIMIT)
    elif event.paths:
        record["paths"] = [redact.secrets(path, PATH_LIMIT) for path in event.paths[:MOST_PATHS]]
    if event.cwd:
        record["cwd"] = event.cwd
    if event.branch:
        record["branch"] = event.branch


def _hook_record(step: Step, event: Event) -> HookRecord:
    record: HookRecord = {"name": step.hook, "verdict": _verdict_name(step.verdict), "ms": _milliseconds(step.seconds)}
    if step.error:
        record["error"] = _safe_first_line(step.error, event)
    return record


def _milliseconds(seconds: float) -> float:
    return round(seconds * 1000, 3)


def _verdict_name(verdict: Verdict) -> str:
    """The strongest thing that a verdict says, in one word."""
    if verdict.decision:
        return verdict.decision
    if verdict.input or verdict.input_changes:
        return "rewrite"
    if verdict.warnings:
        return "warn"
    if verdict.context:
        return "context"
    return "pass"


def _safe_first_line(text: str, event: Event) -> str:
    """The first line of a hook's message, masked. The later lines often quote a file or a tool's output."""
    line = text.strip().partition("\n")[0]
    if not line:
        return ""
    for private_text in (event.prompt, event.content, event.response):
        line = _mask_quotations(line, private_text)
    return redact.secrets(line, REASON_LIMIT)


def _mask_quotations(line: str, private_text: str) -> str:
    for private_line in private_text.split("\n", _MOST_PRIVATE_LINES)[:_MOST_PRIVATE_LINES]:
        quotation = private_line.strip()
        if len(quotation) >= _SHORTEST_PRIVATE_LINE:
            line = line.replace(quotation, redact.MASK)
    return line
