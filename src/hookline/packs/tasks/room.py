"""Measure text, and share out the room that an agent gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


def size(text: str) -> int:
    """No agent counts more than this: one counts bytes, and some escape angle brackets."""
    return len(text.encode(errors="replace")) + 3 * (text.count("<") + text.count(">"))


def fitting(texts: Mapping[str, str], room: int) -> dict[str, str]:
    """In order, each whole text that there is still room for, with a blank line after it."""
    kept = {}
    for name, text in texts.items():
        if (needed := size(text) + 2) <= room:
            kept[name] = text
            room -= needed
    return kept


class Section(NamedTuple):
    title: str
    lines: Sequence[str]
    rest: str  # how to get the lines that are left out
    unlisted: int = 0  # how many were left out before now

    def text(self, room: int | None = None) -> str:
        whole = self._first(len(self.lines))
        if room is None or size(whole) <= room:
            return whole
        room -= size(self._first(0))
        count = 0
        while count < len(self.lines) and (room := room - size(self.lines[count]) - 1) >= 0:
            count += 1
        return self._first(count)

    def _first(self, count: int) -> str:
        left = len(self.lines) - count + self.unlisted
        note = [f"[{left:,} more line{'s' * (left > 1)} left out: {self.rest}]"] if left else []
        return "\n".join([self.title, *self.lines[:count], *note])


def fit(first: Section, others: Sequence[Section], room: int | None) -> str:
    """The first section takes what it needs. The others share the rest evenly, and each keeps at least its note."""
    if room is None:
        return "\n\n".join(section.text() for section in (first, *others))
    least = [min(size(section.text(0)), size(section.text())) + 2 for section in others]
    head = first.text(room - sum(least))
    spare = room - size(head) - sum(least)
    texts = {}
    for done, n in enumerate(sorted(range(len(others)), key=lambda n: size(others[n].text()))):
        texts[n] = others[n].text(least[n] - 2 + max(0, spare) // (len(others) - done))
        spare -= size(texts[n]) + 2 - least[n]
    return "\n\n".join([head, *(texts[n] for n in sorted(texts))])
