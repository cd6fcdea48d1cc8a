"""Read journals that people have exported with `hookline log --json`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from hookline.base.errors import HooklineError
from hookline.journal.store import VERSION, Record

_HOW_TO_EXPORT = "Export it with `hookline log --json > NAME.jsonl`."
_LAST_TIME = 2**33  # later than any event, and early enough for every system to show


class _HookShape(msgspec.Struct):
    name: str
    verdict: str
    ms: float
    error: str = ""
    would: str = ""
    reason: str = ""


class _RecordShape(msgspec.Struct):
    """What the report relies on. These files come from other machines, and may have been edited."""

    v: int
    id: str
    time: Annotated[float, msgspec.Meta(ge=0, le=_LAST_TIME)]
    host: str
    session: str
    event: str
    verdict: str
    outcome: str = ""
    reply: str = ""
    tool: str = ""
    command: str = ""
    reason: str = ""
    paths: list[str] = []
    urls: list[str] = []
    arguments: dict[str, str] = {}
    warnings: list[str] = []
    by: list[str] = []
    hooks: list[_HookShape] = []


def read_exports(files: Sequence[str]) -> tuple[list[Record], dict[str, str]]:
    """The records, oldest first, and whose each one is, by its id. One that is in two exports counts once."""
    records: dict[str, Record] = {}
    people: dict[str, str] = {}
    stems = [Path(file).stem for file in dict.fromkeys(files)]
    for file in files:
        person = Path(file).stem
        if stems.count(person) > 1:
            person = file
        for record in _read(file):
            records.setdefault(record["id"], record)
            people.setdefault(record["id"], person)
    return sorted(records.values(), key=lambda record: record["time"]), people


def _read(file: str) -> Iterator[Record]:
    content = Path(file).read_bytes()
    text = content.decode(json.detect_encoding(content), "replace")  # PowerShell's `>` writes UTF-16
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record: Record = json.loads(line)
            if isinstance(record, dict) and isinstance(record.get("v"), int) and record["v"] > VERSION:
                raise HooklineError(f"{file} is from a newer Hookline. Upgrade Hookline.")
            msgspec.convert(record, _RecordShape)
        except (ValueError, RecursionError, msgspec.ValidationError):
            raise HooklineError(f"{file}: line {number} is not a record of a journal. {_HOW_TO_EXPORT}") from None
        yield record
