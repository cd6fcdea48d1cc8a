"""Pick records out of the journal."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.base.errors import HooklineError
from hookline.journal.store import Record

VERDICTS = ("deny", "ask", "allow", "rewrite", "warn", "context", "pass", "error")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


class Query(NamedTuple):
    session: str | None = None  # its start is enough
    host: str | None = None
    event: str | None = None
    hook: str | None = None  # a glob
    verdict: str | None = None  # that hook's, if there is one
    since: float | None = None
    until: float | None = None

    def among(self, records: Iterable[Record]) -> Iterable[Record]:
        return filter(self._fits, records) if any(self) else records

    def _fits(self, record: Record) -> bool:
        hooks = [each for each in record.get("hooks", ()) if fnmatchcase(each["name"], self.hook or "*")]
        verdicts = {each["verdict"] for each in hooks} if self.hook else {record["verdict"]}
        if any("error" in each for each in hooks):
            verdicts.add("error")
        return (
            record["session"].startswith(self.session or "")
            and self.host in (None, record["host"])
            and self.event in (None, record["event"])
            and (self.verdict in verdicts if self.verdict else bool(verdicts))
            and (self.since or 0) <= record["time"] <= (self.until or record["time"])
        )


def moment(text: str) -> float:
    """A time given as an age, such as 2h, or as a date."""
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip().lower()):
        return time.time() - float(age[1]) * _SECONDS[age[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise HooklineError(
            f'"{text}" is not a time. Write it like 30m, 2h, 7d, 2027-01-31 or 2027-01-31T14:00.'
        ) from None


def subject(record: Record) -> str:
    """What the event was about."""
    return str(record.get("command") or " ".join([record.get("tool", ""), *record.get("paths", ())]).strip())


def clock(record: Record, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(form, time.localtime(record["time"]))
