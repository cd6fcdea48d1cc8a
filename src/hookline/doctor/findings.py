"""What the doctor reports."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hookline.base import system


class Finding(NamedTuple):
    level: str  # a "fault" keeps a hook from running; a "warning" may
    where: str
    text: str  # what is wrong, and what to do
    repair: Callable[[], object] | None = None  # only where that is safe without asking


def rewriting(file: Path, change: Callable[[str], str]) -> Callable[[], None]:
    def repair() -> None:
        old = file.read_bytes().decode(errors="surrogateescape")
        system.write_atomically(file, change(old).encode(errors="surrogateescape"))

    return repair
