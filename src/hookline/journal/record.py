"""Make the journal's records. Prompts, file contents and secrets stay out of them."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress

from hookline.base import redact
from hookline.engine.calls import Step
from hookline.engine.chain import Judgement
from hookline.journal import outcome, store
from hookline.journal.store import HookRecord, Record
from hookline.model.event import Event
from hookline.model.verdict import Verdict, merge_all

# In characters.
COMMAND_LIMIT = 8000
PATH_LIMIT = 1000
REASON_LIMIT = 400

MOST_PATHS = 20
MOST_WARNINGS = 10

# A command or a path says all that the journal should keep of these kinds of tool.
KINDS_WITHOUT_ARGUMENTS = ("shell", "read", "write")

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
            _add_reply(records, judged, replied)
            records[0]["ms"] = _milliseconds(seconds)
        store.append(judged[0].event.project_dir, records)


def _add_reply(records: list[Record], judged: Sequence[Judgement], replied: Verdict) -> None:
    """The agent gets one reply for a whole call, so what stops one file of a patch stops all of them."""
    first = records[0]
    reply = first["reply"] = replied.decision or "pass"
    said = merge_all(judgement.verdict for judgement in judged)
    approval = _approval_id(replied)
    call_verdict = _verdict_name(said)
    if reply == "deny" and said.decision != "deny" and said.input is not None and not approval:
        call_verdict = "rewrite"  # it is why the call was denied, even if a hook also asked or allowed
    shares_verdict = reply in ("deny", "ask") or call_verdict == "ask"
    for record in records:
        verdict = record["verdict"]
        if shares_verdict and record["event"] == first["event"]:
            verdict = call_verdict
        if verdict == "rewrite" and reply == "pass" and replied.input is None:
            verdict = "warn"  # the reply cannot carry this rewrite, and the user is told so
        if verdict == "replace" and replied.output is None and reply == "pass":
            verdict = "warn"  # the same for a new result
        record["outcome"] = outcome.derive(record["event"], verdict, reply)
        if record["outcome"] == "pass" and outcome.audits(record):
            record["outcome"] = "audited"
        if approval and record["outcome"] == "waiting":
            record["approval"] = approval
    # Hookline adds warnings of its own to the reply.
    _add_warnings(first, [text for text in replied.warnings if text not in said.warnings], judged[0].event)


def _approval_id(replied: Verdict) -> str:
    """The id in the command that the user is asked to run, if there is one."""
    _, command, rest = replied.reason.rpartition(" approve ")  # the program may be named by its path
    if command and re.match(r"[\da-f]+`", rest):
        return rest.partition("`")[0]
    return ""


def _add_warnings(record: Record, warnings: Sequence[str], event: Event) -> None:
    for text in warnings[:MOST_WARNINGS]:
        record.setdefault("warnings", []).append(_safe_first_line(text, event))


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
    reason = _safe_first_line(verdict.reason or verdict.halt, event)
    if reason:
        record["reason"] = reason
    _add_warnings(record, verdict.warnings, event)
    if verdict.by:
        record["by"] = list(verdict.by)
    if judgement.steps:
        record["hooks"] = [_hook_record(step, event) for step in judgement.steps]
    return record


def _add_tool_call(record: Record, event: Event) -> None:
    record["tool"] = event.tool_name
    if event.command:
        record["command"] = redact.secrets(redact.heredocs(event.command), COMMAND_LIMIT)
        if event.shell_language != "posix":
            record["language"] = event.shell_language
    if event.tool_kind != "shell" and event.paths:
        record["paths"] = [redact.secrets(path, PATH_LIMIT) for path in event.paths[:MOST_PATHS]]
    if event.tool_kind not in KINDS_WITHOUT_ARGUMENTS:
        _add_arguments(record, event)
    if event.cwd:
        record["cwd"] = event.cwd
    if event.branch:
        record["branch"] = event.branch


def _add_arguments(record: Record, event: Event) -> None:
    from hookline.journal import arguments  # most calls are shell lines, reads and writes

    if event.tool_kind == "web":
        urls = arguments.urls(event)
        if urls:
            record["urls"] = urls
    if event.tool_kind in ("mcp", "other"):
        reads = [path for path in event.paths[:MOST_PATHS] if path not in event.writes]
        if reads:
            record["reads"] = [redact.secrets(path, PATH_LIMIT) for path in reads]
    if event.tool_input:
        record["arguments"] = arguments.summary(event.tool_input)


def _hook_record(step: Step, event: Event) -> HookRecord:
    record: HookRecord = {"name": step.hook, "verdict": _verdict_name(step.verdict), "ms": _milliseconds(step.seconds)}
    if step.error:
        record["error"] = _safe_first_line(step.error, event)
    would = step.audited
    if any(would):
        record["verdict"] = "audit"
        record["would"] = "halt" if would.halt else _verdict_name(would)
        reason = _safe_first_line(would.reason or would.halt or "\n".join(would.warnings), event)
        if reason:
            record["reason"] = reason
    return record


def _milliseconds(seconds: float) -> float:
    return round(seconds * 1000, 3)


def _verdict_name(verdict: Verdict) -> str:
    """The strongest thing that a verdict says, in one word."""
    if verdict.decision:
        return verdict.decision
    if verdict.halt:
        return "halt"
    if verdict.input or verdict.input_changes:
        return "rewrite"
    if verdict.output is not None:
        return "replace"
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
    for private_text in (event.prompt, event.content, event.response, event.output):
        line = _mask_quotations(line, private_text)
    return redact.secrets(line, REASON_LIMIT)


def _mask_quotations(line: str, private_text: str) -> str:
    for private_line in private_text.split("\n", _MOST_PRIVATE_LINES)[:_MOST_PRIVATE_LINES]:
        quotation = private_line.strip()
        if len(quotation) >= _SHORTEST_PRIVATE_LINE:
            line = line.replace(quotation, redact.MASK)
    return line
