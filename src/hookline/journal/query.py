"""Pick records out of the journal, and describe them."""

import re
import time
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.base import redact
from hookline.base.errors import HooklineError
from hookline.journal.outcome import audits, outcome_of
from hookline.journal.store import Record

VERDICTS = ("deny", "ask", "allow", "rewrite", "warn", "context", "pass", "error", "audit")
BLOCKING_VERDICTS = ("deny", "ask")
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


class Query(NamedTuple):
    """Filters for records. A record must match each one that is set."""

    session: str | None = None  # the start of a session's id
    host: str | None = None
    event: str | None = None
    hook: str | None = None  # a glob on the names of the hooks that ran
    verdict: str | None = None  # the verdict of those hooks if `hook` is set, and otherwise of the whole event
    outcome: str | None = None
    since: float | None = None
    until: float | None = None

    def among(self, records: Iterable[Record]) -> Iterable[Record]:
        if not any(self):
            return records
        return filter(self._matches, records)

    def _matches(self, record: Record) -> bool:
        if self.session and not record["session"].startswith(self.session):
            return False
        if self.host not in (None, record["host"]) or self.event not in (None, record["event"]):
            return False
        if self.since and record["time"] < self.since:
            return False
        if self.until and record["time"] > self.until:
            return False
        if self.outcome and self.outcome != outcome_of(record):
            return False
        verdicts = self._verdicts(record)
        if self.verdict:
            return self.verdict in verdicts
        return bool(verdicts)

    def _verdicts(self, record: Record) -> set[str]:
        """What `verdict` is compared with. It is empty if `hook` is set and no such hook ran."""
        hooks = record.get("hooks", [])
        verdicts = {record["verdict"]}
        if self.hook:
            hooks = [hook for hook in hooks if fnmatchcase(hook["name"], self.hook)]
            verdicts = {hook["verdict"] for hook in hooks}
        if any("error" in hook for hook in hooks):
            verdicts.add("error")
        if not self.hook and audits(record):
            verdicts.add("audit")
        return verdicts


def moment(text: str) -> float:
    """The Unix time for an age, such as 2h, or for a date."""
    age = re.fullmatch(r"(?P<count>\d+(?:\.\d+)?) ?(?P<unit>[smhdw])", text.strip().lower())
    if age:
        return time.time() - float(age["count"]) * _SECONDS_IN[age["unit"]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise HooklineError(
            f'"{text}" is not a time. Write it like 30m, 2h, 7d, 2027-01-31 or 2027-01-31T14:00.'
        ) from None


def subject(record: Record) -> str:
    """What the event was about: the shell command, or the tool with its paths, URLs and other arguments."""
    arguments = record.get("arguments", {})
    if "command" in record and not arguments:
        return record["command"]
    targets = [*record.get("paths", ()), *record.get("urls", ())]
    if "command" in record:
        targets.insert(0, record["command"])
    others = [f"{name}={value}" for name, value in arguments.items() if value not in targets]
    return " ".join([record.get("tool", ""), *targets, *others]).strip()


def masked_again(record: Record) -> Record:
    """A copy for other people to see. An older Hookline may have recorded a secret that is recognised today."""
    copy = record.copy()
    if "command" in record:
        copy["command"] = redact.whole(record["command"])
    if "reason" in record:
        copy["reason"] = redact.whole(record["reason"])
    if "hooks" in record:
        copy["hooks"] = [hook.copy() for hook in record["hooks"]]
    for hook in copy.get("hooks", ()):
        if "error" in hook:
            hook["error"] = redact.whole(hook["error"])
        if "reason" in hook:
            hook["reason"] = redact.whole(hook["reason"])
    return copy


def clock(record: Record, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    """When the event happened, in local time."""
    return time.strftime(form, time.localtime(record["time"]))
